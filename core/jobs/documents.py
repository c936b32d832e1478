"""Documents and mail, as paragraphs to read for facts."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from core.base.errors import RefusedError
from core.capture.candidates import Candidate, candidates_in_text
from core.capture.suggesting import suggest
from core.exchange import markdown
from core.home import Home
from core.library import reading
from core.library.sections import UnreadableError, passages_of
from core.library.walking import Found
from core.store import library
from core.store.chats.model import Message
from core.store.memories import writer
from core.store.memories.model import Evidence

_PASSAGE = 1200
_WORTH_FILING = 0.7  # nobody asked for these
_FIRST_PERSON = re.compile(r"\b(?:I|my|me)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Passage:
    text: str
    place: str
    at: datetime
    author: str = ""
    message_id: int | None = None
    local_only: bool = False


def passages(file: Found) -> Iterator[Passage]:
    if file.problem:
        raise UnreadableError(file.problem)
    modified = datetime.fromtimestamp(int(file.path.stat().st_mtime), UTC)
    is_private = library.is_local_only(file.path)
    for section in reading.sections_at(file.path):
        place = ", ".join(filter(None, [file.path.name, section.place]))
        for paragraph in _paragraphs(markdown.parse(section.text).body):
            for piece in passages_of([replace(section, text=paragraph)], _PASSAGE):
                yield Passage(piece.text, place, section.written_at or modified, section.author, local_only=is_private)


def _paragraphs(text: str) -> Iterator[str]:
    """With lines that were wrapped to fit joined up again."""
    text = re.sub(r"(?m)^#{1,6} .*$", "", re.sub(r"(?s)```.*?```", "", text))
    for paragraph in re.split(r"\n\s*\n", text):
        yield re.sub(r"(?<=[^\n]{45}[^.!?:\n])\n(?![ \t]*(?:[-*•]|\d+[.)]) )[ \t]*", " ", paragraph).strip()


def attributed(candidate: Candidate, author: str) -> Candidate:
    """Someone else's "I" must not turn into the user."""
    return (
        replace(candidate, text=f"{author} wrote: {candidate.text}")
        if _FIRST_PERSON.search(candidate.text)
        else candidate
    )


def read_next_mail(home: Home) -> bool:
    """Files in Review the facts of one passage of the Library's mail. False when none is left."""
    if not home.local.can_read or (passage := library.next_unread()) is None:
        return False
    assert passage.written_at
    message = Message("user", "\n".join(_paragraphs(passage.text)), created_at=passage.written_at)
    found = list(candidates_in_text(home, message, _WORTH_FILING))
    source = f"Mail in the Library, {passage.place}: the words of {passage.author or 'its author'}"
    with home.change():
        for candidate in found if library.mark_read(passage.id) else ():
            evidence = Evidence(candidate.quote, source, passage.written_at)
            with suppress(RefusedError):
                id = suggest(
                    home, attributed(candidate, passage.author or "Someone"), [passage.scope_id], "review", evidence
                )
                if id and passage.local_only:
                    writer.set_local_only(id, True)
    return True
