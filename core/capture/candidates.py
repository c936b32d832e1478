"""A would-be memory: what the reader found, with its dates worked out and the words that it rests on."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date

from core.base.secrets import has_secret
from core.capture.scene import Scene
from core.home import Home
from core.memory import dates
from core.store.chats.model import Message
from core.store.memories.model import Evidence, Role
from learners.reading.understanding import Statement
from learners.reading.window import Said

LEANS_ON = "Said earlier in the chat, and taken up"
_ALL_PARTS = 10_000


@dataclass(frozen=True)
class Candidate:
    text: str
    quote: str
    kind: str
    personal: bool = False
    confidence: float = 0.5
    clear: bool = True
    explicit: bool = False
    context: tuple[tuple[str, int | None], ...] = ()  # the earlier words that it leans on, each with its message

    def support(self, said: Evidence) -> tuple[Evidence, ...]:
        leans = (
            replace(said, quote=words, source=LEANS_ON, message_id=id, role=Role.CONTEXT) for words, id in self.context
        )
        return (said, *leans)


def candidate_from(home: Home, scene: Scene, statement: Statement, base: date | None = None) -> Candidate:
    """`base` is the date of the memory that it changes."""
    # Outside a deadline, "in 3 days" may as well be how long something takes.
    details = [
        each
        for each in statement.details
        if statement.kind == "deadline" or not dates.duration(each[1].removeprefix("in "))
    ]
    if any(scene.dialogue[place.source].role != "user" for place in statement.leans_on) and statement.kind in (
        "decision",
        "deadline",
    ):
        details += home.local.read(statement.text).dates  # an option may be a day
    text = dates.anchor(statement.text, details, scene.message.created_at.date(), base)
    context = tuple((place.text, scene.dialogue[place.source].id or None) for place in statement.leans_on)
    return Candidate(
        capitalised(text),
        statement.span.of(scene.own_words),
        statement.kind,
        statement.personal,
        statement.confidence,
        statement.clear,
        context=context,
    )


def capitalised(text: str) -> str:
    return text[0].upper() + text[1:] if re.match(r"[a-z]+(?:['’][a-z]+)?(?:[\s:,]|$)", text) else text


def is_worth_filing(candidate: Candidate, scene: Scene, statement: Statement) -> bool:
    return statement.whole and candidate.quote in scene.message.text and not has_secret(candidate.text)


def candidates_in(home: Home, scene: Scene, least: float) -> Iterator[Candidate]:
    """For what is read after the fact, and only ever suggested."""
    for statement in scene.statements():
        candidate = candidate_from(home, scene, statement)
        if statement.confidence >= least and statement.clear and is_worth_filing(candidate, scene, statement):
            yield candidate


def candidates_in_text(home: Home, message: Message, least: float) -> Iterator[Candidate]:
    """Of a text that belongs to no conversation: a document, or a line of pasted notes."""
    read = home.local.understand([Said(True, message.text)], _ALL_PARTS)
    return candidates_in(home, Scene((message,), message.text, read, None), least)
