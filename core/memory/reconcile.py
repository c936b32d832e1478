"""The one decision on how a statement meets the memories near it. Pure: every route into memory asks it."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from enum import StrEnum

from core.store.memories.model import Card, Moment

LATEST: Moment = datetime.max.replace(tzinfo=UTC), 0  # for what the user does now, whatever the dates on record


class Relation(StrEnum):
    BOTH = "both"
    SAME = "same"
    REPLACES = "replace"
    ENDS = "ends"


@dataclass(frozen=True)
class Rival:
    """A memory, and what the statement would do to it if the statement came later."""

    card: Card
    said: Moment
    relation: Relation
    sure: bool = True


@dataclass(frozen=True)
class Outcome:
    repeats: Card | None = None
    replaces: tuple[Card, ...] = ()
    newer: tuple[Card, ...] = ()  # at odds with it and said after it, so they stand
    sure: bool = False
    only_ends: bool = False  # it gives no new value in place of what it replaces

    @property
    def needs_approval(self) -> bool:
        return any(card.approved for card in self.replaces)

    @property
    def clashes(self) -> tuple[Card, ...]:
        return self.replaces + self.newer


def reconcile(said: Moment, rivals: Iterable[Rival]) -> Outcome:
    """`rivals` come likeliest first."""
    related = [rival for rival in rivals if rival.relation is not Relation.BOTH]
    if same := next((rival for rival in related if rival.relation is Relation.SAME), None):
        return Outcome(repeats=same.card)
    clashing = [rival for rival in related if rival.sure] or related[:1]
    return Outcome(
        replaces=tuple(rival.card for rival in clashing if rival.said <= said),
        newer=tuple(rival.card for rival in clashing if rival.said > said),
        # Two sure matches may be one fact stored twice, or two neighbours; the user can tell which.
        sure=len(clashing) == 1 and clashing[0].sure,
        only_ends=bool(clashing) and all(rival.relation is Relation.ENDS for rival in clashing),
    )
