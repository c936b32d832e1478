"""Where the user types."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from textual import events
from textual.binding import Binding
from textual.message import Message

from core.base.text import printable
from core.store.chats.model import Attachment, Unsent
from tui import commands, paths
from tui.commands import Command
from tui.paste_burst import PasteBurst
from tui.widgets.text_box import LONGEST_PASTE, TextBox

if TYPE_CHECKING:
    from core.learning.suggestions import Suggestion, Suggestions

_PASTED_MATERIAL = 300
_MENTION = re.compile(r'(?<!\S)@(?:"([^"]*)|([^\s"]*))$')


class Composer(TextBox):
    HELP = (
        "Chat as usual. Lasting facts are remembered, and a line under the answer says so. "
        "Shift+Tab moves up to that line and to the messages, where F1 shows their keys."
    )
    BINDINGS = [
        Binding("enter", "send", "Send", show=False, id="composer.send"),
        Binding("ctrl+j,shift+enter", "new_line", "New line", show=False, id="composer.new-line"),
        Binding("tab", "complete", "Take the suggestion", show=False, id="composer.complete"),
        Binding("up", "step(-1)", "Earlier prompt", show=False, id="composer.earlier"),
        Binding("down", "step(1)", "Later prompt", show=False, id="composer.later"),
        Binding("pageup", "screen.page(-1)", "Scroll the chat up", show=False, id="composer.page-up"),
        Binding("pagedown", "screen.page(1)", "Scroll the chat down", show=False, id="composer.page-down"),
    ]

    @dataclass
    class Submitted(Message):
        unsent: Unsent
        shown: Sequence["Suggestion"]

    @dataclass
    class Dropped(Message):
        paths: list[Path]

    class HeldChanged(Message):
        pass

    class MenuChanged(Message):
        pass

    def __init__(self) -> None:
        super().__init__(
            placeholder="Say anything · / commands · @ a file · ! a shell command", highlight_cursor_line=False
        )
        self.cursor_blink = False  # blinking would keep an idle app redrawing
        self.suggestions: Suggestions | None = None
        self.shown: Sequence[Suggestion] = ()  # the last completions on offer, the ghost first
        self.held = Unsent()  # all but the text
        self.prompts: list[Unsent] = []  # earlier ones, latest first
        self.menu: list[Command] = []
        self.paths: list[str] = []  # that complete the @ before the cursor
        self.menu_place = 0
        self._age, self._own = 0, ""

    @property
    def unsent(self) -> Unsent:
        return replace(self.held, text=self.text)

    @property
    def draft(self) -> Unsent:
        """Looking through earlier prompts does not give up what was being written."""
        is_browsing = 0 < self._age <= len(self.prompts) and self.text == self.prompts[self._age - 1].text
        return replace(self.held, text=self._own) if is_browsing else self.unsent

    def put(self, text: str) -> None:
        if len(text) > 4 * LONGEST_PASTE:
            self._hold(long_pastes=(text, *self.held.long_pastes))
            text = ""
        self.text = printable(text)
        self.move_cursor(self.document.end)

    def put_back(self, unsent: Unsent) -> None:
        """Before anything that has been typed since."""
        if unsent != Unsent():
            both = unsent.then(self.unsent)
            self._hold(**vars(both) | {"text": ""})
            self.put(both.text)

    def take(self) -> Unsent:
        unsent = self.unsent
        self.clear()
        self._hold(**vars(Unsent()))
        self.shown, self._age = (), 0
        return unsent

    def attach(self, file: Attachment) -> None:
        self._hold(files=(*self.held.files, file))

    def _hold(self, **changes: Any) -> None:
        if (held := replace(self.held, **changes)) != self.held:
            self.held = held
            self.post_message(self.HeldChanged())

    def action_send(self) -> None:
        self._update_menu()
        if self.menu and self.text != f"/{self.menu[self.menu_place].name}":
            chosen = self.menu[self.menu_place]
            self.put(f"/{chosen.name} ")
            if chosen.argument and not chosen.argument.startswith("["):
                return
        if self.unsent.whole.strip():
            shown, unsent = self.shown, self.take()
            self.post_message(self.Submitted(replace(unsent, text=unsent.text.strip("\n").rstrip()), shown))

    def action_delete_left(self) -> None:
        if self.text:
            super().action_delete_left()
        elif self.held.files:
            self._hold(files=self.held.files[:-1])
        else:
            self._hold(long_pastes=self.held.long_pastes[:-1])

    def action_complete(self) -> None:
        self._update_menu()
        if self.menu:
            self.put(f"/{self.menu[self.menu_place].name} ")
        elif self.paths and (mention := self._mention()):
            path, (line, column) = self.paths[self.menu_place], self.cursor_location
            is_folder, quote = path.endswith("/"), '"' if " " in path else ""
            self.replace(f"@{quote}{path}{'' if is_folder else f'{quote} '}", (line, mention.start()), (line, column))
        elif self.suggestion:
            self.insert(self.suggestion)

    def _mention(self) -> re.Match[str] | None:
        line, column = self.cursor_location
        return _MENTION.search(self.document[line], max(0, column - 300), column)

    def action_step(self, by: int) -> None:
        at_edge = self.navigator.is_first_wrapped_line if by < 0 else self.navigator.is_last_wrapped_line
        if (self.menu or self.paths) and not self._age:
            self.menu_place = (self.menu_place + by) % len(self.menu or self.paths)
            self.post_message(self.MenuChanged())
        elif at_edge(self.cursor_location) and 0 <= self._age - by <= len(self.prompts):
            self._own = self._own if self._age else self.text
            self._age -= by
            shown = self.prompts[self._age - 1] if self._age else Unsent(self._own)
            self._hold(pastes=(*self.held.pastes, *shown.pastes))
            self.put(shown.text)
        else:
            (self.action_cursor_up if by < 0 else self.action_cursor_down)()

    def on_text_area_changed(self) -> None:
        self._update_menu()
        self.update_suggestion()

    def _update_menu(self) -> None:
        typed = self.text if self.document.line_count == 1 else ""
        menu = commands.matching(typed[1:].lower()) if re.fullmatch(r"/[\w-]*", typed) else []
        found = paths.completions(mention[1] or mention[2] or "", 50) if (mention := self._mention()) else []
        if (menu, found) != (self.menu, self.paths):
            self.menu, self.paths, self.menu_place = menu, found, 0
            self.post_message(self.MenuChanged())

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

    def take_paste(self, text: str, event: events.Paste) -> None:
        is_flood = isinstance(event, PasteBurst)
        if not self.text.startswith(("/", "!")) and not self.text.endswith("@") and (files := paths.dropped(text)):
            self.post_message(self.Dropped(files))
            return
        if len(text) > LONGEST_PASTE:
            self._hold(long_pastes=(*self.held.long_pastes, self.text * is_flood + text))
            if is_flood:
                self.clear()
            return
        if (len(text) > _PASTED_MATERIAL or "\n" in text.strip()) and not is_flood:
            self._hold(pastes=(*self.held.pastes, text.strip()))
        super().take_paste(text, event)
