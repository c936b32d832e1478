"""When the user was last active, and work that gives way the moment that they are again."""

import asyncio
import contextlib
import time
from collections.abc import Coroutine
from pathlib import Path
from typing import Any, TypeVar

T = TypeVar("T")
PAUSE_SECONDS = 8.0
_WATCH_SECONDS = 0.02
_FILE = ".active"


class GaveWayError(Exception):
    pass


def note(folder: Path) -> None:
    """A file's time, so that every process sees it at once and without the store's lock."""
    with contextlib.suppress(OSError):
        (folder / _FILE).touch(0o600)


def last(folder: Path) -> float:
    try:
        return (folder / _FILE).stat().st_mtime
    except OSError:
        return 0


def is_quiet(folder: Path, seconds: float) -> bool:
    return not 0 <= time.time() - last(folder) < seconds  # a time in the future means that the clock was put back


async def pause_in_typing(folder: Path) -> None:
    while not is_quiet(folder, PAUSE_SECONDS):
        await asyncio.sleep(0.2)


async def unless_active(folder: Path, work: Coroutine[Any, Any, T]) -> T:
    since, running = last(folder), asyncio.create_task(work)
    try:
        while not (await asyncio.wait([running], timeout=_WATCH_SECONDS))[0]:
            if last(folder) != since:
                raise GaveWayError
        return running.result()
    finally:
        running.cancel()
        await asyncio.wait([running])
