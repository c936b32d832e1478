"""Regular expressions that are compiled when first used. The large ones would slow every command's start."""

import re
from collections.abc import Iterator
from functools import cache, cached_property
from typing import Any, cast

_LONG = 3000


class _Lazy:
    def __init__(self, pattern: str, flags: int) -> None:
        self._source = pattern, flags

    @cached_property
    def _compiled(self) -> re.Pattern[str]:
        return re.compile(*self._source)

    def __getattr__(self, name: str) -> Any:
        self.__dict__[name] = member = getattr(self._compiled, name)
        return member


def lazy(pattern: str, flags: int = 0) -> re.Pattern[str]:
    return cast("re.Pattern[str]", _Lazy(pattern, flags))


def scan(pattern: re.Pattern[str], text: str) -> Iterator[re.Match[str]]:
    """`finditer` for a long list of words that ignores case. In a long text, RE2 finds the places worth trying, twenty
    times as fast."""
    if len(text) < _LONG:
        yield from pattern.finditer(text)
        return
    end = 0
    for place in _sieve(pattern.pattern).finditer(text.encode(errors="replace").decode()):
        if place.start() >= end and (match := pattern.match(text, place.start())):
            end = match.end()
            yield match


@cache
def _sieve(pattern: str) -> Any:
    """RE2 has no look-arounds. Without them a pattern matches in more places, and never in fewer."""
    import re2

    return re2.compile("(?i)" + re.sub(r"\(\?<?[=!][^()]*\)", "", pattern))
