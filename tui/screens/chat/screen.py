"""The chat screen: what it is made of, and which chat it shows."""

import asyncio
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from importlib import import_module
from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.binding import Binding
from textual.screen import Screen
from textual.timer import Timer
from textual.widgets import Static
from textual.worker import Worker

from core.base import activity
from core.base.errors import NotFoundError
from core.home import Home
from core.store import worlds
from core.store.chats.model import Chat, Unsent
from tui import commands, safe
from tui.screens.chat.above_composer import Attached, SlashMenu
from tui.screens.chat.composer import Composer
from tui.screens.chat.setup_line import SetupLine
from tui.screens.chat.status_bar import StatusBar
from tui.screens.chat.transcript import Transcript
from tui.screens.chat.welcome import Welcome
from tui.screens.chat.world_offer import WorldOffer
from tui.tasks import current_app, current_home, task
from tui.widgets.action_line import SHORTCUTS, ActionLine
from tui.widgets.key_bar import KeyBar

if TYPE_CHECKING:
    from core.learning.suggestions import Suggestion
    from core.store.chats.conversation import Conversation
    from tui.screens.chat.chat_actions import ChatActions
    from tui.screens.chat.note_actions import NoteActions
    from tui.screens.chat.runner import Runner
    from tui.screens.chat.sending import Sender
    from tui.screens.chat.sidebar import Sidebar

_SHORTCUT_NAMES = {
    "chat.remember": "Remember",
    "chat.not-now": "Not now",
    "chat.undo": "Undo",
    "chat.accept": "Take up the offer",
}
_DRAFT_SECONDS = 0.7
_SIDEBAR_FROM = 110  # columns


class ChatScreen(Screen[None]):
    AUTO_FOCUS = "Composer"
    BINDINGS = [
        Binding("ctrl+t", "message('new_chat')", "New chat", id="chat.new"),
        Binding("ctrl+l", "message('show_chats')", "Chats", id="chat.list"),
        Binding("ctrl+o", "message('show_worlds')", "Worlds", id="chat.worlds"),
        Binding("ctrl+b", "sidebar", "Go to the sidebar", show=False, id="chat.sidebar"),
        Binding("f2", "message('choose_world')", "This chat's Worlds", show=False, id="chat.world"),
        Binding("f3", "message('choose_model')", "Model", show=False, id="chat.model"),
        Binding("f4", "message('show_context')", "Context", id="chat.context"),
        Binding("f5", "message('sources_of_last')", "The last answer's sources", show=False, id="chat.sources"),
        Binding("f9", "message('open_editor')", "Write in $EDITOR", show=False, id="chat.editor"),
        Binding("escape", "escape", "Stop the answer, or return to the composer", show=False, id="chat.stop"),
        *(Binding(key, f"shortcut('{id}')", _SHORTCUT_NAMES[id], show=False, id=id) for id, key in SHORTCUTS.items()),
    ]

    def __init__(self, chat: Chat) -> None:
        super().__init__()
        self._first_chat, self._has_draft = chat, False
        # Keys can come faster than their work is done. Sending, changing chat and quitting each wait their turn.
        self._in_order, self._shortcuts = asyncio.Lock(), asyncio.Lock()
        self._saving: Timer | None = None
        self.sidebar: Sidebar | None = None

    def compose(self) -> ComposeResult:
        self.home: Home = current_home()
        self.heading, self.slash_menu, self.attached = Static(classes="heading"), SlashMenu(), Attached()
        self.welcome, self.transcript, self.setup = Welcome(), Transcript(self), SetupLine(self)
        self.composer, self.status, self.world_offer = Composer(), StatusBar(self), WorldOffer(self)
        self.slash_menu.display = self.attached.display = self.transcript.display = False
        yield from (
            self.heading,
            self.welcome,
            self.transcript,
            self.setup,
            self.world_offer,
            self.slash_menu,
            self.attached,
            self.composer,
            self.status,
        )
        yield KeyBar(with_palette=True)

    def on_mount(self) -> None:
        self.status.show(self._first_chat)
        self.call_after_refresh(self._fill_in)

    @task
    async def _fill_in(self) -> None:
        await self.home.call(
            lambda: [
                import_module(name) for name in ("core.store.chats.drafts", "core.manage.coming_up", "tui.phrases")
            ]
        )
        from core.store.chats import drafts

        current_app().finish_starting()
        self.composer.put_back(drafts.load(self.conversation))
        self._has_draft = True
        self.show_chat()
        self.setup.warm_up()

    # These bring in modules that the first paint must not wait for.
    @cached_property
    def conversation(self) -> "Conversation":
        from core.store.chats.conversation import converse

        return converse(self._first_chat)

    @cached_property
    def runner(self) -> "Runner":
        from tui.screens.chat.runner import Runner

        return Runner(self)

    @cached_property
    def sender(self) -> "Sender":
        from tui.screens.chat.sending import Sender

        return Sender(self)

    @cached_property
    def chat_actions(self) -> "ChatActions":
        from tui.screens.chat.chat_actions import ChatActions

        return ChatActions(self)

    @cached_property
    def note_actions(self) -> "NoteActions":
        from tui.screens.chat.note_actions import NoteActions

        return NoteActions(self)

    def open(self, chat: Chat, around: int | None = None) -> None:
        from core.store.chats.conversation import converse

        self.switch_to(converse(chat), around)

    def switch_to(self, conversation: "Conversation", around: int | None = None, *, stay: bool = False) -> Worker[None]:
        """The composer is emptied at once, so the next keys are for the new chat. With `stay`, dialogs stay open."""
        draft = self.composer.draft
        self.composer.take()
        if not stay:
            self.app.clear_notifications()  # they were about the chat that is being left
        return current_app().start(partial(self._switch, conversation, around, draft, stay))

    async def _switch(self, conversation: "Conversation", around: int | None, draft: Unsent, stay: bool) -> None:
        from core.store.chats import drafts

        async with self._in_order:
            try:
                conversation.refresh()
                await self._stop()
                was_saved = await self._save(draft)
            except Exception:
                self.composer.put_back(draft)
                raise
            if not stay:
                current_app().back_to_chat()
            other_model = conversation.chat.model != self.conversation.chat.model
            self.conversation = conversation
            conversation.refresh()
            self.composer.put_back(drafts.load(conversation).then(Unsent() if was_saved else draft))
            self.composer.focus()
            await self.reload(around)
        if other_model:
            self.setup.check()

    async def reload(self, around: int | None = None) -> None:
        await self.transcript.load(around)
        if self.transcript.turns:
            await self.runner.mark_unanswered()
        self.status.show_usage(self.conversation.last("assistant"))
        self.show_chat()
        self.suggest()

    def show_chat(self) -> None:
        chat, is_empty = self.conversation.chat, not self.transcript.turns
        self.welcome.display, self.transcript.display = is_empty, not is_empty
        self.world_offer.display &= is_empty
        if is_empty:
            self.welcome.show(chat)
        self.heading.update(safe.line("" if is_empty else chat.title or "Temporary chat", safe.MUTED))
        self.status.show(chat)
        self._show_sidebar()
        self.aim()

    def on_resize(self) -> None:
        if self._has_draft:
            self._show_sidebar()

    def _show_sidebar(self) -> None:
        is_wide = self.app.size.width >= _SIDEBAR_FROM
        if is_wide and not self.sidebar:
            from tui.screens.chat.sidebar import Sidebar

            self.sidebar = Sidebar()
            self.mount(self.sidebar)
        if self.sidebar:
            if self.sidebar.has_focus_within and not is_wide:
                self.composer.focus()
            self.sidebar.display = is_wide
            if is_wide:
                self.sidebar.show()

    def action_sidebar(self) -> None:
        if self.sidebar and self.sidebar.display:
            self.sidebar.enter()
        else:
            self.chat_actions.show_chats()

    def place_for_words(self) -> Composer:
        return self.composer

    @task
    async def memory_changed(self) -> None:
        await self.refresh_notes()

    async def _is_deleted(self) -> bool:
        """Here or from another process. A new chat also looks gone until the core's thread has committed it."""
        with suppress(NotFoundError):
            self.conversation.refresh()
            return False
        with suppress(NotFoundError):
            await self.home.call(lambda: self.conversation.refresh())
            return False
        return True

    async def refresh_notes(self) -> None:
        if await self._is_deleted():
            self.open(Chat(worlds.still_open(self.conversation.chat.world_ids)))
            current_app().tell("That chat has been deleted.")
            return
        self.conversation.drop_missing()
        await self.transcript.refresh_notes()
        self.show_chat()
        if self.focused is None:
            self.composer.focus()

    def aim(self) -> None:
        """Points the one-key actions at the latest turn, and the offer key at set-up if no line wants it."""
        latest = self.transcript.latest
        for turn in self.transcript.turns:
            turn.notes.aim(turn is latest)
        free = {"chat.accept", "chat.not-now"} - set(latest.notes.targets() if latest else ())
        self.world_offer.aim(free if self.world_offer.display else set())
        self.setup.aim(free - self.world_offer.aimed)

    @task
    async def action_shortcut(self, id: str) -> None:
        async with self._shortcuts:  # so that a second press finds the target advanced
            if id == "chat.undo":  # it is meant for a message just sent, not the one before
                await current_app().catch_up()
                async with self._in_order:
                    await self.runner.shown()
            latest = self.transcript.latest
            line: ActionLine = (latest.notes.targets().get(id) if latest else None) or (
                self.world_offer if self.world_offer.display else self.setup
            )
            if line.display and (action := line.action_for(id)) and isinstance(work := action.run(), Worker):
                self.transcript.follow()  # so that what it did is seen
                await work.wait()
            elif id == "chat.remember" and self.transcript.query("NoteLine.asking") and not line.action_for(id):
                current_app().tell("That key is for the latest answer. Shift+Tab reaches the lines above it.")

    def action_message(self, name: str) -> None:
        getattr(self.chat_actions, name)()

    @task
    async def action_escape(self) -> None:
        if not self.composer.has_focus:
            self.composer.focus()
            self.transcript.follow()
        elif self.runner.is_running:
            await self.runner.stop()
        else:
            self.workers.cancel_group(self.app, "command")

    def action_page(self, direction: int) -> None:
        (self.transcript.scroll_page_up if direction < 0 else self.transcript.scroll_page_down)(animate=False)

    def on_composer_submitted(self, event: Composer.Submitted) -> None:
        unsent, app = event.unsent, current_app()
        slash = re.match(r"/([a-zA-Z-]+)(?:\s+(.*))?$", unsent.text, re.DOTALL)
        command = commands.find(slash[1]) if slash else None
        if (
            unsent.text.startswith("!")
            and unsent.text[1:].strip()
            and not unsent.text.startswith(("!!", *(each[:20] for each in unsent.pastes)))
        ):
            self.composer.put_back(replace(unsent, text=""))
            self.chat_actions.run_command(unsent.text[1:].strip())
        elif not slash or (command and not command.action):
            self.send(unsent, event.shown)
        elif command and (command.argument or not slash[2]):
            self.composer.put_back(replace(unsent, text=""))
            self.composer.prompts.insert(0, Unsent(unsent.text))  # Up brings it back, should it fail
            app.perform(command, slash[2] or "")
        else:
            self.composer.put_back(unsent)
            problem = f"/{slash[1]} takes no text" if command else f"There is no command /{slash[1]}"
            app.tell(f"{problem}. Type / to see the commands, or start with a space to send it as it is.")

    @task
    async def send(self, unsent: Unsent, shown: Sequence["Suggestion"]) -> None:
        async with self._in_order:
            await self.setup.loaded.wait()
            await self.sender.send(unsent, shown)

    def on_composer_held_changed(self) -> None:
        self.attached.show(self.composer.held)
        self.on_text_area_changed()

    def on_composer_menu_changed(self) -> None:
        self.slash_menu.show(self.composer.menu or self.composer.paths, self.composer.menu_place)

    def on_composer_dropped(self, event: Composer.Dropped) -> None:
        for path in event.paths:
            self.chat_actions.attach(str(path))

    def on_text_area_changed(self) -> None:
        if self.composer.text:
            activity.note(self.home.folder)
        if self._saving:
            self._saving.stop()
        self._saving = self.set_timer(_DRAFT_SECONDS, partial(current_app().start, self.save_draft))

    async def save_draft(self) -> None:
        async with self._in_order:
            await self._save(self.composer.draft)
        if not self.transcript.turns:
            await self.world_offer.consider(self.composer.text)

    async def _save(self, draft: Unsent) -> bool:
        """False if its chat has been deleted."""
        from core.store.chats import drafts

        with suppress(NotFoundError):
            self.conversation.refresh()
            if self._has_draft:  # or the empty composer would overwrite a draft that it has yet to load
                await self.home.call(drafts.save, self.conversation, draft)
            return True
        return False

    async def _stop(self) -> None:
        if "runner" in self.__dict__:
            await self.runner.stop()

    async def wind_down(self) -> None:
        async with self._in_order:
            await self._stop()
            await self._save(self.composer.draft)

    @task
    async def suggest(self) -> None:
        await self.setup.loaded.wait()
        await self.sender.offer_suggestions()
