"""The people, clients, projects and things that a memory is about."""

import re
from collections.abc import Callable

from core.base.text import fold
from learners.text.calendar_words import is_date_word
from learners.text.patterns import lazy
from learners.text.stopwords import COMMON

_MOST = 8
_TITLES = ("dr", "mr", "ms", "mrs")
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"  # a name in Latin letters stands among these with no space
_WORD = lazy(rf"[^\W\d_{_UNSPACED}](?:[^\W{_UNSPACED}]|[&-])*")
_PHRASE = r"((?:(?!(?:is|are|was|were|has|have|will|can|must|now|for|of|to|in|on|at|and|with)\b)[^\W\d_][\w-]* ){0,2}?[^\W\d_][\w-]*)"
_SUBJECT = lazy(
    rf"^(?:the|our|my) {_PHRASE}(?= (?:is|are|was|were|has|have|will|can|must|now|for|of|[a-z]{{2,}}(?:s|ed))\b|['’]s|:)",
    re.I,
)
_OBJECT = lazy(rf"\b(?:on|by|until|of|for|needs|blocks|requires) (?:the|our|my) {_PHRASE}(?= is\b| has\b|\W*$)", re.I)


def find(text: str, kind: str, is_name: Callable[[str], bool]) -> tuple[str, ...]:
    text = text[:2000]
    patterns = [_SUBJECT, _OBJECT] if kind == "relationship" else [_SUBJECT]
    things = [match[1] for pattern in patterns if (match := pattern.search(text))]
    return tuple(
        {fold(name): name[0].upper() + name[1:] for name in [*things, *names(text, is_name)] if len(name) > 1}.values()
    )[:_MOST]


def names(text: str, is_name: Callable[[str], bool]) -> list[str]:
    runs: list[list[re.Match[str]]] = []
    for word in (match for match in _WORD.finditer(text) if _is_name(match, is_name)):
        if not runs or text[runs[-1][-1].end() : word.start()] != " ":
            runs.append([])
        runs[-1].append(word)
    return [" ".join(word[0][0].upper() + word[0][1:] for word in name[:4]) for name in runs]


def _is_name(match: re.Match[str], is_name: Callable[[str], bool]) -> bool:
    """A capital shows a name only in the middle of a sentence."""
    word, before = match[0], match.string[: match.start()].rstrip()
    if word.lower() in COMMON or word.lower() in _TITLES or is_date_word(word):
        return False
    opens = not before or before[-1] in ".!?:"
    return (word[0].isupper() and not opens) or word[1:2].isupper() or (len(word) > 2 and is_name(word))
