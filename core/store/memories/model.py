"""What a memory is, on its way into the store and on its way out."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime
from enum import StrEnum
from typing import Any

from core.base import clock

KINDS = ("fact", "deadline", "decision", "preference", "rule", "relationship")
Scopes = Sequence[int] | None  # None: wherever it applies
Moment = tuple[datetime, int]  # when something was said: the time, then the message


class State(StrEnum):
    MEMORY = "memory"
    REVIEW = "review"
    SET_ASIDE = "set-aside"


class Role(StrEnum):
    """What a piece of evidence is to its memory."""

    SAID = "said"
    CONTEXT = "context"  # earlier words that it leans on
    EDIT = "edit"
    WITHDRAWN = "withdrawn"  # its message was edited since
    # An answer in the guided set-up of About you:
    NAME = "name"
    WORK = "work"
    HOME = "home"
    ANSWERS = "answers"


class Cause(StrEnum):
    """Why a memory is set aside, where the program must know it."""

    OTHER = ""
    UNDONE = "undone"
    REPLACED = "replaced"
    FORGOTTEN = "forgotten"
    CANCELLED = "cancelled"
    DONE = "done"
    WITHDRAWN = "withdrawn"


REASONS = {
    Cause.OTHER: "Put away by you",
    Cause.UNDONE: "Undone",
    Cause.REPLACED: "Replaced",
    Cause.FORGOTTEN: "You asked to forget it",
    Cause.CANCELLED: "Cancelled",
    Cause.DONE: "Done",
    Cause.WITHDRAWN: "You took it back",
}


# What a message can do to a memory, and editing that message takes back.
ENDINGS = (Cause.FORGOTTEN, Cause.CANCELLED, Cause.DONE, Cause.WITHDRAWN)


class Pane(StrEnum):
    MEMORY = "memory"
    RECENT = "recent"
    REVIEW = "review"
    SET_ASIDE = "set-aside"


@dataclass(frozen=True)
class Evidence:
    quote: str
    source: str
    at: datetime
    message_id: int | None = None
    review_id: int | None = None
    role: Role = Role.SAID


@dataclass(frozen=True)
class Wording:
    """A memory's text, with all that follows from it."""

    text: str
    kind: str
    encoder: str
    vectors: bytes
    style: str = ""
    due: date | None = None
    repeats: str = ""  # week, month or year
    topics: tuple[str, ...] = ()


@dataclass(frozen=True)
class Draft:
    wording: Wording
    origin: str
    evidence: tuple[Evidence, ...]
    approved: bool = False
    unasked: bool = False
    request: str = ""
    confidence: float = 0.5


@dataclass(frozen=True)
class Placement:
    scope_id: int
    scope: str
    state: State
    reason: str
    cause: Cause


@dataclass(frozen=True)
class Card:
    id: int
    text: str
    kind: str
    origin: str
    approved: bool
    pinned: bool
    local_only: bool
    style: str
    request: str
    due: date | None
    created_at: datetime
    quote: str
    source: str
    placements: tuple[Placement, ...]
    confidence: float = 0.5
    edited: bool = False
    refers_to: tuple[str, ...] = ()
    repeats: str = ""  # then `due` is its next date

    @property
    def state(self) -> State:
        held = {placement.state for placement in self.placements}
        return next((state for state in State if state in held), State.SET_ASIDE)

    @property
    def is_past(self) -> bool:
        return self.due is not None and self.due < clock.today()

    def scope_ids(self, state: State | None = None) -> tuple[int, ...]:
        return tuple(placement.scope_id for placement in self.placements if state in (None, placement.state))

    def placement(self, scope_id: int) -> Placement | None:
        return next((placement for placement in self.placements if placement.scope_id == scope_id), None)


@dataclass(frozen=True)
class Change:
    at: datetime
    what: str
    former: str = ""
    memory_id: int = 0

    @property
    def text(self) -> str:
        return f"{self.what}. It read: {self.former}" if self.former else self.what


@dataclass(frozen=True)
class History:
    evidence: tuple[Evidence, ...]
    changes: tuple[Change, ...]
    answers: tuple[Evidence, ...]
    replaces: tuple[Card, ...]
    replaced_by: tuple[Card, ...]


def context_in(data: dict[str, Any]) -> list[list[Any]]:
    """The words that a question leans on, each with its message. Schema 4 held one such text, as `naming`."""
    return list(data.get("context") or ([[data["naming"], None]] if data.get("naming") else []))
