"""Documents and mail, as passages with their author and date."""

import mailbox
import re
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from email import message_from_bytes, policy
from email.message import EmailMessage
from email.utils import parseaddr, parsedate_to_datetime
from html import unescape
from pathlib import Path

from core.base import limits
from core.base.errors import HeedfulError
from core.base.files import decode
from core.base.text import storable
from core.exchange import markdown
from core.exchange.formats import moment

ENDINGS = (".txt", ".md", ".markdown", ".eml", ".mbox")
_PASSAGE = 1200
_REPLIED_TO = re.compile(r"^(?:On .{5,200}wrote:|-{2,} ?(?:Original|Forwarded).*|-- ?)$", re.MULTILINE)


@dataclass(frozen=True)
class Passage:
    text: str
    place: str
    at: datetime
    author: str = ""
    message_id: int | None = None


def files_at(path: Path) -> list[Path]:
    if path.is_dir():
        found = (
            file
            for file in sorted(path.rglob("*"))
            if not any(part.startswith(".") for part in file.relative_to(path).parts)
        )
        return [file for file in found if file.is_file()]
    if not path.is_file():
        raise HeedfulError(f"There is no file or folder {path}. Check the path.")
    return [path]


def passages(path: Path) -> Iterator[Passage]:
    with path.open("rb") as file:
        is_mailbox = path.suffix.lower() in (".mbox", "") and file.read(8).removeprefix(b"\xef\xbb\xbf").startswith(
            b"From "
        )
    status, limit = path.stat(), limits.MAILBOX_BYTES if is_mailbox else limits.IMPORT_TEXT_BYTES
    modified = datetime.fromtimestamp(int(status.st_mtime), UTC)
    if not is_mailbox and path.suffix.lower() not in ENDINGS:
        raise HeedfulError("it is not text, Markdown, mbox or .eml")
    if status.st_size > limit:
        raise HeedfulError(f"it is over {limit // 2**20:,} MB")
    if is_mailbox:
        with closing(mailbox.mbox(path, create=False)) as box:
            for key in box.iterkeys():
                yield from _mail(box.get_bytes(key), path.name, modified)
    elif path.suffix.lower() in (".eml", ".mbox"):
        data = path.read_bytes()
        yield from _mail(
            decode(data).encode() if data[:2] in (b"\xff\xfe", b"\xfe\xff", b"\xef\xbb") else data, path.name, modified
        )
    elif "\x00" in (text := decode(path.read_bytes())):
        raise HeedfulError("it is not text")
    else:
        yield from (Passage(piece, path.name, modified) for piece in _pieces(markdown.parse(text).body))


def _mail(data: bytes, name: str, at: datetime) -> Iterator[Passage]:
    mail = message_from_bytes(data, EmailMessage, policy=policy.default)
    with suppress(ValueError):
        at = moment(parsedate_to_datetime(_header(mail, "date")).isoformat(), at)
    author, body = next(filter(None, parseaddr(_header(mail, "from"))), ""), mail.get_body(("plain", "html"))
    payload = body.get_payload(decode=True) if body else None
    if body and isinstance(payload, bytes):
        try:
            text = payload.decode(body.get_content_charset() or "utf-8").replace("\r\n", "\n")
        except (LookupError, UnicodeError):
            text = decode(payload)
        if body.get_content_subtype() == "html":
            text = re.sub(r"(?is)<(style|script|blockquote)\b.*?(?:</\1>|\Z)", "", text[:500_000])
            text = unescape(re.sub(r"<[^<>]*>", "", re.sub(r"(?i)<(?:br|/p|/div|/li)\b[^<>]*>", "\n\n", text)))
        own = re.sub(r"(?m)^>.*$", "", _REPLIED_TO.split(text)[0])  # quoted words are someone else's
        place = f"{name}, “{_header(mail, 'subject') or 'no subject'}”"
        yield from (Passage(piece, place, at, author) for piece in _pieces(own))


def _header(mail: EmailMessage, name: str) -> str:
    try:
        return storable(str(mail[name] or ""))
    except Exception:  # the library has no common type for a header that it cannot read
        return ""


def _pieces(text: str) -> Iterator[str]:
    """Paragraphs, with lines that were wrapped to fit joined up again."""
    text = re.sub(r"(?m)^#{1,6} .*$", "", re.sub(r"(?s)```.*?```", "", text))
    for paragraph in re.split(r"\n\s*\n", text):
        joined = re.sub(r"(?<=[^\n]{45}[^.!?:\n])\n(?![ \t]*(?:[-*•]|\d+[.)]) )[ \t]*", " ", paragraph).strip()
        start = 0
        while len(joined) - start > _PASSAGE:
            end = max(joined.rfind(mark, start, start + _PASSAGE) for mark in (". ", "\n")) + 1 or start + _PASSAGE
            yield from filter(None, [joined[start:end].strip()])
            start = end
        yield from filter(None, [joined[start:].strip()])
