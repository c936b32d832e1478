"""A small plot of shares between 0 and 1, on a fixed scale."""

from collections.abc import Sequence

from textual.content import Content
from textual.widget import Widget

from tui import safe

_BLOCKS = " ▁▂▃▄▅▆▇█"
_AXIS = 6


class Plot(Widget):
    """Textual's Sparkline stretches to its own data, which would make 90% and 91% look far apart."""

    DEFAULT_CSS = "Plot { height: 22%; min-height: 4; max-height: 9; }"
    values: Sequence[float] = ()

    def show(self, values: Sequence[float]) -> None:
        self.values, self.display = values, bool(values)
        self.refresh()

    def render(self) -> Content:
        height, width = self.size.height, max(1, min(self.size.width - _AXIS, len(self.values) * 3))
        columns = [
            self.values[(column + 1) * len(self.values) // width - ((column + 1) * len(self.values) % width == 0)]
            for column in range(width if self.values else 0)
        ]
        lines = []
        for level in reversed(range(height)):
            label = "100%" if level == height - 1 else "0%" if level == 0 else ""
            bars = "".join(_BLOCKS[max(0, min(8, round((value * height - level) * 8)))] for value in columns)
            lines.append(safe.muted(f"{label:>4} │") + safe.plain(bars, "$primary 70%"))
        return safe.joined("\n", *lines)
