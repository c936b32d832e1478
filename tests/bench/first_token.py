"""With a real model: the time to the first token on the tenth turn, beside the second."""

import asyncio
import sys
import time
from statistics import median

from core.chat import events, turn
from core.store.chats.conversation import Conversation
from core.store.chats.model import Chat
from tests.bench.common import fresh_home, show
from tests.support.real import real_model

THINGS = ["audit", "launch", "tender", "review", "retreat", "inspection", "hearing", "workshop", "demo", "migration"]


async def first_token(home, conversation, text):
    start, taken = time.perf_counter(), 0
    async for event in turn.take(home, conversation, lambda: turn.tell(home, conversation, turn.Said(text))):
        assert not isinstance(event, events.Failed), event.error
        taken = taken or (time.perf_counter() - start) * 1000 * isinstance(event, events.Streamed)
    return taken


def main(model):
    with fresh_home() as cli, real_model(model):
        cli("world", "set", "General", "options", "temperature=0 num_predict=40")
        for number, thing in enumerate(THINGS):
            cli.add(f"The {thing} is on {number + 1} March")
        runs = []
        for shift in range(3):
            conversation, things = Conversation(Chat()), THINGS[shift:] + THINGS[:shift]
            runs.append(
                [
                    asyncio.run(first_token(cli.home, conversation, f"How should I prepare for the {thing}?"))
                    for thing in things
                ]
            )
        second, tenth = (median(run[n] for run in runs) for n in (1, 9))
        show("first token", tenth_turn_ms=tenth, second_turn_ms=second, ratio=tenth / second)


if __name__ == "__main__":
    main(sys.argv[1] if sys.argv[1:] else "hf:HuggingFaceTB/SmolLM2-360M-Instruct")
