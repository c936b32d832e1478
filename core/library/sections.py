"""A stretch of a file's text, and the passages that it is cut into."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime

from core.base.errors import HeedfulError
from core.base.secrets import MASK, cover
from core.store.library import Passage

LENGTH = 520  # characters: about as much as the encoder reads
_SCANNED_AT_ONCE = 20_000
# Where to cut, best first: a paragraph, a sentence, a line, a word.
_BREAKS = [
    re.compile(pattern) for pattern in (r"\n\s*\n", r"(?<![A-Z])[.!?][\"”)]?\s+(?![a-z\d])|[。！？]", r"\n", r"\s")
]


class UnreadableError(HeedfulError):
    """Its words complete "Skipped NAME: "."""


@dataclass(frozen=True)
class Section:
    text: str
    place: str = ""
    unit: str = ""  # with no place: what each of its lines is called
    author: str = ""
    written_at: datetime | None = None


def passages_of(sections: Iterable[Section], length: int = LENGTH) -> Iterator[Passage]:
    """Secrets are covered first, since a cut could part one from the words that give it away."""
    for section in sections:
        text = "".join(cover(section.text[start:end]) for start, end in _cuts(section.text, _SCANNED_AT_ONCE))
        line = 1
        for start, end in _cuts(text, length):
            piece = text[start:end]
            first, last = (
                line + piece[: len(piece) - len(piece.lstrip())].count("\n"),
                line + piece.rstrip().count("\n"),
            )
            line += piece.count("\n")
            place = section.place or (f"{section.unit} {first}" if first == last else f"{section.unit}s {first}–{last}")
            if words := re.sub("•{3,}", MASK, piece).strip():
                yield Passage(words, place, section.author, section.written_at)


def _cuts(text: str, length: int) -> Iterator[tuple[int, int]]:
    start = 0
    while len(text) - start > length * 1.2:
        ends = (
            [match.end() for match in each.finditer(text, start + length // 3, start + length + length // 5)]
            for each in _BREAKS
        )
        end = min(next(filter(None, ends), [start + length]), key=lambda at: abs(start + length - at))
        yield start, end
        start = end
    yield start, len(text)
