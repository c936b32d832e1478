"""Mail, as each author's own words."""

import mailbox
import re
from collections.abc import Iterator
from contextlib import closing, suppress
from datetime import datetime
from email import message_from_bytes, policy
from email.message import EmailMessage
from email.utils import parseaddr, parsedate_to_datetime
from pathlib import Path

from core.base.files import decode
from core.base.secrets import mask
from core.base.text import one_line, storable
from core.library.html import text_of
from core.library.sections import Section

# All that follows one of these is someone else's, or a signature. Outlook quotes with a block of headers, in any language.
_FROM = "From|Von|De|Da|Van|Från|Fra|Od|Lähettäjä|Kimden|От|Від|发件人|寄件者|差出人|보낸 사람"
_A_JOURNEY = r"From:[^@\n]*\n+To:[^@\n]*$(?!(?:\n+.*){0,2}\n+Subject:)"
_THE_END = re.compile(
    rf"^(?:-{{2,}} ?(?:Original|Forwarded).*|-- ?|_{{10,}}"
    rf"|(?!{_A_JOURNEY})\*?(?:{_FROM})[ \xa0]?[:：].*(?:\n\n?\*?[\w \xa0]{{1,14}}[:：].*){{2,}})$",
    re.MULTILINE,
)
_INTRODUCES_A_QUOTE = r"(?:On [^\n]{5,200}\n?[^\n]{0,100}wrote|[^\n>]{0,150}(?:\d{4}|@)[^\n]{0,150}) ?:[ \t]*"


def is_mailbox(head: bytes) -> bool:
    return bool(re.match(rb"(?:\xef\xbb\xbf)?From \S.*\n[\w-]+:", head))


def in_mailbox(path: Path, modified: datetime) -> Iterator[Section]:
    with closing(mailbox.mbox(path, create=False)) as box:
        for key in box.iterkeys():
            yield from in_message(box.get_bytes(key), modified)
        if not len(box):  # a byte order mark hides its first line
            yield from in_message(path.read_bytes(), modified)


def in_message(data: bytes, at: datetime) -> Iterator[Section]:
    if data[:2] in (b"\xff\xfe", b"\xfe\xff", b"\xef\xbb"):
        data = decode(data).encode()
    mail = message_from_bytes(data, EmailMessage, policy=policy.default)
    with suppress(ValueError, OverflowError, OSError):
        sent = parsedate_to_datetime(_header(mail, "date")).astimezone()
        at = sent if sent.year > 1970 else at
    author, body = next(filter(None, parseaddr(_header(mail, "from"))), ""), mail.get_body(("plain", "html"))
    payload = body.get_payload(decode=True) if body else None
    if body and isinstance(payload, bytes):
        try:
            text = payload.decode(body.get_content_charset() or "utf-8")
        except (LookupError, UnicodeError):
            text = decode(payload)
        text = re.sub(r"\r+\n?", "\n", text)
        text = text_of(text[:500_000], ["blockquote"]) if body.get_content_subtype() == "html" else text
        subject = one_line(mask(_header(mail, "subject")), 120) or "no subject"
        yield Section(own_words(storable(text)), f"“{subject}”", author=author, written_at=at)


def own_words(text: str) -> str:
    """A reply may stand above its quote, below it or between its lines."""
    text = re.sub(rf"(?m)^{_INTRODUCES_A_QUOTE}\n+(?=>)", "", text)
    text = re.split(r"(?m)^On .{5,200}wrote:$", re.sub(r"(?m)^>.*$", "", text))[0]
    return _THE_END.split(text)[0].strip()


def _header(mail: EmailMessage, name: str) -> str:
    try:
        return storable(str(mail[name] or ""))
    except Exception:  # the library has no common type for a header that it cannot read
        return ""
