"""A one-line button that names its key."""

from collections.abc import Callable
from typing import Any

from textual.content import Content
from textual.widgets import Button

from tui import safe


class Chip(Button, can_focus=False):
    """For the mouse. The same action always has a key, so chips stay out of the Tab order."""

    def __init__(self, label: str, key: str, action: Callable[[], Any], id: str | None = None) -> None:
        super().__init__(self.caption(label, key), compact=True, id=id)
        self.run = action
        self.active_effect_duration = 0

    @staticmethod
    def caption(label: str, key: str) -> Content:
        return safe.joined(" ", safe.line(label, limit=60), safe.muted(key))

    def relabel(self, label: str, key: str = "") -> None:
        self.label = self.caption(label, key)
        self.refresh(layout=True)

    def on_button_pressed(self, event: Button.Pressed) -> None:
        event.stop()
        self.run()
