"""A chat's title, from the most telling few words of its first message."""

import re

from core.base.secrets import mask
from core.base.text import one_line
from learners.text.stopwords import COMMON

_SHORT, _WORDS, _LONGEST = 40, 10, 60
_SAY_NOTHING = COMMON | {
    "hi",
    "hey",
    "hello",
    "ok",
    "okay",
    "help",
    "need",
    "want",
    "like",
    "quick",
    "question",
    "pls",
    "thanks",
    "im",
    "whats",
}
_MARKS = {"-", "*", "•", ">", "#", "##", "###"}  # of a list, a quotation or a heading
_ASKING = ("what", "whats", "which", "who", "when", "where", "why", "how")


def as_given(title: str) -> str:
    return one_line(mask(title[:2000]), _LONGEST)


def title_for(text: str) -> str:
    if len(whole := as_given(text)) <= _SHORT:
        return whole
    clauses = [
        _trimmed(_trimmed(clause.split())[:_WORDS])
        for clause in re.split(r"[,;:.!?](?:\s|$)|[\n，。？！]| [-–—] ", mask(text[:2000])[:400])
    ]
    telling = [sum(word.lower() not in _SAY_NOTHING for word in words) for words in clauses]
    best = " ".join(
        next((words for words, count in zip(clauses, telling, strict=True) if count >= min(3, max(telling))), [])
    )
    return one_line(best[0].upper() + best[1:] if best.split()[0].islower() else best, _LONGEST) if best else whole


def came_from(title: str, text: str) -> bool:
    """Older chats have the start of the message for a title."""
    return title in (title_for(text), as_given(text))


def _trimmed(words: list[str]) -> list[str]:
    places = [n for n, word in enumerate(words) if word.lower() not in _SAY_NOTHING | _MARKS]
    opening = [n for n, word in enumerate(words) if word.lower() in _ASKING]
    if not places:
        return []
    is_owned = places[0] > 0 and words[places[0] - 1].lower() == "my"
    return words[min([places[0] - is_owned, *opening]) : places[-1] + 1]
