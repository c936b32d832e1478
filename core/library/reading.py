"""The text of a file, whatever its format. A file that has none raises `UnreadableError`, which says why."""

import io
import threading
import zipfile
from collections.abc import Iterator
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from core.base import limits
from core.base.files import decode
from core.base.text import storable
from core.library import mail
from core.library.html import text_of
from core.library.sections import Section, UnreadableError

_PDFIUM = threading.Lock()  # it is not thread-safe


def sections_at(path: Path) -> Iterator[Section]:
    status = path.stat()
    with path.open("rb") as file:
        is_mailbox = path.suffix.lower() in (".mbox", "") and mail.is_mailbox(file.read(2000))
    limit = limits.MAILBOX_BYTES if is_mailbox else limits.LIBRARY_FILE_BYTES
    if status.st_size > limit:
        raise UnreadableError(f"it is over {limit // 2**20:,} MB")
    modified = datetime.fromtimestamp(int(status.st_mtime), UTC)
    if is_mailbox:
        yield from mail.in_mailbox(path, modified)
    elif path.suffix.lower() in (".eml", ".mbox") or _is_in_a_maildir(path):
        yield from mail.in_message(path.read_bytes(), modified)
    else:
        yield from sections_of(path.name, path.read_bytes())


def _is_in_a_maildir(path: Path) -> bool:
    return (
        path.parent.name in ("cur", "new")
        and (path.parent.parent / "cur").is_dir()
        and (path.parent.parent / "new").is_dir()
    )


def sections_of(name: str, data: bytes) -> list[Section]:
    ending = Path(name).suffix.lower()
    if data.startswith(b"%PDF") or ending == ".pdf":
        found = _pdf(data)
    elif ending == ".docx":
        found = _word(data)
    elif ending in (".html", ".htm", ".xhtml"):
        found = [Section(text_of(_text(data)), unit="paragraph")]
    else:
        found = [Section(_text(data), unit="line")]
    if sum(len(section.text) for section in found) > limits.LIBRARY_FILE_CHARACTERS:
        raise UnreadableError(f"it has over {limits.LIBRARY_FILE_CHARACTERS:,} characters")
    return found


def _text(data: bytes) -> str:
    text = decode(data)
    if "\x00" in text[:8000] or data.startswith(b"PK\x03\x04"):
        raise UnreadableError("it is not text, PDF or Word")
    return storable(text)


def _pdf(data: bytes) -> list[Section]:
    import pypdfium2

    try:
        with _PDFIUM, closing(pypdfium2.PdfDocument(data)) as document:
            pages = [page.get_textpage().get_text_range() for page in document]
    except pypdfium2.PdfiumError as error:
        raise UnreadableError("it is encrypted" if "password" in str(error).lower() else "it is a broken PDF") from None
    if not any(map(str.strip, pages)):
        raise UnreadableError("it has no text, so it may be scanned")
    # PDFium marks a hyphen at the end of a line with U+FFFE.
    return [Section(storable(text.replace("\ufffe", "")), f"page {number}") for number, text in enumerate(pages, 1)]


def _word(data: bytes) -> list[Section]:
    import docx
    from docx.table import Table

    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise UnreadableError("it is encrypted, or in Word's old format")
    try:
        if sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist()) > 4 * limits.LIBRARY_FILE_BYTES:
            raise UnreadableError(f"it unpacks to over {4 * limits.LIBRARY_FILE_BYTES // 2**20} MB")
        lines = [
            line
            for part in docx.Document(io.BytesIO(data)).iter_inner_content()
            for line in (
                [" | ".join(cell.text for cell in row.cells) for row in part.rows]
                if isinstance(part, Table)
                else [part.text]
            )
        ]
    except (zipfile.BadZipFile, KeyError, ValueError, SyntaxError):
        raise UnreadableError("it is a broken Word file") from None
    return [Section(storable("\n".join(line.replace("\n", " ") for line in lines if line.strip())), unit="paragraph")]
