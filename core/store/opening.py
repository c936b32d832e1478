"""Opens the store, and brings it up to date."""

from pathlib import Path
from typing import Any

from peewee import SqliteDatabase

from core.base.files import exclusive, remove_partial_files
from core.base.text import fold
from core.store import backups, connections
from core.store.database import FILE_NAME, MIGRATIONS, applied_migrations, close_store, pending_migrations
from core.store.tables import db

_PRAGMAS = {"foreign_keys": 1, "synchronous": "full", "secure_delete": 1, "temp_store": "memory"}


class _Database(SqliteDatabase):
    def __init__(self, path: Path, key: connections.Key) -> None:
        super().__init__(str(path), pragmas=_PRAGMAS)
        self._key = key

    def _connect(self) -> Any:
        connection = connections.connect(Path(self.database), self._key)
        connection.isolation_level = None
        self._add_conn_hooks(connection)  # type: ignore[attr-defined]
        return connection


def open_store(folder: Path) -> None:
    """Points every table at this folder's store. A process has one store open at a time."""
    path = folder / FILE_NAME
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not path.exists():
        path.touch(mode=0o600)  # SQLite gives its side files the same mode
    close_store()
    db.initialize(_Database(path, connections.key_for(folder, path)))
    db.register_function(fold, "fold", 1)  # SQLite's own `lower` knows only ASCII
    if (folder / connections.KEY_FILE).exists():
        # A kill while turning encryption on or off can leave the store outside WAL mode, and a plain part of a copy.
        db.execute_sql("PRAGMA journal_mode = wal")
        remove_partial_files(folder)
    if pending_migrations(db):
        with exclusive(folder / ".migration.lock"):
            _migrate(folder)


def _migrate(folder: Path) -> None:
    from playhouse.migrations import Runner

    if pending_migrations(db):  # another process may have got here first
        if applied_migrations(db):
            backups.keep(folder, "before-migration")
        db.execute_sql("PRAGMA journal_mode = wal")
        Runner(db.obj, str(MIGRATIONS)).up()
