"""Turns encryption of a home on and off. Each file changes in one step, so a kill loses nothing."""

import json
import os
import textwrap
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from core.base import keyrings
from core.base.errors import HeedfulError
from core.base.files import exclusive, flush, remove_partial_files, replacing, write_atomically
from core.store import backups, connections
from core.store.connections import KEY_FILE, PASSPHRASE, database_errors
from core.store.database import FILE_NAME

NOT_COVERED = "Mirrors, exports, the settings and the files of the Library are not encrypted."
_SHORTEST_PASSPHRASE = 8


class NeedsPassphraseError(HeedfulError):
    pass


@dataclass(frozen=True)
class Outcome:
    recovery_key: str = ""
    left: tuple[Path, ...] = ()  # what could not be changed


def is_on(home: Path) -> bool:
    return bool(connections.key_for(home, home / FILE_NAME))


def encrypt(home: Path, passphrase: str = "") -> Outcome:
    """The caller has closed the store. The key goes in the keyring, unless there is a passphrase to lock it with."""
    with exclusive(home / ".encryption.lock"):
        if is_on(home):
            return Outcome()
        key = _kept(home, _earlier_key(home) or os.urandom(32).hex(), passphrase or os.environ.get(PASSPHRASE, ""))
        return Outcome("-".join(textwrap.wrap(key, 8)), _convert_all(home, "", key))


def decrypt(home: Path) -> Outcome:
    """The key stays where it is, for the backups that were made with it."""
    with exclusive(home / ".encryption.lock"):
        key = connections.key_for(home, home / FILE_NAME)
        return Outcome(left=_convert_all(home, key, "") if key else ())


def _earlier_key(home: Path) -> str:
    """Of an attempt that was killed, and may have encrypted some backups; or of the last time that it was on."""
    locked = [path for path in (home / backups.FOLDER).glob("*.db") if not connections.opens(path, "")]
    if locked and (home / KEY_FILE).exists():
        return next(
            (key for key in connections.candidates(home) if any(connections.opens(path, key) for path in locked)), ""
        )
    return keyrings.read(name) or "" if (name := connections.key_record(home).get("keyring")) else ""


def _kept(home: Path, key: str, passphrase: str) -> str:
    name = os.urandom(16).hex()
    if passphrase:
        if len(passphrase) < _SHORTEST_PASSPHRASE:
            raise HeedfulError(f"A passphrase needs at least {_SHORTEST_PASSPHRASE} characters. Nothing was changed.")
        record = {"locked": connections.masked(key, passphrase, name), "salt": name}
    elif not keyrings.write(
        (record := {"keyring": connections.key_record(home).get("keyring", f"store-{name}")})["keyring"], key
    ):
        raise NeedsPassphraseError(f"No unlocked keyring was found, so the key needs a passphrase. Set {PASSPHRASE}.")
    write_atomically(home / KEY_FILE, json.dumps(record))
    connections.known[home] = key
    return key


def _convert_all(home: Path, old: str, new: str) -> tuple[Path, ...]:
    with closing(connections.connect(home / FILE_NAME, old, timeout=2)) as store:
        try:  # leaving WAL mode needs every other connection gone, and the lock then keeps them out
            store.execute("PRAGMA locking_mode = exclusive")
            store.executescript("BEGIN EXCLUSIVE; COMMIT; PRAGMA journal_mode = delete")
        except database_errors() as error:
            if "locked" not in str(error):
                raise
            raise HeedfulError(
                "Another Heedful has the store open: the app, or an MCP server. Close it, and try again."
            ) from None
        remove_partial_files(home / backups.FOLDER)
        # The store is encrypted last and decrypted first, so no backup is plain while encryption shows as on.
        left = _convert_backups(home, old, new) if new else ()
        with replacing(home / FILE_NAME) as partial:
            connections.copy_with_key(store, partial, new)
            with closing(connections.connect(partial, new)) as copy:
                copy.execute("PRAGMA journal_mode = wal")
            flush(partial)
            if os.name == "nt":  # which cannot replace an open file
                store.close()
    return left if new else _convert_backups(home, old, new)


def _convert_backups(home: Path, old: str, new: str) -> tuple[Path, ...]:
    return tuple(path for path in sorted((home / backups.FOLDER).glob("*")) if not _convert_backup(path, old, new))


def _convert_backup(path: Path, old: str, new: str) -> bool:
    if path.is_file() and connections.opens(path, new):
        return True
    try:
        with replacing(path) as partial, closing(connections.connect(path, old)) as backup:
            connections.copy_with_key(backup, partial, new)
            flush(partial)
    except database_errors() as error:
        if "full" in str(error):
            raise
        return False
    return True
