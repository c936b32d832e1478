"""The scrolling chat. Only the turns near the view are mounted, so a long chat costs no more than a short one."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from textual.binding import Binding
from textual.containers import VerticalScroll

from core.store.chats.model import Message
from tui.tasks import task

if TYPE_CHECKING:
    from core.store.chats.notes import Note
    from tui.screens.chat.screen import ChatScreen
    from tui.screens.chat.turn_view import TurnView

PAGE = 6  # messages
_SCREENS_KEPT = 1.5


class Transcript(VerticalScroll, can_focus=False):
    BINDINGS = [
        Binding("k,up", "app.focus_previous", "Previous line", show=False, id="transcript.previous"),
        Binding("j,down", "app.focus_next", "Next line", show=False, id="transcript.next"),
    ]

    def __init__(self, screen: "ChatScreen") -> None:
        super().__init__()
        self._chat = screen
        self.turns: list[TurnView] = []
        self._has_earlier = self._has_later = self._loading = False

    async def load(self, around: int | None = None, *, answering: int = 0) -> None:
        """The end of the chat, or the part that holds one message. One that is answered again comes last."""
        conversation = self._chat.conversation
        later = (
            [entry.id for entry in conversation.outline() if entry.id > around and entry.role == "user"]
            if around
            else []
        )
        messages = conversation.messages(before=later[0] if later else answering + 1 if answering else None, limit=PAGE)
        async with self.lock:
            with self.app.batch_update():
                self.turns = []
                await self.remove_children()
                self._has_earlier, self._has_later = len(messages) == PAGE, bool(later)
                await self._add(messages)
        self.follow()
        for view in (view for turn in self.turns for view in turn.views if view.message.id == around):
            view.add_class("found")  # focus stays in the composer, or the next letters typed would be commands
            self.call_after_refresh(view.scroll_visible, animate=False)
        if later:  # or the turns that fill the screen would push the found one off it
            self.anchor(False)
            self.release_anchor()
        self.call_after_refresh(self._fill)

    async def append(self, message: Message, notes: Sequence["Note"]) -> "TurnView":
        if self._has_later:
            await self.load()
        async with self.lock:
            if not self.turns or self.turns[-1].first.id != message.id:
                await self._trim()
                await self._add([message])
            await self.turns[-1].notes.show(list(notes))
        self.follow()
        return self.turns[-1]

    async def refresh_notes(self, turns: Sequence["TurnView"] | None = None) -> None:
        from core.store.chats import notes as stored_notes

        turns = list(self.turns if turns is None else turns)
        if not self._chat.conversation.chat.temporary:
            found = stored_notes.of_messages([turn.first.id for turn in turns])
            for turn in turns:
                if turn.is_attached:
                    await turn.notes.show(found[turn.first.id])

    def follow(self) -> None:
        """Keeps to the end until the user scrolls away. Anchored too early, a short chat would sink to the bottom."""
        self._anchor_released = False
        self.anchor(self.virtual_size.height > self.container_size.height)

    def watch_virtual_size(self) -> None:
        if not self._anchor_released:
            self.call_next(self.follow)

    def on_resize(self) -> None:
        self.watch_virtual_size()

    @property
    def latest(self) -> "TurnView | None":
        return self.turns[-1] if self.turns and not self._has_later else None

    def focus_note(self, note: "Note") -> None:
        for line in (line for turn in self.turns for line in turn.notes.lines if line.note == note):
            line.focus()

    async def _add(self, messages: Sequence[Message], *, at_top: bool = False) -> None:
        if not messages:
            return
        from tui.screens.chat.turn_view import TurnView, group

        turns = [TurnView(part, self._chat.note_actions) for part in group(messages)]
        await self.mount_all(turns, before=0 if at_top and self.turns else None)
        self.turns = [*turns, *self.turns] if at_top else [*self.turns, *turns]
        await self.refresh_notes(turns)

    async def _trim(self) -> None:
        while (
            len(self.turns) > 1 and sum(turn.size.height for turn in self.turns[1:]) > self.size.height * _SCREENS_KEPT
        ):
            await self.turns.pop(0).remove()
            self._has_earlier = True

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        if (new_value < old_value and new_value < 3) or (self._has_later and new_value > old_value):
            self._fill()

    def _fill(self) -> None:
        if not self._loading and self.turns and self.size.height:
            earlier = self._has_earlier and self.scroll_y < 3
            if earlier or (
                self._has_later
                and self.scroll_y > self.max_scroll_y - 3
                and (self.max_scroll_y == 0 or self._anchor_released)
            ):
                self._loading = True
                self._load_more(earlier)

    @task
    async def _load_more(self, earlier: bool) -> None:
        conversation = self._chat.conversation
        try:
            async with self.lock:
                if not self.turns or conversation is not self._chat.conversation:
                    return
                if earlier:
                    top = self.turns[0]
                    messages = conversation.messages(before=top.first.id, limit=PAGE)
                    self._has_earlier = len(messages) == PAGE
                    await self._add(messages, at_top=True)
                    self.call_after_refresh(self._hold_place, top)
                else:
                    last = self.turns[-1].views[-1].message.id
                    starts = [entry.id for entry in conversation.outline() if entry.id > last and entry.role == "user"][
                        PAGE // 2 :
                    ]
                    self._has_later = bool(starts)
                    await self._add(conversation.messages(first=last + 1, before=starts[0] if starts else None))
                    self._chat.aim()
        finally:
            self.call_after_refresh(self._loaded)

    def _hold_place(self, former_top: "TurnView") -> None:
        if self._anchor_released and former_top.is_attached:
            self.scroll_to(y=self.scroll_y + former_top.virtual_region.y - 1, animate=False, immediate=True)

    def _loaded(self) -> None:
        self._loading = False
        if self.max_scroll_y == 0:
            self._fill()
