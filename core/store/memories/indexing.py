"""Keeps a memory findable: by its words, its vectors and its topics."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

from core.base.text import fold
from core.store import keywords
from core.store.memories.model import Wording
from core.store.memories.reader import Reader, visible
from core.store.shelves import Shelf
from core.store.tables import MemoryRow, TopicEntryRow, db


@lru_cache(maxsize=32)
def _ids_query(reader: Reader) -> tuple[str, Sequence[Any]]:
    query, parameters = visible(reader).sql()
    return f"SELECT memory_id AS id FROM ({query})", parameters


MEMORIES = Shelf("memory", _ids_query)


def index(id: int, wording: Wording) -> None:
    set_topics(id, wording.topics)
    keywords.store("memory_words", id, wording.text)
    MEMORIES.set_vectors(id, wording.text, wording.encoder, wording.vectors)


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
