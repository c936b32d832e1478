"""Sends what the composer held, and offers what to say next."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from core.base.text import fold, one_line
from core.chat import attachments, turn
from core.learning import routing, suggestions
from core.learning.suggestions import Suggestion
from core.store.chats import drafts
from core.store.chats.model import Unsent
from core.store.worlds import World
from tui import safe
from tui.tasks import current_app
from tui.widgets.action_line import Action, ActionLine

if TYPE_CHECKING:
    from tui.screens.chat.screen import ChatScreen


class Sender:
    def __init__(self, screen: "ChatScreen") -> None:
        self.screen, self.home = screen, screen.home
        self._lesson: Callable[[], None] | None = None

    async def send(self, unsent: Unsent, shown: Sequence[Suggestion]) -> None:
        screen, conversation = self.screen, self.screen.conversation
        try:
            named, skipped = (
                await self.home.call(attachments.mentioned, unsent.text, unsent.pastes)
                if "@" in unsent.text
                else ([], [])
            )
        except Exception:
            screen.composer.put_back(unsent)
            raise
        if skipped:
            current_app().tell(
                "\n".join(skipped[:3] + [f"…and {len(skipped) - 3} more"] * (len(skipped) > 3)), "warning"
            )
        said = turn.Said(unsent.whole, (*unsent.files, *named), (*unsent.pastes, *unsent.long_pastes), was_draft=True)
        if not await screen.runner.run(partial(turn.tell, self.home, conversation, said)):
            screen.composer.put_back(unsent)  # it was not stored, so it must not be lost
        elif taken := next((suggestion for suggestion in shown if fold(suggestion.text) == fold(unsent.text)), None):
            self._lesson = partial(suggestions.teach, self.home, conversation, taken, shown)

    async def better_world(self, typed: str) -> World | None:
        return await self.home.call(routing.while_typing, self.home, self.screen.conversation.chat, typed)

    async def offer_suggestions(self) -> None:
        screen, conversation = self.screen, self.screen.conversation
        if lesson := self._lesson:  # learned after the answer, so that the request is not kept waiting
            self._lesson = None
            await self.home.call(lesson)
        found = await self.home.call(suggestions.suggest, self.home, conversation)
        screen.composer.prompts = await self.home.call(drafts.earlier_prompts)
        if conversation is not screen.conversation:
            return
        screen.composer.suggestions = found
        await screen.query(".follow-ups").remove()
        latest = screen.transcript.latest
        last = latest.views[-1].message if latest and latest.is_attached else None
        if found.follow_ups and latest and last and last.role == "assistant" and last.id:
            actions = [
                Action(one_line(each.text, 22), str(n), partial(self._follow_up, each, found.follow_ups))
                for n, each in enumerate(found.follow_ups, start=1)
            ]
            await latest.mount(ActionLine(safe.muted("›"), safe.muted("Follow up:"), actions).add_class("follow-ups"))

    def _follow_up(self, taken: Suggestion, offered: Sequence[Suggestion]) -> None:
        self.screen.composer.focus()
        self.screen.send(Unsent(taken.text), offered)
