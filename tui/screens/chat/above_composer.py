"""The lines that appear just above the composer."""

from collections.abc import Sequence

from textual.widgets import Static

from core.store.chats.model import Unsent
from tui import safe
from tui.commands import Command

_MENU_ROWS = 6


class SlashMenu(Static):
    def show(self, menu: Sequence[Command | str], place: int) -> None:
        """Commands, or the paths that complete an @."""
        first = max(0, place - _MENU_ROWS + 1)
        entries = [
            (each, "") if isinstance(each, str) else (f"/{each.name} {each.argument}", each.title) for each in menu
        ]
        rows = [
            safe.plain(f"{'›' if n == place else ' '} {name}".ljust(27), "bold $primary" if n == place else "")
            + safe.muted(title)
            for n, (name, title) in list(enumerate(entries))[first : first + _MENU_ROWS]
        ]
        self.display = bool(menu)
        self.update(safe.joined("\n", *rows))


class Attached(Static):
    def show(self, held: Unsent) -> None:
        names = [f"pasted text ({len(text):,} characters)" for text in held.long_pastes] + [f.name for f in held.files]
        self.display = bool(names)
        self.update(safe.line(f"Attached: {', '.join(names)}") + safe.muted(" · backspace removes"))
