"""The commands that have one fixed form, and so need no model: the slash commands, "remember that …" and "forget that …"."""

import re

from learners.reading.understanding import Order
from learners.text.sentences import Span

_SLASH = re.compile(r"\s*/(remember|forget|recall)\b(?:\s+that\b)?\s*", re.IGNORECASE)
_REMEMBER = re.compile(r"\s*(?:please )?remember(?: that\b|(?: this)?\s*[:：])\s*", re.IGNORECASE)
_FORGET = re.compile(r"\s*(?:please )?forget that (\w+ [^,;.!?\n]{1,300})", re.IGNORECASE)


def is_slash_command(text: str) -> bool:
    return bool(_SLASH.match(text))


def slash_order(text: str) -> Order | None:
    """As the reader gives them: the span of `remember` is its cue, and that of the others their subject."""
    if not (match := _SLASH.match(text)):
        return None
    verb = match[1].casefold()
    return Order(
        verb, Span(0, match.end()) if verb == "remember" else Span(match.end(), max(match.end(), len(text.rstrip()))), 1
    )


def plain_order(text: str) -> Order | None:
    if match := _FORGET.match(text):
        return Order("forget", Span(*match.span(1)), 1)
    match = _REMEMBER.match(text)
    return Order("remember", Span(0, match.end()), 1) if match else None
