"""A line of text with actions. Each is a button, and a bare letter while the line has focus."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from textual import events
from textual.app import ComposeResult
from textual.containers import HorizontalGroup
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Static

from tui.tasks import current_app
from tui.widgets.chip import Chip

# The keys that reach a line from the composer, by binding id.
SHORTCUTS = {"chat.remember": "ctrl+r", "chat.not-now": "ctrl+n", "chat.undo": "ctrl+g", "chat.accept": "ctrl+s"}


@dataclass(frozen=True)
class Action:
    label: str
    letter: str
    run: Callable[[], Any]
    shortcut: str = ""
    quiet: bool = False  # shown only while the line has focus


class ActionLine(Widget, can_focus=True):
    HELP = "Press the letter beside an action, or click it. Up and Down move between lines, and Esc returns to the composer."

    FOCUS_ON_CLICK = False  # focus shows more buttons, which would move the one under the pointer

    def __init__(self, mark: Content, text: Content, actions: Sequence[Action], *, stacked: bool = False) -> None:
        super().__init__(classes="stacked" if stacked else "")
        self.mark, self.text, self.actions = mark, text, actions
        self.aimed: set[str] = set()

    @property
    def letters(self) -> list[str]:
        return [action.letter for action in self.actions]

    def compose(self) -> ComposeResult:
        yield HorizontalGroup(Static(self.mark, classes="mark"), self.words().add_class("text"), classes="words")
        if self.actions:
            yield HorizontalGroup(*(Chip(action.label, "", action.run) for action in self.actions), classes="chips")

    def words(self) -> Widget:
        return Static(self.text)

    def on_mount(self) -> None:
        self._label_chips()

    async def become(self, mark: Content, text: Content, actions: Sequence[Action]) -> None:
        self.mark, self.text, self.actions = mark, text, actions
        self.can_focus, self.aimed = bool(actions), set()
        await self.recompose()
        self._label_chips()

    def action_for(self, shortcut: str) -> Action | None:
        return next((action for action in self.actions if action.shortcut == shortcut), None)

    def aim(self, shortcuts: set[str]) -> None:
        """Shows which of the composer's keys now point at this line."""
        self.set_class(bool(shortcuts), "target")
        if shortcuts != self.aimed:
            self.aimed = shortcuts
            self._label_chips()

    def watch_has_focus(self, _has_focus: bool) -> None:
        super().watch_has_focus(_has_focus)
        self._label_chips()
        if _has_focus:  # its extra buttons can make it taller
            self.call_after_refresh(self.scroll_visible, animate=False)

    def _label_chips(self) -> None:
        for chip, action in zip(self.query(Chip), self.actions, strict=False):
            shortcut = (
                current_app().key_for(action.shortcut, SHORTCUTS[action.shortcut])
                if action.shortcut in self.aimed
                else ""
            )
            chip.relabel(action.label, action.letter if self.has_focus else shortcut)
            chip.display = self.has_focus or not action.quiet

    def on_click(self, event: events.Click) -> None:
        if not isinstance(event.widget, Chip):
            self.focus()

    def on_key(self, event: events.Key) -> None:
        for action in self.actions:
            if event.key == action.letter or (event.key == "enter" and action is self.actions[0]):
                event.stop()
                action.run()
                return
