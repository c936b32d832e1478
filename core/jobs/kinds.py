"""The kinds of job. Each works out its result first, and stores it in the transaction that ticks it off."""

from collections.abc import Awaitable, Callable, Coroutine
from functools import partial
from typing import Any

from core.base.errors import NotFoundError
from core.base.text import fold, one_line
from core.exchange import backlog
from core.home import Home
from core.jobs import documents, lessons
from core.jobs.proposals import Proposer
from core.library.indexing import refresh
from core.recall import summaries
from core.store import library, queue
from core.store.chats import chats
from core.store.chats.conversation import Conversation
from core.store.database import transaction
from core.store.memories import cards, indexing, reader, topics
from core.store.queue import Job

Store = Callable[[], object]
DOING = {
    "lessons": "Drawing lessons",
    "backlog": "Reading imports",
    "tidy": "Tidying memory",
    "summary": "Summing up chats",
    "library": "Reading the Library",
    "mail": "Reading mail",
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


def _step_by_step(step: Callable[[Home], bool]) -> Callable[[Home, int, Proposer], Awaitable[list[Store]]]:
    async def prepare(home: Home, _: int, __: Proposer) -> list[Store]:
        while await home.call(step, home):  # each step is its own transaction
            pass
        return []

    return prepare


async def _library(home: Home, source_id: int, _: Proposer) -> list[Store]:
    for source in (source for source in library.sources() if source.id == source_id):
        steps = refresh(source)
        while await home.call(next, steps, None):
            pass
    return []


async def _tidy(home: Home, id: int, proposer: Proposer) -> list[Store]:
    """Gives a memory a topic, if its words name none."""
    card = cards.get(id)
    if proposer.model is None or topics.names_of([id]) or not reader.among(proposer.reader(card.scope_ids()), [id]):
        return []
    named = await proposer.lines("topic", card.text)
    own = [name for name in named if len(name.split()) <= 3 and f" {fold(name)} " in f" {fold(card.text)} "]
    return [partial(indexing.add_topic, id, name) for name in own[:1]]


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


RUN = {
    "lessons": _once(lessons.prepare),
    "backlog": _once(_step_by_step(lambda home: backlog.read_next(home) is not None)),
    "tidy": _once(_tidy),
    "summary": _once(_summary),
    "library": _once(_library),
    "mail": _once(_step_by_step(documents.read_next_mail)),
}
