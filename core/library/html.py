"""The words of a web page or an HTML mail, a block a line."""

from collections.abc import Collection
from html.parser import HTMLParser

_UNSEEN = ("script", "style", "template", "svg", "noscript")
_BLOCKS = {
    "p",
    "div",
    "br",
    "li",
    "tr",
    "hr",
    "pre",
    "section",
    "blockquote",
    "title",
    "dt",
    "dd",
    *(f"h{n}" for n in range(1, 7)),
}


class _Words(HTMLParser):
    def __init__(self, without: Collection[str]) -> None:
        super().__init__()
        self.parts: list[str] = []
        self._without, self._depth = without, 0

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self._depth += tag in self._without
        self.parts.append("\0" if tag in _BLOCKS else " " if tag in ("td", "th") else "")

    def handle_endtag(self, tag: str) -> None:
        self._depth = max(0, self._depth - (tag in self._without))
        self.parts.append("\0" if tag in _BLOCKS else "")

    def handle_data(self, data: str) -> None:
        self.parts.append("" if self._depth else data)


def text_of(page: str, without: Collection[str] = ()) -> str:
    parser = _Words((*_UNSEEN, *without))
    parser.feed(page)
    parser.close()
    return "\n".join(line for block in "".join(parser.parts).split("\0") if (line := " ".join(block.split())))
