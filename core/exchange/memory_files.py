"""One memory as a file in a mirror, and the folder that holds such files."""

import hashlib
import os
import platform
import re
from pathlib import Path

from core.base import limits
from core.base.text import fingerprint
from core.exchange import markdown
from core.store.memories import cards
from core.store.memories.model import Card

_LARGEST = limits.MEMORY_CHARACTERS * 8
# As Dropbox, Nextcloud and Syncthing name the loser of a clash.
_CONFLICT_COPY = re.compile(r"conflicted copy|sync-conflict|[(_-]conflict", re.IGNORECASE)


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def version(text: str, local_only: bool) -> str:
    """Of what a file and its memory must agree on."""
    return digest(text.encode() + b"\0local only" * local_only)


def writer_id(home: Path) -> str:
    """Tells this home's files from another's in a synced folder, whatever is restored into either."""
    return fingerprint(f"{platform.node()} {home}")[:8]


def content(card: Card, home: Path) -> str:
    fields = {
        "heedful": card.id,
        "uid": cards.uid(card.id),
        "written_by": writer_id(home),
        "date": card.created_at.astimezone().date(),
    }
    return markdown.render(card.text, fields | ({"local_only": "true"} if card.local_only else {}))


def reworded(text: str, card: Card) -> str:
    """Keeps the front matter that the user gave it."""
    return markdown.with_field(markdown.with_body(text, card.text), "local_only", "true" if card.local_only else None)


def is_local_only(document: markdown.Document) -> bool:
    return document.fields.get("local_only", "false").lower() not in ("false", "no", "off")


def is_foreign(document: markdown.Document, home: Path) -> bool:
    return document.fields.get("written_by") not in (None, writer_id(home))


def is_conflict_copy(name: str) -> bool:
    return bool(_CONFLICT_COPY.search(name))


def memory_of(document: markdown.Document) -> int | None:
    """The memory here that Heedful wrote it for. Zero if it wrote it for one that is not here, and None if it did not."""
    if uid := document.fields.get("uid") if "heedful" in document.fields else None:
        return cards.with_uid(uid) or 0
    number = document.fields.get("heedful", "")  # the first release's files have only this
    return next(iter(cards.existing([int(number[:18])])), 0) if number.isdecimal() else None


class Folder(dict[str, bytes]):
    """Its Markdown files, each read when it is first wanted."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.names = {
            entry.name
            for entry in os.scandir(path)
            if entry.name.lower().endswith(".md")
            and entry.name[0] not in ".#~"
            and entry.name.isprintable()
            and entry.name.lower() != markdown.INDEX.lower()
            and entry.is_file(follow_symlinks=False)
        }

    def __missing__(self, name: str) -> bytes:
        try:
            with (self.path / name).open("rb") as file:
                self[name] = file.read(_LARGEST)
        except FileNotFoundError:
            self[name] = b""
        return self[name]
