"""A row of tabs, one line high, that scrolls to keep the current one in view."""

from collections.abc import Callable
from typing import Generic, TypeVar

from textual import events
from textual.content import Content
from textual.widget import Widget

from tui import safe

T = TypeVar("T")


class TabStrip(Widget, Generic[T]):
    DEFAULT_CSS = "TabStrip { height: 1; text-wrap: nowrap; text-overflow: ellipsis; }"
    ALLOW_SELECT = False

    def __init__(self, choose: Callable[[T], None], id: str) -> None:
        super().__init__(id=id)
        self._choose = choose
        self._tabs: dict[T, Content] = {}
        self._current: T | None = None

    def show(self, tabs: dict[T, tuple[str, str]], current: T) -> None:
        """Each tab has a name and a count."""
        self._tabs, self._current = {}, current
        for value, (name, count) in tabs.items():
            label = safe.joined(
                " ", safe.line(name, "bold underline $primary" if value == current else "", 24), safe.muted(count)
            )
            self._tabs[value] = label.pad(1, 1)
        self.refresh()

    def step(self, by: int) -> None:
        values = list(self._tabs)
        if self._current in values:
            self._current = values[(values.index(self._current) + by) % len(values)]
            self._choose(self._current)

    def _in_view(self) -> list[T]:
        values = list(self._tabs)
        while (
            self._current in values[1:]
            and sum(self._tabs[v].cell_length for v in values[: values.index(self._current) + 1]) > self.size.width - 2
        ):
            values.pop(0)
        return values

    def render(self) -> Content:
        return Content().join(self._tabs[value] for value in self._in_view())

    def on_click(self, event: events.Click) -> None:
        edge = self.gutter.left
        for value in self._in_view():
            edge += self._tabs[value].cell_length
            if event.x < edge:
                self._choose(value)
                return
