"""One line to type in."""

from typing import Any

from textual import events
from textual.widgets import Input

from tui.widgets.text_box import act_in_order, pasted

_LONGEST_FIELD = 4_000


class Field(Input):
    def __init__(self, value: str = "", placeholder: str = "", **how: Any) -> None:
        super().__init__(value, placeholder, classes="field", **how)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """One line has nothing to scroll to, so ↑ and ↓ belong to the list beside it."""
        return action not in ("scroll_up", "scroll_down", "page_up", "page_down")

    async def _on_key(self, event: events.Key) -> None:
        await act_in_order(self, event)

    def _on_paste(self, event: events.Paste) -> None:
        self.replace(" ".join(pasted(event).splitlines())[:_LONGEST_FIELD], *self.selection)
