"""API keys. They live in the system keyring or the environment, and never in a file."""

import contextlib
import os
import queue
import re
import threading
from collections.abc import Callable
from typing import Any, TypeVar

from core.base.errors import HeedfulError

SERVICE = "heedful"
PATIENCE_SECONDS = 20.0
T = TypeVar("T")


def variable(provider: str) -> str:
    return f"HEEDFUL_KEY_{re.sub(r'[^A-Z0-9]', '_', provider.upper())}"


def get(provider: str, url: str) -> str | None:
    """A key is filed under its server's address, so that it goes nowhere else if the address is changed."""
    if key := os.environ.get(variable(provider), "").strip():
        return _checked(key)
    try:
        return str(_with_keyring(lambda ring: ring.get_password(SERVICE, url), provider) or "") or None
    except HeedfulError:
        return None


def store(provider: str, url: str, key: str) -> None:
    key = _checked(key.strip())

    def write(ring: Any) -> bool:
        ring.set_password(SERVICE, url, key)
        return bool(ring.get_password(SERVICE, url) == key)  # the null backend drops writes without a word

    if not _with_keyring(write, provider):
        raise _unavailable(provider)


def remove(provider: str, url: str) -> None:
    with contextlib.suppress(HeedfulError):
        _with_keyring(lambda ring: ring.delete_password(SERVICE, url), provider)


def backend() -> str | None:
    """The keyring's name, if there is one that works."""
    try:
        _with_keyring(lambda ring: ring.get_password(SERVICE, "check"), "")
        return _with_keyring(lambda ring: ring.get_keyring().name if ring.get_keyring().priority > 0 else None, "")
    except HeedfulError:
        return None


def _checked(key: str) -> str:
    if not re.fullmatch(r"[!-~]+", key):
        raise HeedfulError("An API key is one word of plain letters, digits and signs. Copy it again.")
    return key


def _with_keyring(work: Callable[[Any], T], provider: str) -> T:
    """On a thread that can be abandoned: a locked keyring may wait for ever."""
    results: queue.Queue[list[T]] = queue.Queue()

    def run() -> None:
        try:
            import keyring

            results.put([work(keyring)])
        except Exception:  # each backend raises its own kinds, and their text may hold the key
            results.put([])

    threading.Thread(target=run, daemon=True).start()
    with contextlib.suppress(queue.Empty):
        if result := results.get(timeout=PATIENCE_SECONDS):
            return result[0]
    raise _unavailable(provider)


def _unavailable(provider: str) -> HeedfulError:
    return HeedfulError(
        f"No unlocked keyring was found, so the key was not saved. Put it in the {variable(provider)} environment variable."
    )
