"""The files of an import, from a zip, a folder or by themselves, and JSON read from them piece by piece."""

import codecs
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

import ijson

from core.base import clock, limits
from core.base.errors import HeedfulError
from core.base.files import decode, encoding_of

TEXT_ENDINGS = (".md", ".markdown", ".txt")
_BLOCK = 2**16
_ZIPS_DEEP = 3
_BROKEN_ZIP = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError)
_LISTS = ("conversations", "chats", "rows", "memories")  # an object's key under which its many items stand
# Half an emoji, as JavaScript writes one that it cut in two. The parser would give up on the whole file.
_ESCAPE = re.compile(r"\\\\|\\u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w|(\\u[dD][89a-fA-F]\w\w)")


@dataclass(frozen=True)
class TooLarge:
    """In place of an item."""

    title: str


@dataclass(frozen=True)
class Source:
    name: str
    size: int
    modified: datetime
    open: Callable[[], IO[bytes]]
    problem: str = ""  # why it is not read
    is_of_another_kind: bool = False

    def encoding(self) -> str:
        """Judged from where it stops being ASCII, which in a large file can be far in."""
        with self.open() as file:
            while block := file.read(_BLOCK):
                if not block.isascii() or b"\0" in block:
                    return encoding_of(block + file.read(_BLOCK))
        return "utf-8"

    def head(self) -> str:
        with self.open() as file:
            return decode(file.read(4096)).lstrip()

    def text(self) -> str:
        if self.size > limits.IMPORT_TEXT_BYTES:
            raise HeedfulError(
                f"{self.name} is over the {limits.IMPORT_TEXT_BYTES // 2**20} MB that a text file may be. Split it."
            )
        with self.open() as file:
            text = decode(file.read())
        if "\x00" in text or text.startswith("%PDF"):
            raise HeedfulError(
                f"{self.name} is not text. Give a ChatGPT or Claude export, Markdown, or a list of facts."
            )
        return text


@contextmanager
def opened(path: Path) -> Iterator[list[Source]]:
    try:
        with ExitStack() as stack:
            if path.is_dir():
                named = ((file, file.relative_to(path).as_posix()) for file in sorted(path.rglob("*")))
                files = [_listed(_file(file, name)) for file, name in named if _is_shown(name) and file.is_file()]
            elif path.is_file():
                files = [_file(path, path.name), *_parts_beside(path)]
            else:
                raise HeedfulError(f"There is no file or folder {path}. Check the path.")
            yield _within_limits([source for file in files for source in _unpacked(file, stack, _ZIPS_DEEP)])
    except _BROKEN_ZIP as error:
        raise HeedfulError(_not_whole(path.name, error)) from None


def notes_in(folder: Path) -> list[Source]:
    return [_file(file, file.name) for file in sorted(folder.glob("[!.]*.md")) if file.is_file()]


def _not_whole(name: str, error: Exception) -> str:
    return f"{name} is not a whole zip ({error}). Download it again, or unpack it and import the folder."


def _parts_beside(path: Path) -> list[Source]:
    """Claude's manifest names the zips that hold the export."""
    if not path.name.lower().startswith("manifest") or path.stat().st_size > 2**20:
        return []
    listed = decode(path.read_bytes())
    return [_file(file, file.name) for file in sorted(path.parent.glob("*.zip")) if file.name in listed]


def _unpacked(source: Source, stack: ExitStack, depth: int) -> list[Source]:
    name = source.name.lower()
    if source.problem or (
        not name.endswith(".zip") and (depth < _ZIPS_DEEP or not source.head().startswith("PK\x03\x04"))
    ):
        return [source]
    if not depth:
        raise HeedfulError(
            f"{source.name} lies inside {_ZIPS_DEEP} zips, which no export does. Unpack it, and import that."
        )
    try:
        archive = stack.enter_context(zipfile.ZipFile(stack.enter_context(_within_limits([source])[0].open())))
    except _BROKEN_ZIP as error:
        return [replace(source, problem=_not_whole(source.name, error))]
    shown = (info for info in archive.infolist() if _is_shown(info.filename) and not info.is_dir())
    members = _within_limits([_member(archive, info) for info in shown])
    return [each for member in members for each in _unpacked(member, stack, depth - 1)]


def _is_shown(name: str) -> bool:
    return not any(part.startswith((".", "__macosx")) for part in PurePosixPath(name.replace("\\", "/").lower()).parts)


def _listed(source: Source) -> Source:
    if source.name.lower().endswith((".json", ".zip", *TEXT_ENDINGS)):
        return source
    why = f"{source.name} is not Markdown, text or JSON, and was skipped. `heedful library add` reads documents."
    return replace(source, size=0, problem=why, is_of_another_kind=True)


def _file(path: Path, name: str) -> Source:
    status = path.stat()
    return Source(name, status.st_size, datetime.fromtimestamp(status.st_mtime, UTC), lambda: path.open("rb"))


def _member(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> Source:
    source = _listed(Source(info.filename, info.file_size, clock.now(), partial(archive.open, info)))
    if source.problem:
        return source
    if info.flag_bits & 1:
        raise HeedfulError(f"{info.filename} is encrypted. Unpack the zip and import the folder.")
    if info.file_size > 2**20 and info.file_size > limits.ZIP_EXPANSION * info.compress_size:
        raise HeedfulError(
            f"{info.filename} unpacks to over {limits.ZIP_EXPANSION} times its size, which no export does. Nothing was imported."
        )
    return source


def _within_limits(sources: list[Source]) -> list[Source]:
    if sum(source.size for source in sources) > limits.IMPORT_BYTES:
        raise HeedfulError(
            f"That is over the {limits.IMPORT_BYTES // 2**30} GB that one import may be. Import it in parts."
        )
    return sources


class JsonReader:
    """Yields a list's items one at a time, so that the file's size does not matter. An object is one item."""

    def __init__(self, source: Source) -> None:
        self.source, self.position = source, 0
        self.header: dict[str, Any] = {}  # an object's other keys, as far as they have been read
        self._item_began = 0

    def __iter__(self) -> Iterator[Any]:
        try:
            with self.source.open() as self._file:
                self._decoder, self._held = codecs.getincrementaldecoder(self.source.encoding())("replace"), ""
                yield from self._items(iter(ijson.basic_parse(self, use_float=True, buf_size=_BLOCK)))
        except (ijson.JSONError, UnicodeError, StopIteration, RuntimeError) as error:
            cause = str(error).strip("b'").split("\\n")[0].splitlines()[0][:80] if str(error) else "it ends too soon"
            raise HeedfulError(
                f"{self.source.name} is not whole JSON ({cause}). Export it again; importing again adds only what is missing."
            ) from None

    def _items(self, events: Iterator[tuple[str, Any]]) -> Iterator[Any]:
        first = next(events)
        if first[0] == "start_array":
            yield from self._listed(events)
        elif first[0] == "start_map":
            had_list = False
            while (event := next(events))[0] == "map_key":
                start = next(events)
                if event[1] in _LISTS and start[0] == "start_array":
                    had_list = True
                    yield from self._listed(events)
                else:
                    self.header[event[1]] = self._value(start, events)
            yield from [] if had_list else [self.header]
        next(events, None)  # anything after the end is an error

    def _listed(self, events: Iterator[tuple[str, Any]]) -> Iterator[Any]:
        while (event := next(events))[0] != "end_array":
            self._item_began = self.position
            yield self._value(event, events)

    def _value(self, event: tuple[str, Any], events: Iterator[tuple[str, Any]]) -> Any:
        builder, depth, too_large = ijson.ObjectBuilder(), 0, None
        while True:
            if not too_large and self.position - self._item_began > limits.IMPORT_CHAT_BYTES:
                so_far = held if isinstance(held := getattr(builder, "value", None), dict) else {}
                too_large, builder = TooLarge(str(so_far.get("title") or so_far.get("name") or "")), None
            if builder:
                builder.event(*event)
            depth += event[0].startswith("start") - event[0].startswith("end")
            if depth > limits.IMPORT_NESTING:
                raise HeedfulError(
                    f"{self.source.name} is nested over {limits.IMPORT_NESTING} deep, which no export is. Check the file."
                )
            if not depth:
                return builder.value if builder else too_large
            event = next(events)

    def read(self, size: int) -> bytes:
        """The parser reads through this, and gets clean UTF-8 whatever the file's encoding."""
        while size:
            block = self._file.read(size)
            self.position += len(block)
            if (
                self.position - self._item_began > 8 * limits.IMPORT_CHAT_BYTES
            ):  # one string, which the parser would hold whole
                raise HeedfulError(
                    f"One chat in {self.source.name} is over {8 * limits.IMPORT_CHAT_BYTES // 2**20:,} MB. Remove it, and import again."
                )
            text = self._held + self._decoder.decode(block, final=not block)
            tail = re.search(r"\\[\\\w]*$", text[-200:]) if block else None  # an escape may go on in the next block
            text, self._held = (text[: -len(tail[0])], tail[0]) if tail else (text, "")
            if text or not block:
                return (
                    _ESCAPE.sub(lambda m: "\ufffd" if m[1] else m[0], text)
                    if "\\ud" in text or "\\uD" in text
                    else text
                ).encode()
        return b""
