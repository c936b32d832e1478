"""Opens a store or a backup, plain or encrypted, and finds its key."""

import getpass
import hashlib
import json
import os
import re
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import closing
from importlib import import_module
from pathlib import Path
from typing import Any

from core.base import keyrings
from core.base.errors import HeedfulError

KEY_FILE = "encryption.json"  # the key's name in the keyring, or the key locked with a passphrase
PASSPHRASE, RECOVERY_KEY = "HEEDFUL_PASSPHRASE", "HEEDFUL_RECOVERY_KEY"
# A key is 64 hex digits, or empty for a plain file. None is for a home that never had one, which uses Python's own
# SQLite. Two copies of SQLite must never have one file open in a process: each would drop the other's locks.
Key = str | None
known: dict[Path, str] = {}


def database_errors(kind: str = "DatabaseError") -> tuple[type[Exception], ...]:
    """SQLCipher has classes of its own, and is loaded only for a home that has had a key."""
    return tuple(getattr(sys.modules[name], kind) for name in ("sqlite3", "sqlcipher3") if name in sys.modules)


def connect(path: Path, key: Key, *, read_only: bool = False, timeout: float = 120) -> Any:
    library: Any = sqlite3 if key is None else import_module("sqlcipher3")
    connection = library.connect(
        f"{path.absolute().as_uri()}?mode={'ro' if read_only else 'rwc'}", uri=True, timeout=timeout
    )
    if key is not None:
        connection.execute("PRAGMA cipher_log_level = NONE")  # it would report a wrong key on the screen
    if key:
        connection.execute(f'PRAGMA key = "{raw(key)}"')
    return connection


def raw(key: str) -> str:
    return f"x'{key}'" if key else ""


def opens(path: Path, key: str) -> bool:
    try:
        with closing(connect(path, key, read_only=True)) as connection:
            connection.execute("SELECT 1 FROM sqlite_master LIMIT 1")
    except database_errors() as error:
        return "not a database" not in str(error)  # any other fault is met, and explained, by whoever opens it next
    return True


def key_for(home: Path, path: Path) -> Key:
    if not (home / KEY_FILE).exists() and not os.environ.get(RECOVERY_KEY):
        return None
    if opens(path, ""):
        return ""
    tried = False
    for key in candidates(home):
        tried = True
        if opens(path, key):
            known[home] = key
            return key
    cause = "the key or passphrase given does not open it" if tried else "its key was not found"
    raise HeedfulError(
        f"{path} is encrypted, and {cause}. Nothing was changed. Unlock the keyring, or set {PASSPHRASE} or {RECOVERY_KEY}."
    )


def candidates(home: Path) -> Iterator[str]:
    if home in known:
        yield known[home]
    if typed := os.environ.get(RECOVERY_KEY):
        yield _as_key(typed) or "0" * 64
    record = key_record(home)
    if "keyring" in record and (key := _as_key(keyrings.read(record["keyring"]) or "")):
        yield key
    if "locked" in record and os.environ.get(PASSPHRASE):
        yield masked(record["locked"], os.environ[PASSPHRASE], record["salt"])
    elif sys.stdin.isatty() and sys.stderr.isatty() and home not in known:
        typed = getpass.getpass("Passphrase or recovery key: " if "locked" in record else "Recovery key: ")
        yield _as_key(typed) or masked(record.get("locked", "0" * 64), typed, record.get("salt", ""))


def key_record(home: Path) -> dict[str, str]:
    try:
        return dict(json.loads((home / KEY_FILE).read_bytes()))
    except (OSError, ValueError, TypeError):  # the recovery key still works
        return {}


def masked(key: str, passphrase: str, salt: str) -> str:
    """Locks a key with a passphrase, or unlocks it: the same step. Each salt is used for one key."""
    pad = hashlib.scrypt(
        passphrase.encode(errors="replace"), salt=salt.encode(), n=2**15, r=8, p=1, maxmem=2**26, dklen=32
    )
    return f"{int(key, 16) ^ int.from_bytes(pad):064x}"


def _as_key(typed: str) -> str:
    digits = re.sub(r"[\s-]", "", typed).lower()
    return digits if re.fullmatch(r"[0-9a-f]{64}", digits) else ""


def copy_with_key(connection: Any, target: Path, key: str) -> None:
    connection.execute("ATTACH DATABASE ? AS target KEY ?", [str(target), raw(key)])
    connection.execute("SELECT sqlcipher_export('target')")
    connection.execute("DETACH DATABASE target")
