"""The one check on all that a model proposes: it must say nothing that its source does not."""

import re
from itertools import pairwise

from core.base.secrets import has_secret
from core.base.text import fold
from learners.text.calendar_words import is_date_word
from learners.text.stopwords import COMMON
from learners.text.words import stem

_WORD = re.compile(r"\d+(?:[.,:]\d+)*[^\W\d_]*|[^\W\d_]+(?:['’]t\b)?")
_NEGATION = re.compile(r"not?|never|none|nobody|nothing|neither|nor|without|cannot|\w+n['’]t|dont|cant|wont")
_SPELLED = "one two three four five six seven eight nine ten eleven twelve twenty thirty forty fifty hundred thousand million half"
_WHEN = "today tomorrow yesterday next last before after"
_EXACT = frozenset(f"{_SPELLED} {_WHEN}".split())
_DOUBT = frozenset(["if", "might", "maybe", "perhaps", "could", "would", "unless", "probably"])


def objection(proposal: str, quote: str, source: str) -> str | None:
    """Why the proposal is refused, or None."""
    if not fold(quote) or fold(quote) not in fold(source):
        return "its quote is not in the source"
    if has_secret(proposal):
        return "it holds a secret"
    said, quoted = _WORD.findall(proposal), _WORD.findall(quote)
    if not said:
        return "it is empty"
    if _values(said) != [value for value in _values(quoted) if value in _values(said)]:
        return "a number or date differs from the source"
    if any(
        a in said and b[0].isdigit() and not set(_values([b])) <= set(_values(said)) and _content([a])
        for a, b in pairwise(quoted)
    ):
        return "it drops the number that says which one is meant"
    if _negations(said) != _negations(quoted) or _doubts(quoted) - _doubts(said):
        return "a negation or a doubt differs from the source"
    own = _content(quoted)
    if set(_content(said)) - set(own):
        return "it has a name or a word that the source lacks"
    shared = [word for word in _content(said) if word in own]
    if len(shared) * 2 < len(own) and len(shared) < 4:
        return "it says little of what it quotes"
    # "Tom reports to Ines" has the words of "Ines reports to Tom".
    return None if shared == [word for word in own if word in shared] else "it puts the source's words in another order"


def _values(words: list[str]) -> list[str]:
    found = (
        word.lower()
        for word in words
        if word[0].isdigit() or word.lower() in _EXACT or (is_date_word(word) and word != "may")
    )
    return list(dict.fromkeys(re.sub(r",|(?<=\d)(?:st|nd|rd|th)$", "", word) for word in found))


def _negations(words: list[str]) -> list[str]:
    """What each one negates."""
    return [
        next(iter(_content(words[n + 1 :])), "") for n, word in enumerate(words) if _NEGATION.fullmatch(word.lower())
    ]


def _doubts(words: list[str]) -> set[str]:
    return {word.lower() for word in words} & _DOUBT


def _content(words: list[str]) -> list[str]:
    telling = (word.lower() for word in words if word.lower() not in COMMON and not word[0].isdigit())
    return list(dict.fromkeys(stem(word) for word in telling if not _NEGATION.fullmatch(word)))
