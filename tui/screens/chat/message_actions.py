"""What can be done with one message."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from core.base.errors import HeedfulError
from core.base.text import counted
from core.capture.requests import draft_from
from core.chat import branching, turn
from core.learning import corrections
from core.memory import styles
from core.store.chats.conversation import Conversation
from core.store.chats.model import Message, Unsent
from core.store.memories import cards
from learners.text.styles import STYLES
from tui import phrases
from tui.markdown import code_blocks
from tui.screens.dialogs import Editor, Menu, confirm, row
from tui.screens.files import open_source
from tui.screens.worlds.card_screen import CardScreen
from tui.tasks import current_app, task
from tui.widgets.text_box import LONGEST_PASTE

if TYPE_CHECKING:
    from tui.screens.chat.screen import ChatScreen

CONTINUE = "Continue from where you stopped."


class MessageActions:
    def __init__(self, screen: "ChatScreen") -> None:
        self.screen, self.home = screen, screen.home

    @property
    def conversation(self) -> Conversation:
        return self.screen.conversation

    def _with_last(self, role: str, act: Callable[[Message], None]) -> None:
        if message := self.conversation.last(role):
            act(message)
        else:
            current_app().tell("There is no such message in this chat yet.")

    def edit_last(self) -> None:
        self._with_last("user", self.edit)

    def mark_last(self) -> None:
        self._with_last("user", self.mark)

    def copy_last(self) -> None:
        self._with_last("assistant", self.copy)

    def copy_last_code(self) -> None:
        self._with_last("assistant", self.copy_code)

    @task
    async def retry(self) -> None:
        self.screen.composer.focus()
        await self.screen.runner.run(partial(branching.rewind, self.conversation), rewinds=True)

    @task
    async def carry_on(self) -> None:
        if self.conversation.last("assistant") is None:
            raise HeedfulError("There is no answer to continue yet.")
        await self.screen.runner.run(partial(turn.prompt, self.conversation, CONTINUE))

    @task
    async def edit(self, message: Message) -> None:
        is_last = message.id == (self.conversation.last("user") or message).id
        later = "are discarded" if self.conversation.chat.temporary else "move to a chat of their own"
        words = "What was remembered from it is undone." + ("" if is_last else f" Later turns {later}.")
        if len(message.text) > LONGEST_PASTE * 4:
            raise HeedfulError("That message is too long to edit here. Use `heedful chat edit`.")
        if text := await Editor("Edit and resend", message.text, words=words, verb="Send").ask():
            self.screen.composer.focus()
            resend = partial(branching.resend, self.home, self.conversation, message.id, text)
            if not await self.screen.runner.run(resend, rewinds=True):
                self.screen.composer.put_back(Unsent(text))

    @task
    async def delete_message(self, message: Message) -> None:
        if await confirm("Delete this message?", "What was remembered from it, or leaned on it, is undone.", "Delete"):
            await self.screen.runner.stop()
            await self.home.call(turn.delete, self.home, self.conversation, message.id)
            await self.screen.reload()
            self.screen.composer.focus()

    def fork(self) -> None:
        self._with_last("", self.fork_at)

    @task
    async def fork_at(self, message: Message) -> None:
        await self.screen.runner.stop()
        await self.screen.switch_to(await self.home.call(branching.fork, self.conversation, message.id)).wait()
        current_app().tell("This is the fork. The original is unchanged.")

    def copy(self, message: Message) -> None:
        current_app().copy(message.text)

    @task
    async def copy_code(self, message: Message) -> None:
        blocks = code_blocks(message.text)
        if not blocks:
            raise HeedfulError("That answer has no code block.")
        rows = [
            (row(block.strip().partition("\n")[0][:50], counted(block.count("\n"), "line")), block) for block in blocks
        ]
        if block := blocks[0] if len(blocks) == 1 else await Menu("Copy which?", rows).ask():
            current_app().copy(block)

    @task
    async def remember_message(self, message: Message) -> None:
        await self.screen.note_actions.write_memory(message.id, draft_from(message.text))

    @task
    async def mark(self, message: Message) -> None:
        rows = [(row(styles.label(kind), styles.NAMES.get(kind, "language, units, spelling")), kind) for kind in STYLES]
        if kind := await Menu("What were you asking for?", rows).ask():
            await self.home.call(corrections.mark, self.home, self.conversation, message.id, kind)
            await self.screen.refresh_notes()

    @task
    async def show_given(self, message: Message) -> None:

        given = [] if self.conversation.chat.temporary else cards.given_to(message.id)
        if not given:
            current_app().tell(
                "A temporary chat keeps no record of that."
                if self.conversation.chat.temporary
                else "This answer was given no memories."
            )
        elif id := await Menu(
            "This answer was given", [(row(card.text, phrases.where(card)), card.id) for card in given]
        ).ask():
            current_app().push_screen(CardScreen(id))

    def sources_of_last(self) -> None:
        self._with_last("assistant", self.show_sources)

    @task
    async def show_sources(self, message: Message) -> None:
        await open_source(message.sources)
