"""The part of a conversation that the tagger sees. Training and reading build it alike."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from learners.reading.pieces import Piece, Splitter

EARLIER_MESSAGES = 4
MESSAGE_PIECES = 160
PARTS = 10  # five roles, each with and without the start of a line
_LAST_ANSWER, _OLDER_ANSWER, _EARLIER_WORDS, _ITEM_HEAD = 88, 28, 40, 12  # in pieces
_SHORT_ANSWER = 44
_LONGEST_READ = 6000
_FENCED = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)
_SENTENCE_END = re.compile(r"[.!?:](?=\s)|[。！？]")
LIST_ITEM = re.compile(r"^[ \t]*(?:#{1,6} |\*\*)?(?:(?P<number>\d{1,2})[.)]|[-*•]|[A-Ea-e][.)]|#{1,6}) ", re.MULTILINE)


class Said(NamedTuple):
    by_user: bool
    text: str


class Token(NamedTuple):
    source: int  # which message of the dialogue; -1 for a separator
    start: int
    end: int


@dataclass
class Window:
    ids: list[int] = field(default_factory=list)
    parts: list[int] = field(default_factory=list)
    places: list[int] = field(default_factory=list)  # each token's position within its own message
    tokens: list[Token] = field(default_factory=list)
    own: range = range(0)  # the tokens of the last message

    def add(self, id: int, part: int, token: Token, *, opens: bool = False) -> None:
        self.ids.append(id)
        self.parts.append(part)
        self.places.append(self.places[-1] + 1 if self.places and not opens else 0)
        self.tokens.append(token)

    @property
    def inputs(self) -> dict[str, list[int]]:
        return {"parts": self.parts, "places": self.places}


def build_window(dialogue: Sequence[Said], splitter: Splitter) -> Window:
    window, last, gap = Window(), len(dialogue) - 1, Token(-1, 0, 0)
    for source, said in enumerate(dialogue):
        is_older = any(later.by_user == said.by_user for later in dialogue[source + 1 : last])
        role = 0 if source == last else 1 + said.by_user + 2 * is_older
        if not said.text.strip() and source != last:
            continue
        window.add(splitter.base.start, 2 * role, gap, opens=True)
        if source == last:
            pieces = splitter.split(said.text)[:MESSAGE_PIECES]
            window.own = range(len(window.ids), len(window.ids) + len(pieces))
        elif said.by_user:
            pieces = _ends(splitter.split(said.text[:_LONGEST_READ]), _EARLIER_WORDS)
        else:
            pieces = _excerpt(said.text, splitter, _OLDER_ANSWER if is_older else _LAST_ANSWER)
        at = 0
        for piece in pieces:
            starts_line = "\n" in said.text[at : piece.start]
            window.add(piece.id, 2 * role + starts_line, Token(source, piece.start, piece.end))
            at = piece.end
        window.add(splitter.base.separator, 2 * role, gap)
    return window


def _ends(pieces: list[Piece], budget: int) -> list[Piece]:
    return pieces if len(pieces) <= budget else pieces[: budget // 2] + pieces[-budget // 2 :]


def _excerpt(answer: str, splitter: Splitter, budget: int) -> list[Piece]:
    """What an answer asks or offers: its last questions, the heads of its list items, and how it opens and closes."""
    answer = _FENCED.sub(lambda code: " " * len(code[0]), answer[: 4 * _LONGEST_READ])
    pieces = [piece for piece in splitter.split(answer) if answer[piece.start : piece.end].strip("*#`_|")]
    if len(pieces) <= min(budget, _SHORT_ANSWER):
        return pieces
    items = {match.start(): match for match in LIST_ITEM.finditer(answer)}
    marks = {at for match in items.values() for at in range(*match.span())}
    ends = {match.end() for match in _SENTENCE_END.finditer(answer) if match.start() not in marks}
    sentences: list[list[Piece]] = [[pieces[0]]]
    for piece in pieces[1:]:
        before = sentences[-1][-1].end
        if before in ends or "\n" in answer[before : piece.start]:
            sentences.append([])
        sentences[-1].append(piece)
    questions = [each for each in reversed(sentences) if re.search("[?？]", answer[each[-1].start : each[-1].end])]
    numbered = any(match["number"] for match in items.values())
    heads = [
        each[:_ITEM_HEAD]
        for each in sentences
        if (item := items.get(answer.rfind("\n", 0, each[0].start) + 1))
        and each[0].start <= item.end() + 2
        and (item["number"] or not numbered)
    ]
    kept: set[Piece] = set()
    # The rest is left out even when there is room: it is seldom taken up, and draws the reader's attention.
    closing = sentences[-1:] if heads else sentences[:-3:-1]
    for each in [*questions[:1], *heads[:5], *questions[1:3], sentences[0], *closing, *heads[5:]]:
        if len(more := kept.union(_ends(each, budget // 2))) <= budget:
            kept = more
    return sorted(kept, key=lambda piece: piece.start)
