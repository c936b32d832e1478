"""What a memory is, on its way into the store and on its way out."""

from dataclasses import dataclass
from datetime import date, datetime
from enum import StrEnum

from core import clock

KINDS = ("fact", "deadline", "decision", "preference", "rule", "relationship")
NAMES_WHO = "Said just before, naming who or what is meant"  # the source of such evidence


class State(StrEnum):
    MEMORY = "memory"
    REVIEW = "review"
    SET_ASIDE = "set-aside"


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


@dataclass(frozen=True)
class Wording:
    """A memory's text, with all that follows from it."""

    text: str
    kind: str
    encoder: str
    vectors: bytes
    style: str = ""
    due: date | None = None


@dataclass(frozen=True)
class Draft:
    wording: Wording
    origin: str
    evidence: tuple[Evidence, ...]
    approved: bool = False
    unasked: bool = False
    request: str = ""
    promise: float = 0.5


@dataclass(frozen=True)
class Placement:
    scope_id: int
    scope: str
    state: State
    reason: str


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
    text: str


@dataclass(frozen=True)
class History:
    evidence: tuple[Evidence, ...]
    changes: tuple[Change, ...]
    answers: tuple[Evidence, ...]
    replaces: tuple[Card, ...]
    replaced_by: tuple[Card, ...]
