"""Holds the app while its settings file cannot be read."""

from textual.app import ComposeResult
from textual.screen import ModalScreen
from textual.widgets import Static

from tui import safe
from tui.tasks import current_home


class BrokenSettings(ModalScreen[None]):
    DEFAULT_CSS = """
    BrokenSettings { align: center middle; }
    BrokenSettings Static { width: 72; max-width: 96%; padding: 1 2; border: round $warning; background: $background; }
    """

    def compose(self) -> ComposeResult:
        yield Static()

    def on_mount(self) -> None:
        self._look()
        self.set_interval(0.3, self._look)

    def _look(self) -> None:
        if problem := current_home().settings.problem():
            self.query_one(Static).update(safe.plain(problem) + safe.muted("\n\nHeedful goes on once it is saved."))
        elif self.is_active:
            self.dismiss()
