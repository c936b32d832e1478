"""The chats, by World and day, beside the open one. It folds away on a narrow terminal."""

from itertools import groupby

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.content import Content
from textual.widgets import OptionList

from core.base import clock
from core.base.text import one_line
from core.store import worlds
from core.store.chats import chats
from core.store.chats.model import Chat
from tui import safe
from tui.tasks import current_app, current_home, task
from tui.widgets.field import Field
from tui.widgets.list_box import ListBox

_LISTED = 60


class Sidebar(Vertical):
    HELP = "Type to search the titles. Enter opens a chat, and Esc returns to the composer. /search looks through all that was said."
    BINDINGS = [
        Binding("up", "step(-1)", "Previous chat", show=False, id="sidebar.previous"),
        Binding("down", "step(1)", "Next chat", show=False, id="sidebar.next"),
        Binding("ctrl+s", "pin", "Pin", id="sidebar.pin"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.search = Field(placeholder=f"Find a chat ({current_app().key_for('chat.sidebar', 'ctrl+b')})")
        self.search.can_focus = False  # Tab must not land here: typing would go astray
        self._list: ListBox[int] = ListBox()
        self._list.can_focus = False
        self._list.add_class("unwrapped")
        self._shown: object = None

    def compose(self) -> ComposeResult:
        yield from (self.search, self._list)

    def enter(self) -> None:
        self.search.can_focus = True
        self.search.focus()

    def on_click(self) -> None:
        if self.search.is_mouse_over:
            self.enter()

    def on_descendant_blur(self) -> None:
        self.search.can_focus, self.search.value = False, ""

    def show(self) -> None:
        found, current = (
            chats.recent(_LISTED, self.search.value, pinned_first=True),
            current_app().chat_screen.conversation.chat.id,
        )
        groups: dict[str, list[Chat]] = {}
        for chat in found:
            groups.setdefault("Pinned" if chat.pinned else worlds.names(chat.world_ids), []).append(chat)
        if self._shown == (
            shown := (current, [(name, chat.id, chat.title, _day(chat)) for name in groups for chat in groups[name]])
        ):
            return
        self._shown = shown
        rows: list[tuple[Content, int | None]] = []
        for name, held in groups.items():
            rows += [*([(Content(" "), None)] if rows else []), (safe.line(name, "bold $primary"), None)]
            for day, of_the_day in groupby(held, lambda chat: "" if chat.pinned else _day(chat)):
                rows += [(safe.muted(day), None)] if day else []
                rows += [(safe.plain(f" {one_line(chat.title or 'Untitled', 60)}"), chat.id) for chat in of_the_day]
        empty = ["No title matches.", "Enter searches the text."] if self.search.value else ["No chats yet."]
        self._list.show(rows or [(safe.muted(line), None) for line in empty], current)
        if current not in self._list.values and not self.search.value:
            self._list.highlighted = None

    def on_input_changed(self) -> None:
        self.show()

    def on_input_submitted(self) -> None:
        if self._list.current:
            self._list.action_select()
        elif wanted := self.search.value:
            current_app().chat_screen.composer.focus()
            current_app().chat_screen.chat_actions.show_chats(wanted)

    def action_step(self, by: int) -> None:
        (self._list.action_cursor_down if by > 0 else self._list.action_cursor_up)()

    @task
    async def action_pin(self) -> None:
        if id := self._list.current:
            await current_home().call(chats.update, id, pinned=not chats.get(id).pinned)
            self.show()

    @task
    async def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        if id := self._list.values[event.option_index]:
            current_app().chat_screen.open(chats.get(id))


def _day(chat: Chat) -> str:
    return clock.relative(chat.updated_at.astimezone().date())
