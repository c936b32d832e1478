"""Reading files as people save them, and writing them so that a crash leaves the old or the new."""

import fcntl
import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from core.base.errors import HeedfulError

# Short texts are guessed far better among these than among every code page there has been.
_ENCODINGS = [
    "utf-8",
    "utf-8-sig",
    "utf-16",
    "utf-16-le",
    "utf-16-be",
    "utf-32",
    "cp1252",
    "cp1251",
    "cp932",
    "gb18030",
    "cp949",
]


def encoding_of(data: bytes) -> str:
    from chardet import detect  # its tables take a sixth of a second to load

    return (
        detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS, compat_names=False)["encoding"] or "utf-8"
    )


def decode(data: bytes) -> str:
    return data.decode(encoding_of(data), errors="replace").replace("\r\n", "\n").replace("\r", "\n")


def typed_path(typed: str) -> Path:
    """As typed in a dialog, or dropped on the terminal, which adds quotes."""
    return Path(typed.strip().strip("\"'")).expanduser()


def new_file(path: Path) -> Path:
    """A place to write that overwrites nothing."""
    path = path.expanduser().absolute()
    if path.exists():
        raise HeedfulError(f"{path} already exists. Choose another name.")
    if not path.parent.is_dir():
        raise HeedfulError(f"There is no folder {path.parent}. Choose another place.")
    return path


def write_atomically(path: Path, text: str | Iterable[str]) -> None:
    """The file is readable by its owner only."""
    path = path.resolve()  # a link stays a link, and its target may be on another disk
    handle, name = tempfile.mkstemp(dir=path.parent, prefix=".heedful-", suffix=".tmp")
    try:
        with os.fdopen(handle, "w", encoding="utf-8", newline="\n") as file:
            file.writelines([text] if isinstance(text, str) else text)
            file.flush()
            os.fsync(file.fileno())
        Path(name).replace(path)
    finally:
        Path(name).unlink(missing_ok=True)


@contextmanager
def exclusive(path: Path, *, wait: bool = True) -> Iterator[bool]:
    """A lock between processes, which the system lets go of if its holder dies. Yields whether it was got."""
    handle = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
    try:
        try:
            fcntl.flock(handle, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
        except BlockingIOError:
            yield False
        else:
            yield True
    finally:
        os.close(handle)
