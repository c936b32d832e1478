"""Reading files as people save them, and writing them so that a crash leaves the old or the new."""

import os
import re
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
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

    # It weighs only the start of what it is given, so a long run of plain ASCII is left off.
    plain = re.match(rb"(?:[\x01-\x7f]{4})*+", data)
    data = data[max(0, (plain.end() if plain else 0) - 64) :]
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


@contextmanager
def replacing(path: Path, *, tidy: bool = True) -> Iterator[Path]:
    """A file to write, readable by its owner only, that takes this name once it is whole. With `tidy`, what a killed
    process left in the same folder goes first."""
    path = path.resolve()  # a link stays a link, and its target may be on another disk
    if tidy:
        remove_partial_files(path.parent)
    handle, name = tempfile.mkstemp(dir=path.parent, prefix=f".heedful-{os.getpid()}-", suffix=".tmp")
    os.close(handle)
    try:
        yield Path(name)
        Path(name).replace(path)
    except OSError as error:
        error.filename = str(path) if error.filename in (None, name) else error.filename
        raise
    finally:
        for ending in ("", "-journal", "-wal", "-shm"):
            Path(name + ending).unlink(missing_ok=True)


def remove_partial_files(folder: Path) -> None:
    for file in folder.glob(".heedful-*.tmp*"):
        import psutil

        if not (writer := file.name.split("-")[1]).isdecimal() or not psutil.pid_exists(int(writer[:9])):
            file.unlink(missing_ok=True)


def write_atomically(path: Path, text: str | Iterable[str], *, in_bulk: bool = False) -> None:
    """After writing `in_bulk`, call `flush`: many files reach the disk far sooner together."""
    with replacing(path, tidy=not in_bulk) as partial, partial.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines([text] if isinstance(text, str) else text)
        file.flush()
        if not in_bulk:
            os.fsync(file.fileno())


def flush(path: Path) -> None:
    with path.open("rb+") as file:
        os.fsync(file.fileno())


@contextmanager
def exclusive(path: Path, *, wait: bool = True) -> Iterator[bool]:
    """A lock between processes, which the system lets go of if its holder dies. Yields whether it was got."""
    from filelock import FileLock, Timeout  # a fifteenth of a second

    lock = FileLock(path, mode=0o600, thread_local=False, blocking=wait, poll_interval=0.01, preserve_lock_file=True)
    with suppress(Timeout):
        lock.acquire()
    try:
        yield lock.is_locked
    finally:
        lock.release()
