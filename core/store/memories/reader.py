"""The one query that decides which memories a model or another tool may see."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from math import log
from typing import Any

from peewee import SQL, fn

from core.base.settings import Settings
from core.store import keywords, worlds
from core.store.memories import cards
from core.store.memories.model import Card, State
from core.store.tables import MemoryRow, PlacementRow, SuccessionRow, db, listed

_BESIDE, _LEADING_UP = 6, 2  # messages
_LATEST_MENTIONS = 300  # so that a common word costs no more in a large store


@dataclass(frozen=True)
class Reader:
    scopes: tuple[int, ...]
    remote: bool = False
    state: State = State.MEMORY  # Review only to compare one suggestion with others, never for a model or a tool


def reader_for(settings: Settings, world_ids: Iterable[int], *, personal: bool = True, remote: bool = False) -> Reader:
    """The open Worlds, the parents that they use, and About you while it is on."""
    if remote and not settings.is_on("cloud-memory"):
        return Reader((), remote)
    readable: dict[int, None] = {}
    waiting = [id for id in world_ids if id != worlds.ABOUT_YOU]
    while waiting:
        found = [world for world in worlds.scopes(waiting) if not world.archived and world.id not in readable]
        readable |= dict.fromkeys(world.id for world in found)
        waiting = [world.parent_id for world in found if world.parent_context and world.parent_id]
    about_you = (worlds.ABOUT_YOU,) if personal and settings.is_on("personal") else ()
    return Reader((*readable, *about_you), remote)


def _in_force(reader: Reader, table: Any) -> Any:
    return (table.state == reader.state.value) & table.scope_id.in_(reader.scopes)


def visible(reader: Reader) -> Any:
    """A query of memory ids. A memory in several of the scopes appears once for each."""
    newer = PlacementRow.alias()
    # An old memory stays in force in its other Worlds, but not for a reader who also has its replacement.
    outdated = SuccessionRow.select(SuccessionRow.old_id).where(
        fn.EXISTS(newer.select(SQL("1")).where(newer.memory_id == SuccessionRow.new_id, _in_force(reader, newer)))
    )
    query = PlacementRow.select(PlacementRow.memory_id).where(
        _in_force(reader, PlacementRow), PlacementRow.memory_id.not_in(outdated)
    )
    if reader.remote:
        query = query.where(
            PlacementRow.memory_id.not_in(MemoryRow.select(MemoryRow.id).where(MemoryRow.local_only == 1))
        )
    return query


def can_see(reader: Reader, memory_id: Any) -> Any:
    """The same test as a condition, for a query that starts from a few memories."""
    return fn.EXISTS(visible(reader).where(PlacementRow.memory_id == memory_id))


def _read(reader: Reader, *conditions: Any, order: Any = None, limit: int | None = None) -> list[Card]:
    query = MemoryRow.select(MemoryRow.id).where(can_see(reader, MemoryRow.id), *conditions)
    query = query.order_by(*(order or [MemoryRow.id.desc()])).limit(limit)
    return cards.many(id for (id,) in db.execute(query))


def read(reader: Reader) -> list[Card]:
    """All of them, oldest first."""
    return _read(reader, order=[MemoryRow.id])


def in_brief(reader: Reader) -> dict[int, tuple[str, bool]]:
    """The text of each, and whether it is Local only, oldest first. Many times as fast as their cards."""
    query = MemoryRow.select(MemoryRow.id, MemoryRow.text, MemoryRow.local_only).where(
        MemoryRow.id.in_(visible(reader))
    )
    return {id: (text, bool(local_only)) for id, text, local_only in db.execute(query.order_by(MemoryRow.id))}


def newest(reader: Reader, limit: int) -> list[Card]:
    return _read(reader, limit=limit)


def count(reader: Reader) -> int:
    return int(visible(reader).distinct().count())


def lately_said(reader: Reader, kind: str, since: datetime, limit: int) -> list[Card]:
    """Those of a kind that have no due date, latest first."""
    row = MemoryRow
    wanted = row.kind == kind, row.due.is_null(), row.created_at >= since
    return _read(reader, *wanted, order=[row.created_at.desc(), row.id.desc()], limit=limit)


def due(reader: Reader, first: date, last: date, limit: int) -> list[Card]:
    """Soonest first."""
    once = _read(
        reader, MemoryRow.due.between(first, last), MemoryRow.repeats == "", order=[MemoryRow.due], limit=limit
    )
    repeating = (
        card
        for card in _read(reader, SQL("t1.id IN (SELECT id FROM memory WHERE repeats > '')"))
        if card.due and first <= card.due <= last
    )
    return sorted([*once, *repeating], key=lambda card: card.due or last)[:limit]


def said_between(reader: Reader, first: datetime, last: datetime, limit: int) -> list[Card]:
    return _read(reader, MemoryRow.created_at.between(first, last), limit=limit)


def styled(reader: Reader) -> list[Card]:
    return _read(reader, MemoryRow.style > "", order=[MemoryRow.id])


def standing(reader: Reader) -> list[Card]:
    """Rules, styles and what is pinned. Each half of the union has an index of its own."""
    marked = """t1.id IN (SELECT id FROM memory WHERE kind = 'rule'
        UNION SELECT id FROM memory WHERE style > '' UNION SELECT id FROM memory WHERE pinned = 1)"""
    return _read(reader, SQL(marked))


def links_naming(reader: Reader, terms: list[str], limit: int) -> list[Card]:
    named = " OR ".join(map(keywords.phrase, terms))
    holds = SQL("EXISTS (SELECT 1 FROM memory_words WHERE memory_words MATCH ? AND rowid = t1.id)", [named])
    return _read(reader, MemoryRow.kind == "relationship", holds, limit=limit) if terms else []


def said_beside(reader: Reader, memory_id: int, limit: int) -> list[Card]:
    """Those from the same part of the chat that gave this one, nearest first."""
    query = """SELECT other.memory_id FROM message origin JOIN message near USING (chat_id)
        JOIN evidence other ON other.message_id = near.id
        WHERE origin.id = (SELECT min(message_id) FROM evidence WHERE memory_id = ?1 AND role = 'said')
        AND near.id BETWEEN origin.id - ?2 AND origin.id + ?2 AND other.memory_id != ?1 AND other.role = 'said'
        ORDER BY abs(near.id - origin.id)"""
    return among(reader, (id for (id,) in db.execute_sql(query, [memory_id, _BESIDE])))[:limit]


def led_to_by(reader: Reader, terms: Sequence[str], limit: int) -> list[Card]:
    """Those whose message, or the question that it answered, holds these words. Rare words count for more."""
    query = """SELECT DISTINCT memory_id FROM message asked JOIN message said USING (chat_id)
        JOIN evidence ON evidence.message_id = said.id
        WHERE asked.id IN {} AND said.id BETWEEN asked.id AND asked.id + ? AND evidence.role = 'said'"""
    mentioning = "SELECT rowid FROM message_words WHERE message_words MATCH ? ORDER BY rowid DESC LIMIT ?"
    weights = defaultdict[int, float](float)
    for term in terms:
        mentions = [id for (id,) in db.execute_sql(mentioning, [keywords.phrase(term), _LATEST_MENTIONS])]
        for (id,) in db.execute_sql(query.format(listed(mentions)), [_LEADING_UP]):
            weights[id] += 1 / log(2 + len(mentions))
    allowed = _allowed(reader, list(weights))
    return cards.many(sorted(allowed, key=lambda id: (-weights[id], -id))[:limit])


def _allowed(reader: Reader, ids: list[int]) -> set[int]:
    return {id for (id,) in db.execute(visible(reader).where(PlacementRow.memory_id.in_(ids)))} if ids else set()


def among(reader: Reader, ids: Iterable[int]) -> list[Card]:
    """Those of these that the reader may see, in the order given."""
    wanted = list(ids)
    allowed = _allowed(reader, wanted)
    return cards.many(id for id in wanted if id in allowed)
