"""The kinds of job. Each works out its result first, and stores it in the transaction that ticks it off."""

from collections.abc import Awaitable, Callable, Coroutine
from dataclasses import replace
from functools import partial
from typing import Any

from core.base.errors import NotFoundError
from core.base.text import fold, one_line
from core.capture.candidates import has_pointer
from core.capture.filing import LEANS_ON
from core.exchange import backlog
from core.home import Home
from core.jobs import lessons
from core.jobs.proposals import Proposer
from core.memory.wording import describe
from core.recall import summaries
from core.store import queue
from core.store.chats import chats
from core.store.chats.conversation import Conversation
from core.store.database import transaction
from core.store.memories import cards, reader, topic_names, writer
from core.store.memories.model import Card, Evidence, Role, Wording
from core.store.queue import Job

Store = Callable[[], object]
DOING = {
    "lessons": "Drawing lessons",
    "backlog": "Reading imports",
    "tidy": "Tidying memory",
    "summary": "Summing up chats",
}


def _store(job: Job, results: list[Store]) -> None:
    with transaction():
        if queue.finish(job):
            for store in results:
                store()


def _once(
    prepare: Callable[[Home, int, Proposer], Awaitable[list[Store]]],
) -> Callable[[Home, Job, Proposer], Coroutine[Any, Any, None]]:
    async def run(home: Home, job: Job, proposer: Proposer) -> None:
        try:
            results = await prepare(home, job.target, proposer)
        except NotFoundError:  # what it was about has been deleted
            results = []
        await home.call(_store, job, results)

    return run


async def _backlog(home: Home, _: int, __: Proposer) -> list[Store]:
    while await home.call(backlog.read_next, home) is not None:  # each message is its own transaction
        pass
    return []


async def _tidy(home: Home, id: int, proposer: Proposer) -> list[Store]:
    """Makes a memory stand alone, and gives it a topic if its words name none."""
    card = cards.get(id)
    if proposer.model is None or not reader.among(proposer.reader(card.scope_ids()), [id]):
        return []
    results: list[Store] = []
    said = cards.evidence(id)[0]
    if not card.approved and has_pointer(card.text) and said.message_id:
        before = await home.call(_said_before, proposer, said.message_id, said.quote)
        for proposal in (await proposer.propose("standalone", card.text, before))[:1] if before else []:
            if len(proposal.text) > len(card.text) and not has_pointer(proposal.text):
                wording = await home.call(describe, proposal.text, said.at.date(), home.encoder, card.kind)
                results.append(
                    partial(
                        _reword,
                        card,
                        replace(wording, due=card.due),
                        replace(said, quote=before, source=LEANS_ON, role=Role.CONTEXT),
                    )
                )
    if not topic_names.find(card.text, card.kind):
        named = (
            name
            for name in await proposer.lines("topic", card.text)
            if len(name.split()) <= 3 and f" {fold(name)} " in f" {fold(card.text)} "
        )
        results += [partial(topic_names.add, id, name) for name in list(named)[:1]]
    return results


async def _summary(home: Home, chat_id: int, proposer: Proposer) -> list[Store]:
    chat = chats.get(chat_id)
    said = await home.call(
        summaries.sayable, Conversation(chat), proposer.reader(chat.world_ids, personal=chat.personal)
    )
    text = "\n".join(message.text[:2000] for message in said)
    proposals = await proposer.propose("gist", text) if len(text) > summaries.LENGTH else []
    return [
        partial(
            chats.update,
            chat_id,
            summary=one_line(". ".join(proposal.text for proposal in proposals), summaries.LENGTH),
        )
    ]


def _said_before(proposer: Proposer, message_id: int, quote: str) -> str:
    conversation = Conversation(chats.of_message(message_id))
    said = summaries.sayable(conversation, proposer.reader(conversation.chat.world_ids), message_id + 1)[-2:]
    return "\n".join(m.text.partition(quote)[0] if m.id == message_id else m.text for m in said).strip()[-400:]


def _reword(card: Card, wording: Wording, support: Evidence) -> None:
    if cards.many([card.id]) == [card]:  # the user may have approved or edited it meanwhile
        writer.reword(card.id, wording, support)


RUN = {
    "lessons": _once(lessons.prepare),
    "backlog": _once(_backlog),
    "tidy": _once(_tidy),
    "summary": _once(_summary),
}
