"""The app: its theme and keys, and the way between its screens."""

import asyncio
import gc
from collections.abc import Awaitable, Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any

from rich.text import Text
from textual import events
from textual.app import App, SystemCommand
from textual.binding import Binding
from textual.notifications import SeverityLevel
from textual.screen import ModalScreen, Screen
from textual.worker import Worker

from core.base import heap
from core.base.logs import report
from core.base.text import printable
from core.home import Home
from core.store.chats.model import Chat
from core.store.database import revision, store_errors
from core.store.faults import explain
from tui import commands
from tui.paste_burst import BurstCatcher
from tui.screens.broken_settings import BrokenSettings
from tui.screens.chat.screen import ChatScreen
from tui.theme import THEMES
from tui.word_catcher import WordCatcher

WATCH_SECONDS = 0.5


class HeedfulApp(App[None]):
    TITLE = "Heedful"
    CSS_PATH = ["app.tcss", "screens/chat/chat.tcss"]
    BINDINGS = [
        Binding("f1", "help", "Help", id="app.help"),
        Binding("ctrl+p", "command_palette", "Commands", id="app.commands", show=False, priority=True),
        Binding("ctrl+q", "quit", "Quit", id="app.quit", show=False, priority=True),
    ]

    def __init__(self, home: Home, chat: Chat) -> None:
        super().__init__()
        self.home = home
        self.chat_screen = ChatScreen(chat)
        self._revision = revision()
        for theme in THEMES:
            self.register_theme(theme)
        chosen = home.settings.get("theme")
        self.theme = chosen if chosen in self.available_themes else THEMES[0].name
        self._styled_for = self.theme
        self.stylesheet.set_variables(self.get_css_variables())
        self.animation_level = "none"
        self._burst_catcher, self._word_catcher = BurstCatcher(self), WordCatcher(self)

    def refresh_css(self, animate: bool = True) -> None:
        """Textual would parse every style a second time for the first theme, before the first paint."""
        if self._styled_for != self.theme:
            self._styled_for = self.theme
            super().refresh_css(animate)

    async def on_event(self, event: events.Event) -> None:
        if self._burst_catcher.holds(event):
            return
        is_input = isinstance(event, events.Key | events.MouseDown) and not event.is_forwarded
        if not (is_input and self._finds_settings_broken()) and not await self._word_catcher.holds(event):
            await super().on_event(event)

    def _finds_settings_broken(self) -> bool:
        """True when it has just put up the notice. Going on with the old values could send what was just forbidden."""
        if isinstance(self.screen, BrokenSettings) or not self.home.settings.problem():
            return False
        self.push_screen(BrokenSettings())
        return True

    def get_default_screen(self) -> Screen[Any]:
        return self.chat_screen

    def on_mount(self) -> None:
        if keymap := self.home.settings.table("keys"):
            self.set_keymap(dict(commands.flatten(keymap)))
        self.theme_changed_signal.subscribe(self, lambda _: self.start(self._save_theme))
        self.set_interval(WATCH_SECONDS, self.watch_store)

    def finish_starting(self) -> None:
        """Does what was put off until after the first paint."""
        heap.settle()
        gc.enable()
        self.stylesheet.read(Path(__file__).with_name("later.tcss"))
        self.stylesheet.parse()
        for screen in self.screen_stack:
            self.stylesheet.update(screen)

    async def _save_theme(self) -> None:
        if self.theme != self.home.settings.get("theme"):
            await self.home.call(self.home.settings.set, "theme", self.theme)

    def watch_store(self) -> None:
        """Shows what changed in memory, whichever process changed it."""
        if self.home.settings.problem():
            self._finds_settings_broken()
            return
        try:
            current = revision()
        except store_errors():
            return  # whatever the user does next will meet the same fault, and explain it
        if current != self._revision:
            self._revision = current
            for screen in self.screen_stack:
                if refresh := getattr(screen, "memory_changed", None):
                    refresh()

    def start(self, work: Callable[[], Awaitable[None]], group: str = "tasks") -> Worker[None]:
        async def run() -> None:
            await self.guarded(work())

        return self.run_worker(run, group=group, description="")

    async def guarded(self, work: Awaitable[None]) -> None:
        try:
            await work
        except Exception as error:
            if self.is_running and not self._exit:
                self.tell(explain(error) or report(self.home.folder, error), "error")
        self.watch_store()

    def tell(self, text: str, severity: SeverityLevel = "information") -> None:
        """One at a time: the latest takes the place of the last. A broken settings file has a notice of its own."""
        self.clear_notifications()
        if text != self.home.settings.problem():
            self.notify(printable(text), severity=severity, markup=False, timeout=4 + len(text) / 20)

    def copy(self, text: str) -> None:
        from tui.clipboard import copy_locally

        self.copy_to_clipboard(text)  # OSC 52, which also works over SSH
        self.run_worker(partial(copy_locally, text), thread=True, description="")
        self.tell("Copied.")

    def key_for(self, binding_id: str, default: str) -> str:
        return self.get_key_display(Binding(self._keymap.get(binding_id, default).split(",")[0], ""))

    def back_to_chat(self) -> None:
        while len(self.screen_stack) > 1:
            self.screen.dismiss()  # so that whatever waits on a dialog goes on

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        for command in commands.available(self.chat_screen):
            if command.action:
                yield SystemCommand(f"{command.title}  /{command.name}", "", partial(self.perform, command))

    def perform(self, command: commands.Command, argument: str = "") -> None:
        self.back_to_chat()
        owner = self.chat_screen.chat_actions
        getattr(owner, command.action)(*([argument] if command.argument and argument else []))

    def action_help(self) -> None:
        from tui.screens.help import HelpScreen

        if not isinstance(self.screen, HelpScreen):
            self.push_screen(HelpScreen(self.screen, with_commands=not isinstance(self.screen, ModalScreen)))

    async def action_quit(self) -> None:
        self.start(self._quit)

    async def catch_up(self) -> None:
        """Returns once the keys that came earlier have been dealt with."""
        for reader in filter(None, [self.focused, self.screen]):
            caught_up = asyncio.Event()
            if reader.call_later(caught_up.set):
                await caught_up.wait()

    async def _quit(self) -> None:
        await self.catch_up()
        try:
            await self.chat_screen.wind_down()
        except Exception as error:  # a store that cannot be written must not trap the user
            self.exit(message=Text(printable(f"The draft was not saved. {explain(error) or ''}")))
        else:
            self.exit()

    def _fatal_error(self) -> None:
        """Textual's own report prints local variables, which hold the user's text."""
        error = self._exception or RuntimeError()
        self._exit_renderables.append(Text(printable(explain(error) or report(self.home.folder, error))))
        self._close_messages_no_wait()
