"""Copies of the store with its settings: made on request, daily, and before a migration or a restore."""

import errno
import json
import sqlite3
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any

from core.base import clock, paths
from core.base.errors import HeedfulError
from core.base.files import decode, exclusive, new_file, replacing, write_atomically
from core.store import database
from core.store.connections import RECOVERY_KEY, Key, connect, copy_with_key, database_errors, key_for
from core.store.tables import db

FOLDER = "backups"
DAILY_KEPT = 5
_DAY = 24 * 3600


def back_up(home: Path, target: Path) -> Path:
    """Consistent even while other processes write. The copy has its name only once it is whole."""
    target = new_file(target / f"heedful-{clock.now():%Y-%m-%d-%H%M%S}.db" if target.is_dir() else target)
    settings, key = home / paths.SETTINGS_FILE, key_for(home, home / database.FILE_NAME)
    try:
        with (
            replacing(target) as partial,
            closing(connect(home / database.FILE_NAME, key)) as store,
            closing(connect(partial, key)) as copy,
        ):
            store.backup(copy)
            copy.execute("PRAGMA journal_mode = delete")  # one file, with no side files
            with copy:
                text = decode(settings.read_bytes()) if settings.exists() else ""
                copy.execute("REPLACE INTO state VALUES ('settings-file', ?)", [json.dumps(text)])
    except database_errors() as error:
        if "full" in str(error) or "disk I/O" in str(error):
            raise OSError(errno.ENOSPC, "No room", str(target)) from None
        raise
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
    if not source.is_file():
        raise HeedfulError(f"There is no file {source}. `heedful backup PATH` makes one.")
    store, own_key = home / database.FILE_NAME, key_for(home, source)
    settings, key = _checked(source, own_key), _key_to_restore_with(home, own_key)
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    kept = _keep_current(home) if store.exists() else None
    store.touch(0o600)
    # Copied page by page into the live file, so that a running app sees the old store or the new, and never a mix.
    with (
        exclusive(home / paths.SYNC_LOCK),
        _with_key(home, source, own_key, key) as backup,
        closing(connect(store, key)) as live,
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


def _key_to_restore_with(home: Path, backups_key: Key) -> Key:
    """A home stays encrypted, or plain, as it is. A new or damaged one follows the backup."""
    store = home / database.FILE_NAME
    try:
        return key_for(home, store) if store.exists() else backups_key
    except HeedfulError:
        if not backups_key:
            raise
        return backups_key


@contextmanager
def _with_key(home: Path, source: Path, own_key: Key, key: Key) -> Iterator[Any]:
    """Pages can be copied only between files with the same key."""
    with ExitStack() as stack:
        if own_key != key:
            converted = stack.enter_context(replacing(home / ".restoring"))
            stack.callback(converted.write_bytes, b"")
            with closing(connect(source, own_key)) as backup:
                copy_with_key(backup, converted, key or "")
            source = converted
        yield stack.enter_context(closing(connect(source, key, read_only=True)))


def _checked(source: Path, key: Key) -> str | None:
    """Returns the settings that it holds."""
    try:
        with closing(connect(source, key, read_only=True)) as backup:
            if backup.execute("PRAGMA integrity_check(1)").fetchone()[0] != "ok":
                raise sqlite3.DatabaseError
            backup.execute("SELECT 1 FROM memory, revision, schema_migration LIMIT 1")
            database.not_yet_applied({name for (name,) in backup.execute("SELECT name FROM schema_migration")})
            row = backup.execute("SELECT value FROM state WHERE key = 'settings-file'").fetchone()
    except database_errors():
        raise HeedfulError(
            f"{source} is not a whole Heedful backup, so nothing was changed. Choose another; if it is encrypted, set {RECOVERY_KEY}."
        ) from None
    return str(json.loads(row[0])) if row else None


def _faults() -> tuple[type[Exception], ...]:
    return *database_errors(), HeedfulError


def _keep_current(home: Path) -> Path:
    try:
        return keep(home, "before-restore")
    except _faults() as error:
        if "locked" in str(error):
            raise
    database.close_store()  # too damaged to copy, so its files are moved as they are
    place = home / FOLDER / f"damaged-{time.time_ns()}"
    place.mkdir(mode=0o700)
    for file in home.glob(f"{database.FILE_NAME}*"):
        file.rename(place / file.name)
    return place
