"""Corrections of answers, as they are counted towards a preference."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime
from typing import NamedTuple

from core.store.memories.model import State
from core.store.tables import CorrectionRow, MemoryRow, PlacementRow

# Corrections belong to their chat's Worlds, so moving the chat moves them.
_IN_WORLD = (
    "EXISTS (SELECT 1 FROM message JOIN chat_scope USING (chat_id) WHERE message.id = message_id AND scope_id = ?1)"
)
_SPENT = "EXISTS (SELECT 1 FROM placement WHERE placement.memory_id = correction.memory_id AND scope_id = ?1)"


@dataclass(frozen=True)
class Correction:
    message_id: int
    answer_id: int
    style: str
    request: str
    quote: str
    created_at: datetime
    memory_id: int | None = None  # the preference that it went into
    id: int | None = None


class Learned(NamedTuple):
    """A learned preference's place in one World."""

    memory_id: int
    style: str
    replaced_by: int | None
    blocks: bool
    changed_at: datetime


def _select(clause: str, *values: object) -> list[Correction]:
    return [Correction(**row) for row in CorrectionRow.where(clause, *values)]


def add(correction: Correction) -> Correction:
    return replace(correction, id=CorrectionRow.add(**vars(correction)))


def of_message(message_id: int) -> list[Correction]:
    return _select("message_id = ? ORDER BY id", message_id)


def latest_with_style(prefix: str, limit: int) -> list[Correction]:
    return _select("instr(style, ?) = 1 ORDER BY id DESC LIMIT ?", prefix, limit)


def last_of(memory_id: int) -> Correction | None:
    return next(iter(_select("memory_id = ? ORDER BY created_at DESC LIMIT 1", memory_id)), None)


def unspent(world_id: int, first: datetime, last: datetime) -> list[Correction]:
    """Those that have not gone into a preference in this World."""
    times = map(CorrectionRow.created_at.db_value, (first, last))
    return _select(f"created_at BETWEEN ?2 AND ?3 AND {_IN_WORLD} AND NOT {_SPENT} ORDER BY id", world_id, *times)


def attach(corrections: Iterable[Correction], memory_id: int) -> None:
    CorrectionRow.update(memory_id=memory_id).where(CorrectionRow.id.in_([each.id for each in corrections])).execute()


def detach_all(memory_id: int) -> None:
    CorrectionRow.update(memory_id=None).where(CorrectionRow.memory_id == memory_id).execute()


def remove(correction: Correction) -> None:
    CorrectionRow.delete().where(CorrectionRow.id == correction.id).execute()


def learned_in(world_id: int, state: State) -> list[Learned]:
    """Newest first."""
    place, memory = PlacementRow, MemoryRow
    query = place.select(place.memory_id, memory.style, place.replaced_by, place.blocks, place.changed_at)
    query = query.join(memory, on=memory.id == place.memory_id).order_by(memory.id.desc())
    wanted = place.scope_id == world_id, place.state == state.value, memory.style > "", memory.origin == "learned"
    return list(map(Learned._make, query.where(*wanted).tuples()))
