"""Files attached to a message."""

import base64
from pathlib import Path

from core.base import limits
from core.base.errors import HeedfulError
from core.base.files import decode
from core.base.text import one_line, storable
from core.store.chats.model import Attachment

_IMAGE_MARKS = (b"\x89PNG", b"\xff\xd8\xff", b"GIF87a", b"GIF89a")


def attach(path: Path) -> Attachment:
    path = path.expanduser()
    if not path.is_file():
        raise HeedfulError(f"{path} is not a file. Check the path.")
    if path.stat().st_size > limits.ATTACHMENT_BYTES:
        raise HeedfulError(
            f"{path.name} is over the {limits.ATTACHMENT_BYTES // 2**20} MB that an attachment may be. Attach a part of it."
        )
    return from_bytes(path.name, path.read_bytes())


def from_bytes(name: str, data: bytes) -> Attachment:
    name = one_line(name)
    if data.startswith(_IMAGE_MARKS) or (data[:4] == b"RIFF" and data[8:12] == b"WEBP"):
        return Attachment(name, base64.b64encode(data).decode(), is_image=True)
    text = decode(data)
    if "\x00" in text[:8000] or data.startswith((b"%PDF", b"PK\x03\x04")):
        raise HeedfulError(f"{name} is neither text nor an image (PNG, JPEG, GIF or WebP). Save it as text first.")
    if len(text) > limits.MESSAGE_CHARACTERS:
        raise HeedfulError(
            f"{name} has {len(text):,} characters, and a text file may have {limits.MESSAGE_CHARACTERS:,}. Attach a part of it."
        )
    return Attachment(name, storable(text))
