"""Reads the starter examples. Their formats are in `starters/README.md`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from learners.pretrained.clauses import Span

STARTERS = Path(__file__).parents[2] / "assets" / "training"
_MARK = re.compile(r"\{([a-z_,]+)\|([^{}]*)\}")


@dataclass(frozen=True)
class Marked:
    text: str
    spans: dict[Span, list[str]]


def lines(folder: str) -> Iterator[str]:
    for path in sorted((STARTERS / folder).glob("*.txt")):
        yield from (line for line in path.read_text(encoding="utf-8").splitlines() if line.strip())


def parse_marks(line: str) -> Marked:
    pieces = _MARK.split(line.replace("\\n", "\n"))
    text, spans = pieces[0], {}
    for labels, inside, after in zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True):
        spans[Span(len(text), len(text) + len(inside))] = labels.split(",")
        text += inside + after
    return Marked(text, spans)


def marked(folder: str) -> list[Marked]:
    return [parse_marks(line) for line in dict.fromkeys(lines(folder))]


def columns(folder: str, count: int) -> list[list[str]]:
    rows = ([cell.strip() for cell in line.split("|", count - 1)] for line in dict.fromkeys(lines(folder)))
    return [row for row in rows if len(row) == count]
