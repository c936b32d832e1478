"""The keys of whatever has focus, and the commands."""

from collections.abc import Iterable
from typing import Any

from textual.containers import VerticalScroll
from textual.content import Content
from textual.screen import Screen
from textual.widget import Widget
from textual.widgets import Static

from tui import safe
from tui.commands import COMMANDS
from tui.screens.dialogs import Dialog
from tui.tasks import current_app


class HelpScreen(Dialog[None]):
    def __init__(self, about: Screen[Any], *, with_commands: bool) -> None:
        super().__init__("Help", hint=f"esc close · {current_app().key_for('app.quit', 'ctrl+q')} quit")
        self.add_class("wide")
        nodes = about.focused.ancestors_with_self if about.focused else [about]
        self._about = next((text for node in nodes if (text := getattr(node, "HELP", None))), "")
        self._active = [active.binding for active in about.active_bindings.values() if active.binding.id]
        self._with_commands = with_commands

    def body(self) -> Iterable[Widget]:
        keys: dict[str, list[str]] = {}
        for binding in self._active:
            keys.setdefault(binding.tooltip or binding.description, []).append(self.app.get_key_display(binding))
        parts = [
            safe.plain(self._about),
            _table("Keys", {", ".join(dict.fromkeys(names)): what for what, names in keys.items()}),
        ]
        if self._with_commands:
            parts.append(
                _table("Commands, typed in the composer", {f"/{c.name} {c.argument}": c.title for c in COMMANDS})
            )
        yield VerticalScroll(Static(safe.joined("\n\n", *parts), classes="words"), classes="fill")


def _table(title: str, rows: dict[str, str]) -> Content:
    return safe.joined(
        "\n",
        safe.plain(title, "bold"),
        *(safe.plain(f"{key:<24}", "$primary") + safe.plain(what) for key, what in rows.items()),
    )
