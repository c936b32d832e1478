"""An answer as it streams: rendered on a terminal, and as written in a pipe."""

import re
import shutil
import sys
from typing import Any

from core.base.text import printable
from tui.cli.session import say

_COLOURS = {
    "primary": "ansi_blue",
    "secondary": "ansi_magenta",
    "success": "ansi_green",
    "accent": "ansi_cyan",
    "error": "ansi_red",
    "surface": "ansi_default",
    "text-muted": "ansi_default",
}


class AnswerPrinter:
    """On a terminal, finished blocks are printed for good, and only the last is drawn again."""

    def __init__(self) -> None:
        self._held, self._is_open = "", False
        self._live: Any = None

    def extend(self, text: str) -> None:
        self._is_open = self._is_open or bool(text)
        if not sys.stdout.isatty():
            say(text, end="")
            return
        if self._live is None:
            from rich.live import Live

            self._live = Live(get_renderable=lambda: _rendered(self._held), transient=True, refresh_per_second=8)
            self._live.start()
        self._held += printable(text)
        starts = (match.end() for match in re.finditer(r"\n\n(?=[^\s\d*-])", self._held))
        if end := max((at for at in starts if self._held.count("```", 0, at) % 2 == 0), default=0):
            finished, self._held = self._held[:end], self._held[end:]
            self._live.console.print(_rendered(finished))
            self._live.console.line()

    def flush(self) -> None:
        if self._live:
            finished, self._held = self._held, ""
            self._live.stop()
            self._live.console.print(_rendered(finished))
        elif self._is_open:
            say("")
        self._live, self._is_open = None, False


def _rendered(text: str) -> Any:
    """By the app's own typesetter, which drops no maths, tag or cell, in the terminal's own colours."""
    from rich.segment import Segment, Segments

    from tui.markdown import Typesetter, console_for

    lines = Typesetter(console_for(_COLOURS), shutil.get_terminal_size().columns).lines(text)[:-1]
    return Segments(segment for line in lines for segment in (*line, Segment.line()))
