"""A one-line button that names its key."""

from collections.abc import Callable
from typing import Any

from textual.content import Content
from textual.widget import Widget

from tui import safe


class Chip(Widget):
    """For the mouse. The same action always has a key, so chips stay out of the Tab order."""

    ALLOW_SELECT = False

    def __init__(self, label: str, key: str, action: Callable[[], Any], id: str | None = None) -> None:
        super().__init__(id=id)
        self.shrink = False
        self._caption, self._run = (label, key), action

    def relabel(self, label: str, key: str = "") -> None:
        if self._caption != (label, key):
            self._caption = label, key
            self.refresh(layout=True)

    def render(self) -> Content:
        label, key = self._caption
        return safe.joined(" ", safe.line(label, limit=60), safe.muted(key))

    def on_click(self) -> None:
        self._run()
