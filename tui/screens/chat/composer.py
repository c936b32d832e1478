"""Where the user types."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from textual import events
from textual.binding import Binding
from textual.message import Message
from textual.widgets import TextArea

from core.text import printable
from tui.commands import COMMANDS, Command
from tui.floods import Flood

if TYPE_CHECKING:
    from core.learning.suggestions import Suggestion, Suggestions

LONGEST_PASTE = 8_000  # the editor is slow with more, so it becomes an attachment
_PASTED_MATERIAL = 300


class Composer(TextArea):
    HELP = (
        "Chat as usual. Lasting facts are remembered, and a line under the answer says so. "
        "Shift+Tab moves up to that line and to the messages, where F1 shows their keys."
    )
    BINDINGS = [
        Binding("enter", "send", "Send", priority=True, show=False, id="composer.send"),
        Binding("ctrl+j,shift+enter", "new_line", "New line", show=False, id="composer.new-line"),
        Binding("tab", "complete", "Take the suggestion", show=False, id="composer.complete"),
        Binding("up", "step(-1)", "Earlier prompt", show=False, id="composer.earlier"),
        Binding("down", "step(1)", "Later prompt", show=False, id="composer.later"),
        Binding("pageup", "screen.page(-1)", "Scroll the chat up", show=False, id="composer.page-up"),
        Binding("pagedown", "screen.page(1)", "Scroll the chat down", show=False, id="composer.page-down"),
    ]

    @dataclass
    class Submitted(Message):
        text: str

    @dataclass
    class PastedMuch(Message):
        text: str

    class MenuChanged(Message):
        pass

    def __init__(self) -> None:
        super().__init__(placeholder="Say anything, or type / for commands", highlight_cursor_line=False)
        self.cursor_blink = False  # blinking would keep an idle app redrawing
        self.suggestions: Suggestions | None = None
        self.shown: Sequence[Suggestion] = ()  # the last completions on offer, the ghost first
        self.pastes: list[str] = []
        self.prompts: list[str] = []  # earlier ones, latest first
        self.menu: list[Command] = []
        self.menu_place = 0
        self._age, self._unsent = 0, ""

    def put(self, text: str) -> None:
        self.text = printable(text)
        self.move_cursor(self.document.end)

    def reset(self) -> None:
        self.clear()
        self.pastes, self.shown, self._age = [], (), 0

    def action_send(self) -> None:
        if self.menu and self.text != f"/{self.menu[self.menu_place].name}":
            chosen = self.menu[self.menu_place]
            self.put(f"/{chosen.name} ")
            if chosen.argument and not chosen.argument.startswith("["):
                return
        if self.text.strip():
            self.post_message(self.Submitted(self.text.strip("\n").rstrip()))

    def action_new_line(self) -> None:
        self.insert("\n")

    def action_complete(self) -> None:
        if self.menu:
            self.put(f"/{self.menu[self.menu_place].name} ")
        elif self.suggestion:
            self.insert(self.suggestion)
        else:
            self.screen.focus_next()

    def action_step(self, by: int) -> None:
        at_edge = self.navigator.is_first_wrapped_line if by < 0 else self.navigator.is_last_wrapped_line
        if self.menu and not self._age:
            self.menu_place = (self.menu_place + by) % len(self.menu)
            self.post_message(self.MenuChanged())
        elif at_edge(self.cursor_location) and 0 <= self._age - by <= len(self.prompts):
            self._unsent = self._unsent if self._age else self.text
            self._age -= by
            self.put(self.prompts[self._age - 1] if self._age else self._unsent)
        else:
            (self.action_cursor_up if by < 0 else self.action_cursor_down)()

    def on_text_area_changed(self) -> None:
        typed = self.text if self.document.line_count == 1 else ""
        menu = [c for c in COMMANDS if c.name.startswith(typed[1:].lower())] if re.fullmatch(r"/[\w-]*", typed) else []
        if menu != self.menu:
            self.menu, self.menu_place = sorted(menu, key=lambda command: command.name != typed[1:]), 0
            self.post_message(self.MenuChanged())
        self.update_suggestion()

    def on_text_area_selection_changed(self) -> None:
        self.update_suggestion()

    def update_suggestion(self) -> None:
        """Textual leaves ghost text in place when the cursor moves, so it is worked out afresh each time."""
        at_end = self.document.line_count == 1 and self.selection.is_empty and self.cursor_at_end_of_text
        offered = (
            self.suggestions.completions(self.text)
            if at_end and getattr(self, "suggestions", None) and self.suggestions
            else []
        )
        self.suggestion = offered[0].text[len(self.text) :] if offered else ""
        if offered and not set(offered) <= set(self.shown):
            self.shown = offered

    async def _on_paste(self, event: events.Paste) -> None:
        event.prevent_default()
        event.stop()
        text = printable(event.text.replace("\r\n", "\n").replace("\r", "\n"))
        if len(text) > LONGEST_PASTE:
            if isinstance(event, Flood):
                text = self.text + text
                self.clear()
            self.post_message(self.PastedMuch(text))
            return
        if (len(text) > _PASTED_MATERIAL or "\n" in text.strip()) and not isinstance(event, Flood):
            self.pastes.append(text.strip())
        self.move_cursor(self.replace(text, *self.selection).end_location)
