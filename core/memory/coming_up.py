"""What needs the user's attention: near deadlines, suggestions that wait, and memories that may have changed."""

from dataclasses import dataclass
from datetime import timedelta

from core import clock, worlds
from core.memory import cards, reader
from core.memory.model import Card, Pane
from core.settings import Settings
from core.store.tables import MemoryRow, db

NEAR = timedelta(days=21)


@dataclass(frozen=True)
class ComingUp:
    deadlines: list[Card]
    waiting: list[tuple[worlds.World, int]]
    unanswered: list[tuple[Card, int]]  # a memory that may have changed, and the message that says so


def coming_up(settings: Settings, limit: int = 4) -> ComingUp:
    readable = reader.reader_for(settings, (world.id for world in worlds.all_worlds()))
    near = MemoryRow.due.between(clock.today(), clock.today() + NEAR)
    counts = [
        (world, cards.count([world.id], Pane.REVIEW)) for world in [*worlds.all_worlds(), worlds.get(worlds.ABOUT_YOU)]
    ]
    return ComingUp(
        reader.read(readable, near, order=[MemoryRow.due], limit=limit),
        [pair for pair in counts if pair[1]][:limit],
        _unanswered(readable)[:limit],
    )


def _unanswered(readable: reader.Reader) -> list[tuple[Card, int]]:
    query = """SELECT note_link.memory_id, max(message_id) FROM note_link JOIN note ON note.id = note_id
        JOIN message ON message.id = message_id WHERE type = 'question' AND NOT closed AND created_at > ?
        GROUP BY 1 ORDER BY 2 DESC"""
    asked = dict(db.execute_sql(query, [MemoryRow.created_at.db_value(clock.now() - timedelta(cards.RECENT_DAYS))]))
    return [(card, asked[card.id]) for card in reader.among(readable, asked)]
