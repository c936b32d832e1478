"""Asks whether a tool may be called."""

from collections.abc import Iterable
from functools import partial

from textual import events
from textual.binding import Binding
from textual.widget import Widget

from core.chat.events import Approval
from tui.screens.dialogs import Dialog
from tui.tasks import current_app
from tui.widgets.chip import Chip
from tui.widgets.text_box import pasted

# No bare letters: it appears unasked, perhaps while the user is typing the next message.
_ANSWERS = {"ONCE": ("Once", "ctrl+s"), "ALWAYS": ("Always for this tool", "ctrl+y"), "NO": ("No", "ctrl+n")}


class ToolApproval(Dialog[Approval]):
    closes_for_words = False
    BINDINGS = [
        Binding(key, f"answer('{name}')", label, id=f"tool.{name.lower()}") for name, (label, key) in _ANSWERS.items()
    ]

    def body(self) -> Iterable[Widget]:
        key_for = current_app().key_for
        chips = (
            Chip(label, key_for(f"tool.{name.lower()}", key), partial(self.action_answer, name))
            for name, (label, key) in _ANSWERS.items()
        )
        yield self.chips(*chips, cancel="Stop")

    def action_answer(self, name: str) -> None:
        self.finish(Approval[name])

    def action_cancel(self) -> None:
        current_app().start(current_app().chat_screen.runner.stop)

    def on_key(self, event: events.Key) -> None:
        composer = current_app().chat_screen.composer
        if event.is_printable and event.character:
            composer.insert(event.character)
        elif event.key == "backspace" and composer.text:
            composer.action_delete_left()

    def on_paste(self, event: events.Paste) -> None:
        current_app().chat_screen.composer.take_paste(pasted(event), event)
