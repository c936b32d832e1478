"""What the commands and keys of the chat screen do. Those that concern one message are in `message_actions`."""

from typing import Any

from core.base.errors import HeedfulError
from core.base.files import typed_path
from core.base.model_options import OPTIONS, parse_options, spell_options
from core.base.text import counted, one_line
from core.chat import attachments, moving
from core.exchange import transcript
from core.jobs.worker import Worker
from core.library import indexing
from core.manage import coming_up
from core.store import advisors, queue, worlds
from core.store.chats import chats
from core.store.chats.conversation import converse
from core.store.chats.model import Chat
from core.store.memories import cards
from core.store.memories.model import Pane
from tui import phrases, safe
from tui.editor import edit_outside
from tui.screens import tools, upkeep
from tui.screens.about_you import guide
from tui.screens.advisors import AdvisorsScreen
from tui.screens.chat.message_actions import MessageActions
from tui.screens.chats import ChatsScreen
from tui.screens.context import ContextScreen
from tui.screens.dialogs import Accept, Choice, Dialog, Editor, Menu, Prompt, confirm
from tui.screens.files import FilePicker
from tui.screens.learning import LearningScreen
from tui.screens.models import ModelsScreen
from tui.screens.scope_picker import WorldMenu
from tui.screens.settings import SettingsScreen
from tui.screens.worlds import exchange
from tui.screens.worlds.card_screen import CardScreen
from tui.screens.worlds.screen import WorldsScreen
from tui.tasks import current_app, task


class ChatActions(MessageActions):
    def new_chat(self, **kind: Any) -> None:
        chat = self.conversation.chat
        self.screen.open(
            Chat(worlds.still_open(chat.world_ids), model=chat.model, picked=chat.picked and chat.id is None, **kind)
        )

    def undo(self) -> None:
        self.screen.action_shortcut("chat.undo")

    def new_temporary(self) -> None:
        self.new_chat(temporary=True)

    def new_scenario(self) -> None:
        self.new_chat(scenario=True)

    def show_chats(self, search: str = "") -> None:

        current_app().push_screen(ChatsScreen(search))

    def show_worlds(self) -> None:

        current_app().push_screen(WorldsScreen(self.conversation.chat.world_ids[0]))

    def show_context(self) -> None:

        current_app().push_screen(
            ContextScreen(self.conversation, self.screen.composer.unsent.whole, self.screen.composer.held.files)
        )

    @task
    async def show_agenda(self) -> None:
        found = coming_up.agenda(self.home.settings, coming_up.NEAR.days)
        if not found:
            current_app().tell(f"Nothing in Memory is due in the next {coming_up.NEAR.days} days.")
            return
        rows = [(safe.line(card.text) + safe.muted(f"\n  {phrases.when_and_where(card)}"), card.id) for card in found]
        if id := await Menu(f"Agenda: the next {coming_up.NEAR.days} days", rows).add_class("wide").ask():
            current_app().push_screen(CardScreen(id))

    def show_learning(self) -> None:

        current_app().push_screen(LearningScreen())

    @task
    async def show_settings(self) -> None:

        await SettingsScreen().ask()
        self.screen.show_chat()
        self.screen.suggest()

    @task
    async def guide_about_you(self) -> None:

        if not cards.count([worlds.ABOUT_YOU], Pane.MEMORY):
            await guide()
        else:
            current_app().push_screen(WorldsScreen(worlds.ABOUT_YOU))

    @task
    async def choose_advisor(self, name: str = "") -> None:

        if advisor := advisors.find(name) if name else await AdvisorsScreen(self.conversation.chat.advisor_id).ask():
            await self._change(advisor_id=advisor.id or None, model=advisor.model or self.conversation.chat.model)
            self.screen.setup.check()
        await self.screen.refresh_notes()

    @task
    async def import_(self, path: str = "") -> None:
        await exchange.import_into(self.conversation.chat.world_ids[0], path)

    @task
    async def export_all(self) -> None:
        await exchange.export_everything()

    @task
    async def review(self) -> None:
        await exchange.review(worlds.get(self.conversation.chat.world_ids[0]))

    @task
    async def work(self) -> None:
        worker = Worker(self.home, self.screen.status.show_work)
        done = sum(outcome.status == "done" for outcome in await worker.run(wait_for_turn=True))
        current_app().tell(f"Did {counted(done, 'job')}. {queue.counts()[0] or 'None'} still waiting.")
        await worker.warm(self.conversation)

    def choose_theme(self) -> None:
        current_app().search_themes()

    def show_help(self) -> None:
        current_app().action_help()

    @task
    async def quit(self) -> None:
        await current_app().action_quit()

    @task
    async def choose_world(self, name: str = "") -> None:

        chosen = worlds.find_open([name]) if name else await WorldMenu(self.conversation).ask()
        chat = self.conversation.chat
        if chosen and chat.id is not None and not set(chat.world_ids) <= set(chosen):
            words = "Moving this chat takes along what was remembered in it."
            answers = {"n": "Start a new chat there", "m": "Move this chat"}
            answer = await Choice(f"Go to {worlds.names(chosen)}", words, answers, on_typing="n").ask()
            if answer == "n":
                begun = self.screen.composer.take()  # it is meant for the World just chosen
                switching = self.screen.switch_to(converse(Chat(chosen, model=chat.model, picked=True)))
                self.screen.composer.put_back(begun)
                await switching.wait()
            chosen = chosen if answer == "m" else None
        if chosen:
            await self.home.call(moving.move, self.home, self.conversation, chosen)
        await self.screen.refresh_notes()
        self.screen.suggest()

    @task
    async def choose_model(self, name: str = "") -> None:

        if name := name or await ModelsScreen().ask() or "":
            await self.use_model(name)
        else:
            self.screen.setup.check()

    async def use_model(self, name: str) -> None:
        await self.home.models.ready(name)
        await self.home.call(self.home.settings.set, "model", name)
        await self._change(model=name)
        self.screen.setup.check()

    @task
    async def attach(self, path: str = "") -> None:
        if (
            chosen := typed_path(path)
            if path
            else await FilePicker("Attach a file", "Text, PDF, Word, or an image for a model that sees.").ask()
        ):
            self.screen.composer.attach(await self.home.call(attachments.attach, chosen))

    def run_command(self, command: str) -> None:
        async def run() -> None:
            self.screen.status.show_work(f"Running {one_line(command, 20)} · esc stops")
            try:
                self.screen.composer.attach(await attachments.output_of(command))
            finally:
                self.screen.status.show_work("")

        current_app().start(run, "command")

    @task
    async def library(self, path: str = "") -> None:
        world = worlds.get(self.conversation.chat.world_ids[0])
        if path:
            await self.home.call(indexing.add, world, typed_path(path))
        current_app().push_screen(WorldsScreen(world.id, "library"))

    @task
    async def pin(self) -> None:
        await self._change(pinned=not self.conversation.chat.pinned)
        current_app().tell("Pinned." if self.conversation.chat.pinned else "Unpinned.")

    def show_tools(self) -> None:
        current_app().start(tools.manage_tools)

    def show_agents(self) -> None:
        current_app().start(tools.manage_agents)

    def back_up(self) -> None:
        current_app().start(upkeep.back_up)

    def restore(self) -> None:
        current_app().start(upkeep.restore)

    def show_doctor(self) -> None:
        current_app().start(upkeep.show_doctor)

    @task
    async def open_editor(self) -> None:

        self.screen.composer.put(edit_outside(current_app(), self.screen.composer.text))

    @task
    async def set_system(self, text: str = "") -> None:
        async def accept(typed: str) -> None:
            await self._change(system_prompt=typed.strip())

        await _given_or_asked(
            text, accept, Editor("This chat's system prompt", self.conversation.chat.system_prompt, accept)
        )

    @task
    async def set_options(self, text: str = "") -> None:
        async def accept(typed: str) -> None:
            await self._change(options=parse_options(typed))

        current = spell_options(self.conversation.chat.options)
        await _given_or_asked(
            text,
            accept,
            Prompt("This chat's model options", f"NAME=VALUE, with: {', '.join(OPTIONS)}", current, accept),
        )

    @task
    async def rename(self, title: str = "") -> None:
        async def accept(typed: str) -> None:
            await self._change(title=chats.tidy_title(typed))

        await _given_or_asked(
            title, accept, Prompt("Rename this chat", value=self.conversation.chat.title, accept=accept)
        )

    @task
    async def export(self, path: str = "") -> None:
        async def accept(typed: str) -> None:
            current_app().tell(f"Saved {await self.home.call(transcript.save, self.conversation, typed_path(typed))}")

        words, name = (
            "Markdown, or JSON if the name ends in .json.",
            f"chat-{self.conversation.chat.id or 'temporary'}.md",
        )
        await _given_or_asked(path, accept, Prompt("Save this chat", words, name, accept))

    @task
    async def delete(self) -> None:
        chat = self.conversation.chat
        if chat.id is None and not chat.temporary:
            raise HeedfulError("This chat has not been stored yet.")
        if await confirm("Delete this chat?", "What was remembered from it stays.", "Delete"):
            await self.delete_chat(chat.id)

    async def delete_chat(self, id: int | None) -> None:
        chat = self.conversation.chat
        if id == chat.id:
            await self.screen.switch_to(
                converse(Chat(worlds.still_open(chat.world_ids), model=chat.model)), stay=True
            ).wait()
        if id is not None:
            await self.home.call(chats.delete, id)
        self.screen.show_chat()

    async def _change(self, **changes: Any) -> None:
        await self.home.call(self.conversation.change, **changes)
        self.screen.show_chat()


async def _given_or_asked(given: str, accept: Accept, dialog: Dialog[str]) -> None:
    if given:
        await accept(given)
    else:
        await dialog.ask()
