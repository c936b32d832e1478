"""Offers a better World while a new chat's first message is still being typed."""

from functools import partial
from typing import TYPE_CHECKING

from textual.content import Content

from tui import safe
from tui.tasks import task
from tui.widgets.action_line import Action, ActionLine

if TYPE_CHECKING:
    from tui.screens.chat.screen import ChatScreen


class WorldOffer(ActionLine):
    def __init__(self, screen: "ChatScreen") -> None:
        super().__init__(safe.plain("?", "$accent"), Content(), [])
        self._chat = screen
        self.add_class("asking")
        self.display = False

    async def consider(self, typed: str) -> None:
        screen = self._chat
        better = await screen.sender.better_world(typed) if screen.setup.loaded.is_set() else None
        self.display = better is not None and not screen.transcript.turns
        if better:
            self.text = safe.plain("This may belong in ", "$accent") + safe.line(better.name)
            self.actions, self.aimed = [Action("Move", "m", partial(self._move, better.id), "chat.accept")], set()
            await self.recompose()
        screen.aim()

    @task
    async def _move(self, world_id: int) -> None:
        self.display = False
        self._chat.conversation.change(world_ids=(world_id,), picked=True)
        self._chat.show_chat()
        self._chat.composer.focus()
