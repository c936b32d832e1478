"""The open store: its transactions, revision and small state."""

from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

from peewee import PeeweeException

from core.base.errors import HeedfulError
from core.store.connections import database_errors
from core.store.tables import StateRow, db

FILE_NAME = "heedful.db"
MIGRATIONS = Path(__file__).parent / "migrations"
EPOCH_BITS = 32  # a restore changes the revision's bits above these, since it also takes ids back


def store_errors() -> tuple[type[Exception], ...]:
    return PeeweeException, *database_errors("Error")


def close_store() -> None:
    if db.obj is not None:
        db.close()


def pending_migrations(database: Any) -> set[str]:
    return not_yet_applied(applied_migrations(database))


def not_yet_applied(applied: set[str]) -> set[str]:
    known = {path.stem for path in MIGRATIONS.glob("[0-9]*.py")}
    if applied - known:
        raise HeedfulError(
            "This store was written by a newer Heedful. Upgrade Heedful to open it; nothing was changed."
        )
    return known - applied


def applied_migrations(database: Any) -> set[str]:
    if not database.table_exists("schema_migration"):
        return set()
    return {name for (name,) in database.execute_sql("SELECT name FROM schema_migration")}


def transaction() -> AbstractContextManager[Any]:
    """Takes the write lock at the start: SQLite cannot wait for it once a transaction has read."""
    atomic: AbstractContextManager[Any] = db.atomic("IMMEDIATE")
    return atomic


def revision() -> int:
    """Grows whenever any process changes a scope or a memory."""
    return int(db.execute_sql("SELECT number FROM revision").fetchone()[0])


def epoch() -> int:
    return revision() >> EPOCH_BITS


def get_state(key: str, default: Any = None) -> Any:
    return next((row["value"] for row in StateRow.where("key = ?", key)), default)


def set_state(key: str, value: Any) -> None:
    if get_state(key) != value:
        StateRow.replace(key=key, value=StateRow.value.to_value(value)).execute()


def scrub() -> None:
    """Removes what deleted rows left in the word indexes and the write-ahead log."""
    for table in ("memory_words", "message_words", "passage_words"):
        db.execute_sql(f"INSERT INTO {table}({table}) VALUES ('optimize')")
    db.execute_sql("PRAGMA wal_checkpoint(TRUNCATE)")
