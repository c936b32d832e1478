"""What needs the user's attention: near deadlines, and suggestions that wait."""

from dataclasses import dataclass
from datetime import timedelta

from core import clock, worlds
from core.memory import cards, reader
from core.memory.model import Card, Pane
from core.settings import Settings
from core.store.tables import MemoryRow

NEAR = timedelta(days=21)


@dataclass(frozen=True)
class ComingUp:
    deadlines: list[Card]
    waiting: list[tuple[worlds.World, int]]


def coming_up(settings: Settings, limit: int = 4) -> ComingUp:
    readable = reader.reader_for(settings, (world.id for world in worlds.all_worlds()))
    near = MemoryRow.due.between(clock.today(), clock.today() + NEAR)
    counts = [
        (world, cards.count([world.id], Pane.REVIEW)) for world in [*worlds.all_worlds(), worlds.get(worlds.ABOUT_YOU)]
    ]
    return ComingUp(
        reader.read(readable, near, order=[MemoryRow.due], limit=limit), [pair for pair in counts if pair[1]][:limit]
    )
