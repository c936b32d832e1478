"""A World at a glance: what is due, who and what it is about, and what changed this week."""

from collections import Counter
from dataclasses import dataclass
from datetime import date, timedelta

from core.base import clock
from core.manage import topics
from core.store.memories import cards, reader
from core.store.memories.model import Card, Pane
from core.store.memories.reader import Reader

_DUE, _TOPICS, _LINKS, _CHANGES = 6, 6, 4, 8


@dataclass(frozen=True)
class Overview:
    due: list[Card]
    topics: list[tuple[str, int, list[str]]]  # each with how many memories name it, and the topics that share one
    changed: list[tuple[Card, Card | None]]  # each with what it replaced
    waiting: int


def of_world(scope: int) -> Overview:
    readable, every = Reader((scope,)), topics.in_world(scope)
    linked = []
    for topic in every[:_TOPICS]:
        own = set(topic.memory_ids)
        shared = Counter({other.name: len(own.intersection(other.memory_ids)) for other in every if other is not topic})
        linked.append((topic.name, len(own), [name for name, count in shared.most_common(_LINKS) if count]))
    lately = reader.said_between(readable, clock.now() - timedelta(7), clock.now() + timedelta(1), _CHANGES)
    changed = [(card, next(iter(cards.many(cards.replaced_by(card.id))), None)) for card in lately]
    return Overview(
        reader.due(readable, clock.today() - timedelta(7), date.max, _DUE),
        linked,
        changed,
        cards.count([scope], Pane.REVIEW),
    )
