"""Which of an answer's options the user took: counted by position, or matched by description."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from learners.encoders.encoder import Encoder
from learners.reading.tagging import Detail, Link, Place
from learners.reading.window import LIST_ITEM, Said
from learners.text.sentences import Span
from learners.text.stopwords import COMMON
from learners.text.words import tokens

_ITEM_HEAD = re.compile(r"\W*(.{1,80}?)(?:\*\*|\s[-–—(]|[:：，。]|[,.](?!\S)|$)", re.MULTILINE)
_TAGGER_WORTH, _WORD_WORTH = 0.12, 0.3  # beside the likeness of two vectors
_CLEAR_LEAD = 0.1


class Option(NamedTuple):
    name: Place
    about: str  # all that the answer says of it


def offered(details: Sequence[Detail], dialogue: Sequence[Said]) -> list[Option]:
    """In the latest answer that offers any. A list is counted by its lines, which may lie outside the window."""
    for source in reversed([n for n, said in enumerate(dialogue) if not said.by_user]):
        answer = dialogue[source].text
        tagged = [d.place for d in details if d.label == "option" and d.place.source == source]
        items = list(LIST_ITEM.finditer(answer))
        items = [item for item in items if item["number"]] or [item for item in items if not item[0][0].isspace()]
        # An answer may hold several lists. The options are in the last one that has any.
        starts = [n for n, item in enumerate(items) if item["number"] == "1"] or [0]
        lists = [
            [_head(source, answer, item.end(), tagged) for item in items[a:b]]
            for a, b in zip(starts, [*starts[1:], None], strict=True)
        ]
        holding = (
            each for each in reversed(lists) if any(head.span.overlap(place.span) for head in each for place in tagged)
        )
        names = next(holding, tagged if len(tagged) > 1 else lists[-1])
        if len(names) > 1:
            ends = [*(name.span.start for name in names[1:]), answer.find("\n", names[-1].span.end) % (len(answer) + 1)]
            return [Option(name, answer[name.span.start : end]) for name, end in zip(names, ends, strict=True)]
    return []


def marker_in(words: str, answer: str) -> str:
    """The position that "B" or "option 2" stands for, if the answer marks its options so."""
    found = re.findall(r"(?<![\w'’.,:$€£])(?:[1-5]|[A-Eb-e])(?![\w'’%]|[.,:]\d)", words)
    if len(found) != 1 or not re.search(rf"(?:^|\s|\*){found[0]}[.):]|option {found[0]}\b", answer, re.IGNORECASE):
        return ""
    return found[0] if found[0].isdigit() else str("abcde".index(found[0].lower()) + 1)


def at(position: str, options: Sequence[Option]) -> Place | None:
    number = len(options) if position == "last" else int(position)
    return options[number - 1].name if 0 < number <= len(options) else None


def described(words: str, ref: Link, options: Sequence[Option], encoder: Encoder) -> Link:
    """The tagger sees only the head of each option, so the whole of each is compared with the user's words too."""
    if not options or options[0].name.source != ref.place.source:
        return ref
    pointed = [ref.place.span.overlap(Span(o.name.span.start, o.name.span.start + len(o.about))) > 0 for o in options]
    telling = {word[:4] for word in tokens(words) if word.isalpha() and word not in COMMON} - {"one", "ones", "opti"}
    if not telling:
        return Link(options[pointed.index(True)].name, ref.needed, ref.chance) if pointed.count(True) == 1 else ref
    scores = [
        float(encoder.vector(words) @ encoder.vector(option.about))
        + _WORD_WORTH * len(telling & {word[:4] for word in tokens(option.about)}) / len(telling)
        + _TAGGER_WORTH * ref.chance * is_pointed
        for option, is_pointed in zip(options, pointed, strict=True)
    ]
    second, best = sorted(scores)[-2:]
    return Link(options[scores.index(best)].name, ref.needed, float(best - second >= _CLEAR_LEAD))


def _head(source: int, answer: str, start: int, tagged: Sequence[Place]) -> Place:
    line = Span(start, answer.find("\n", start) % (len(answer) + 1))
    head = _ITEM_HEAD.match(answer, line.start, line.end)
    span = Span(*head.span(1)) if head else Span(line.start, min(line.end, line.start + 80))
    found = next((place for place in tagged if place.span.overlap(line)), None)
    is_bold = answer.startswith(("**", ":**"), span.end)
    return found if found and not is_bold else Place(source, span, span.of(answer))
