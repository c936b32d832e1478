"""Checks the store, and rebuilds what is derived from its texts."""

from datetime import datetime

from core.store import keywords
from core.store.chats.conversation import searchable
from core.store.database import transaction
from core.store.memories import indexing
from core.store.tables import ChangeRow, MemoryRow, MessageRow, SnapshotRow, db

_INDEXES = (
    ("memory", "memory_words", "rowid"),
    ("message", "message_words", "rowid"),
    ("memory", "memory_vector", "memory_id"),
)


def is_sound() -> bool:
    is_whole = db.execute_sql("PRAGMA integrity_check(1)").fetchone()[0] == "ok"
    return is_whole and not db.execute_sql("PRAGMA foreign_key_check").fetchone()


def sizes() -> tuple[int, int]:
    """How many memories, and how many messages."""
    return MemoryRow.select().count(), MessageRow.select().count()


def missing_from_indexes() -> dict[str, int]:
    query = "SELECT count(*) FROM {0} WHERE id NOT IN (SELECT {2} FROM {1})"
    return {names[1]: db.execute_sql(query.format(*names)).fetchone()[0] for names in _INDEXES}


def last_change() -> datetime | None:
    return next((row["created_at"] for row in ChangeRow.where("1 ORDER BY id DESC LIMIT 1")), None)


def rebuild_indexes() -> None:
    """Vectors, topics and snapshots are dropped, for those who can make them to make again."""
    with transaction():
        SnapshotRow.delete().execute()
        for index in ("memory_words", "message_words", "passage_words"):
            db.execute_sql(f"INSERT INTO {index}({index}) VALUES ('rebuild')")
        row = MessageRow
        for id, *said in list(row.select(row.id, row.role, row.text, row.copied, row.has_secret).tuples()):
            keywords.store("message_words", id, searchable(*said))
        for id, text in list(MemoryRow.select(MemoryRow.id, MemoryRow.text).tuples()):
            keywords.store("memory_words", id, text)
            indexing.MEMORIES.set_vectors(id, text, "", b"")
