"""A record of Heedful's own faults. It holds where they happened, and never any text."""

import contextlib
import os
import traceback
from pathlib import Path

from core.base import clock

FILE_NAME = "faults.log"
_LARGEST = 200_000


def outline(error: BaseException) -> str:
    """An exception's message can quote the user, so only its type and its frames are given."""
    frames = (
        f"  {'/'.join(Path(frame.filename).parts[-3:])}:{frame.lineno} in {frame.name}"
        for frame in traceback.extract_tb(error.__traceback__)
    )
    return "\n".join([type(error).__name__, *frames])


def report(folder: Path, error: BaseException) -> str:
    """Logs it, and returns what to tell the user."""
    path = folder / FILE_NAME
    with contextlib.suppress(OSError):
        mode = "w" if path.exists() and path.stat().st_size > _LARGEST else "a"
        with open(path, mode, encoding="utf-8", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(f"{clock.now().isoformat()} {outline(error)}\n")
    return f"Heedful hit a fault of its own ({type(error).__name__}). Please report it with {path}, which holds none of your text."
