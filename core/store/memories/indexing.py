"""Keeps a memory findable: by its words, its vectors and its topics."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

from core.base.text import fold
from core.store import keywords
from core.store.memories import cards
from core.store.memories.model import Card, Wording
from core.store.memories.reader import Reader, visible
from core.store.tables import MemoryRow, MemoryVectorRow, TopicEntryRow, db, listed


def index(id: int, wording: Wording) -> None:
    set_topics(id, wording.topics)
    keywords.store("memory_words", id, wording.text)
    set_vectors(id, wording.text, wording.encoder, wording.vectors)


def set_vectors(id: int, text: str, encoder: str, vectors: bytes) -> None:
    MemoryVectorRow.replace(memory_id=id, encoder=encoder, length=keywords.length(text), vector=vectors).execute()


def made_by_others(encoder: str, limit: int) -> list[Card]:
    """Memories whose vectors are missing, or another encoder's."""
    row = MemoryVectorRow
    stale = row.select(row.memory_id).where((row.encoder < encoder) | (row.encoder > encoder)).limit(limit)
    return cards.many(found.memory_id for found in stale)


def vectors_after(row: int, size: int) -> Iterable[tuple[int, int, str, int, bytes]]:
    """Each later row's number, memory, encoder and length in words, and the vector of its whole text."""
    query = "SELECT id, memory_id, encoder, length, substr(vector, 1, ?) FROM memory_vector WHERE id > ? ORDER BY id"
    found: Iterable[tuple[int, int, str, int, bytes]] = db.execute_sql(query, [size * 2, row])
    return found


def sentence_vectors(ids: Iterable[int], encoder: str, size: int) -> list[tuple[int, bytes]]:
    query = f"""SELECT memory_id, substr(vector, ?1 + 1) FROM memory_vector
        WHERE memory_id IN {listed(ids)} AND +encoder = ?2 AND length(vector) > ?1"""
    return list(db.execute_sql(query, (size * 2, encoder)))


def ids_visible_to(reader: Reader) -> str:
    """With commas between. One `group_concat` is many times as fast as a row for each."""
    return db.execute_sql(*_ids_query(reader)).fetchone()[0] or ""


def ids_holding(term: str, *, literally: bool = False) -> str:
    query = (
        "SELECT group_concat(rowid) FROM memory_words WHERE memory_words MATCH ? AND (NOT ? OR instr(lower(words), ?))"
    )
    return db.execute_sql(query, [keywords.phrase(term), literally, term]).fetchone()[0] or ""


@lru_cache(maxsize=32)
def _ids_query(reader: Reader) -> tuple[str, Sequence[Any]]:
    query, parameters = visible(reader).sql()
    return f"SELECT group_concat(memory_id) FROM ({query})", parameters


def add_topic(memory_id: int, name: str) -> None:
    memory = MemoryRow.get_or_none(MemoryRow.id == memory_id)
    if memory and fold(name) in fold(memory.text):
        TopicEntryRow.insert(
            memory_id=memory_id, name=name.capitalize(), name_key=fold(name)
        ).on_conflict_ignore().execute()


def set_topics(memory_id: int, names: Iterable[str]) -> None:
    """Touches this memory's entries and no others."""
    db.execute_sql("DELETE FROM topic_entry WHERE memory_id = ?", [memory_id])
    for name in names:
        TopicEntryRow.add(memory_id=memory_id, name=name, name_key=fold(name))
