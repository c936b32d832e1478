"""The system keyring, which may be missing, may drop what it is given, and may wait for ever."""

import queue
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any

SERVICE = "heedful"
PATIENCE_SECONDS, NOTICE_SECONDS = 20.0, 1.0
SLOW = "Waiting for the system keyring. It may be asking to be unlocked."
notify: Callable[[str], object] = lambda text: print(text, file=sys.stderr, flush=True)  # noqa: E731 - the app sets its own


def read(name: str) -> str | None:
    return str(_ask(lambda ring: ring.get_password(SERVICE, name)) or "") or None


def write(name: str, value: str) -> bool:
    def store(ring: Any) -> bool:
        ring.set_password(SERVICE, name, value)
        return bool(ring.get_password(SERVICE, name) == value)  # the null backend drops writes without a word

    return bool(_ask(store))


def remove(name: str) -> None:
    _ask(lambda ring: ring.delete_password(SERVICE, name))


def backend() -> str | None:
    """The keyring's name, if there is one that works."""

    def look(ring: Any) -> str | None:
        ring.get_password(SERVICE, "check")
        return str(ring.get_keyring().name) if ring.get_keyring().priority > 0 else None

    return _ask(look) or None


def _ask(work: Callable[[Any], Any]) -> Any:
    """On a thread that can be abandoned. None if it fails."""
    results: queue.Queue[Any] = queue.Queue()

    def run() -> None:
        try:
            import keyring

            results.put(work(keyring))
        except Exception:  # each backend raises its own kinds, and their text may hold the key
            results.put(None)

    threading.Thread(target=run, daemon=True).start()
    with suppress(queue.Empty):
        return results.get(timeout=min(NOTICE_SECONDS, PATIENCE_SECONDS))
    notify(SLOW)
    with suppress(queue.Empty):
        return results.get(timeout=max(0, PATIENCE_SECONDS - NOTICE_SECONDS))
    return None
