"""Copies of the store with its settings: made on request, daily, and before a migration or a restore."""

import json
import sqlite3
import time
from contextlib import closing
from pathlib import Path

from peewee import SqliteDatabase

from core.base import clock, paths
from core.base.errors import HeedfulError
from core.base.files import decode, exclusive, new_file, write_atomically
from core.store import database
from core.store.tables import db

FOLDER = "backups"
DAILY_KEPT = 5
_DAY = 24 * 3600


def back_up(home: Path, target: Path) -> Path:
    """Consistent even while other processes write. The copy has its name only once it is whole."""
    target = new_file(target / f"heedful-{clock.now():%Y-%m-%d-%H%M%S}.db" if target.is_dir() else target)
    partial, settings = target.with_name(f".{target.name}.part"), home / paths.SETTINGS_FILE
    partial.unlink(missing_ok=True)
    partial.touch(0o600)
    try:
        with (
            closing(sqlite3.connect(home / database.FILE_NAME, timeout=120)) as store,
            closing(sqlite3.connect(partial)) as copy,
        ):
            store.backup(copy)
            copy.execute("PRAGMA journal_mode = delete")  # one file, with no side files
            with copy:
                text = decode(settings.read_bytes()) if settings.exists() else ""
                copy.execute("REPLACE INTO state VALUES ('settings-file', ?)", [json.dumps(text)])
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)
    return target


def keep(home: Path, why: str) -> Path:
    (home / FOLDER).mkdir(mode=0o700, exist_ok=True)
    return back_up(home, home / FOLDER / f"{why}-{clock.now():%Y-%m-%d}-{time.time_ns()}.db")


def daily(home: Path) -> None:
    """From the store's second day on."""
    stamp = home / ".backed-up"
    if not stamp.exists():
        stamp.touch(0o600)
    if abs(time.time() - stamp.stat().st_mtime) >= _DAY:
        with exclusive(home / ".backup.lock", wait=False) as alone:
            if (
                alone and db.execute_sql("PRAGMA quick_check(1)").fetchone()[0] == "ok"
            ):  # damage must not push out good copies
                newest = keep(home, "daily")
                stamp.touch()
                for old in sorted(set((home / FOLDER).glob("daily-*.db")) - {newest})[: 1 - DAILY_KEPT]:
                    old.unlink()


def latest(home: Path) -> Path | None:
    return max((home / FOLDER).glob("daily-*.db"), default=None)


def restore(home: Path, source: Path) -> Path | None:
    """Returns where the store that it replaced is kept."""
    settings, store = _checked(source), home / database.FILE_NAME
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    kept = _keep_current(home) if store.exists() else None
    store.touch(0o600)
    # Copied page by page into the live file, so that a running app sees the old store or the new, and never a mix.
    with (
        exclusive(home / paths.SYNC_LOCK),
        closing(_read_only(source)) as backup,
        closing(sqlite3.connect(store, timeout=120)) as live,
    ):
        backup.backup(live)
        live.execute("PRAGMA journal_mode = wal")
        with live:
            live.execute("UPDATE revision SET number = ?", [time.time_ns() // 10**6 % 2**30 << database.EPOCH_BITS])
            live.execute("DELETE FROM state WHERE key = 'settings-file'")
            if live.execute("SELECT 1 FROM sqlite_master WHERE name = 'mirror_file'").fetchone():
                # Mirrored files are newer than this store. Counting its side as changed too stops them undoing it.
                live.execute("UPDATE mirror_file SET text_digest = ''")
    if settings is not None:
        write_atomically(home / paths.SETTINGS_FILE, settings)
    return kept


def _read_only(path: Path) -> sqlite3.Connection:
    return sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)


def _checked(source: Path) -> str | None:
    """Returns the settings that it holds."""
    if not source.is_file():
        raise HeedfulError(f"There is no file {source}. `heedful backup PATH` makes one.")
    try:
        with closing(_read_only(source)) as backup:
            if backup.execute("PRAGMA integrity_check(1)").fetchone()[0] != "ok":
                raise sqlite3.DatabaseError
            backup.execute("SELECT 1 FROM memory, revision, schema_migration LIMIT 1")
            row = backup.execute("SELECT value FROM state WHERE key = 'settings-file'").fetchone()
    except sqlite3.DatabaseError:
        raise HeedfulError(f"{source} is not a whole Heedful backup, so nothing was changed. Choose another.") from None
    with closing(SqliteDatabase(f"{source.absolute().as_uri()}?mode=ro", uri=True)) as versions:
        database.pending_migrations(versions)
    return str(json.loads(row[0])) if row else None


def _keep_current(home: Path) -> Path:
    try:
        return keep(home, "before-restore")
    except sqlite3.DatabaseError as error:
        if "full" in str(error) or "locked" in str(error):
            raise
    database.close_store()  # too damaged to copy, so its files are moved as they are
    place = home / FOLDER / f"damaged-{time.time_ns()}"
    place.mkdir(mode=0o700)
    for file in home.glob(f"{database.FILE_NAME}*"):
        file.rename(place / file.name)
    return place
