"""With real models: what the grounding check passes and refuses, and what jobs cost the user's next answer."""

import asyncio
import sys

from core.base import activity
from core.jobs.proposals import Proposer
from core.jobs.worker import Worker
from core.store.chats.conversation import Conversation
from core.store.chats.model import Chat
from tests.bench import crowd
from tests.bench.common import fresh_home, show
from tests.bench.first_token import first_token
from tests.support.real import real_model

MODELS = ["hf:HuggingFaceTB/SmolLM2-360M-Instruct", "hf:HuggingFaceTB/SmolLM2-1.7B-Instruct"]
TYPING_SECONDS = 2


async def grounding(home):
    proposer = await Proposer(home).connect()
    for n in range(10):
        await proposer.propose(
            "facts", f"{crowd.STATEMENTS[n * 35].rstrip('.')}. {crowd.QUESTIONS[n]} {crowd.STATEMENTS[n * 35 + 9]}"
        )
    show("proposals", passed=proposer.passed, refused=proposer.refused)


async def waits(cli, number):
    """The user types for two seconds before sending, which is what stops a job in the app."""

    def leave_a_job():
        cli.tell(" ".join(crowd.QUESTIONS[number * 6 : number * 6 + 6]))

    async def typed(conversation, text):
        activity.note(home.folder)
        await asyncio.sleep(TYPING_SECONDS)
        return await first_token(home, conversation, text)

    home, worker, conversation = cli.home, Worker(cli.home), Conversation(Chat(add_memory=False))
    await first_token(home, Conversation(Chat(add_memory=False)), "Hello.")
    new_idle = await typed(conversation, f"What is {number + 2} times six?")
    continuing_idle = await typed(conversation, "Why is the sky blue?")
    leave_a_job()
    await worker.run()
    await worker.warm(conversation)
    continuing = await typed(conversation, "Why is the sea salty?")
    leave_a_job()
    running = asyncio.create_task(worker.run())
    await asyncio.sleep(1)
    assert not running.done()
    activity.note(home.folder)
    new_chat = Conversation(Chat(add_memory=False))
    warming = asyncio.create_task(after(running, worker, new_chat))
    new = await typed(new_chat, f"What is {number + 2} times ten?")
    await warming
    return new, new_idle, continuing, continuing_idle


async def after(running, worker, conversation):
    await running
    await worker.warm(conversation)


def main(models):
    for model in models:
        with fresh_home() as cli, real_model(model) as name:
            print(name)
            cli("world", "set", "General", "options", "temperature=0 num_predict=24")
            asyncio.run(grounding(cli.home))
            if model == MODELS[0]:
                new, new_idle, continuing, idle = asyncio.run(waits(cli, 0))
                show("first token, new chat during a job", ms=new, idle_queue_ms=new_idle, ratio=new / new_idle)
                show("first token, continuing after jobs", ms=continuing, idle_queue_ms=idle, ratio=continuing / idle)


if __name__ == "__main__":
    main(sys.argv[1:] or MODELS)
