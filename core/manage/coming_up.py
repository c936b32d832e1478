"""What needs the user's attention: near deadlines, suggestions that wait, and memories that may have changed."""

from dataclasses import dataclass
from datetime import timedelta

from core.base import clock
from core.base.settings import Settings
from core.store import worlds
from core.store.memories import cards, reader
from core.store.memories.model import Card, Pane

_LONGEST_AGENDA = 200
NEAR = timedelta(days=21)


@dataclass(frozen=True)
class ComingUp:
    deadlines: list[Card]
    waiting: list[tuple[worlds.World, int]]
    unanswered: list[tuple[Card, int]]  # a memory that may have changed, and the message that says so


def everywhere(settings: Settings, *, remote: bool = False) -> reader.Reader:
    return reader.reader_for(settings, (world.id for world in worlds.all_worlds()), remote=remote)


def agenda(settings: Settings, days: int = 7) -> list[Card]:
    """Deadlines in force across all Worlds, soonest first."""
    return reader.due(everywhere(settings), clock.today(), clock.today() + timedelta(days), _LONGEST_AGENDA)


def coming_up(settings: Settings, limit: int = 4) -> ComingUp:
    readable = everywhere(settings)
    counts = [
        (world, cards.count([world.id], Pane.REVIEW)) for world in [*worlds.all_worlds(), worlds.get(worlds.ABOUT_YOU)]
    ]
    return ComingUp(
        reader.due(readable, clock.today(), clock.today() + NEAR, limit),
        [pair for pair in counts if pair[1]][:limit],
        _unanswered(readable)[:limit],
    )


def _unanswered(readable: reader.Reader) -> list[tuple[Card, int]]:
    asked = cards.questioned_lately()
    return [(card, asked[card.id]) for card in reader.among(readable, asked)]
