"""The list of chats, with search."""

from collections.abc import Iterable

from textual.binding import Binding
from textual.content import Content
from textual.widget import Widget
from textual.widgets import OptionList

from core.agents.transcripts import NAMES
from core.base import clock
from core.base.text import one_line
from core.manage import finding, topics
from core.recall.summaries import summary_of
from core.store import worlds
from core.store.chats import chats
from core.store.chats.model import Chat
from tui import safe
from tui.screens.dialogs import Dialog, Prompt, confirm, row
from tui.screens.files import read_passage
from tui.tasks import current_app, current_home, task
from tui.widgets.field import Field
from tui.widgets.list_box import ListBox

Place = tuple[int, int | None]  # a chat, and perhaps a message in it; or zero, and a passage of the Library
_PAGE, _ROWS_OF_A_CHAT = 60, 4


class ChatsScreen(Dialog[None]):
    HELP = "Every stored chat. Search looks through titles and through all that was said."
    BINDINGS = [
        Binding("slash", "to_search", "Search", id="chats.search"),
        Binding("down", "to_list", "To the list", show=False),
        Binding("r", "rename", "Rename", id="chats.rename"),
        Binding("p", "pin", "Pin", id="chats.pin"),
        Binding("d,delete", "delete", "Delete", id="chats.delete"),
    ]

    def __init__(self, search: str = "") -> None:
        super().__init__("Chats", hint="enter open · / search · r rename · p pin · d delete · esc close")
        self.add_class("wide")
        self._search = Field(search, "Search every chat (/)", select_on_focus=False)
        self._list: ListBox[Place] = ListBox()
        self._limit, self._home = _PAGE, current_home()
        self._listed_for: str | None = None

    def body(self) -> Iterable[Widget]:
        self._search.styles.margin = (0, 1, 1, 1)
        self._list.add_class("unwrapped")
        return self._search, self._list

    def on_mount(self) -> None:
        self._list.focus()
        self._show()

    def action_to_search(self) -> None:
        self._search.focus()

    def action_to_list(self) -> None:
        self._list.focus()

    def on_input_changed(self) -> None:
        self._list.highlighted = None
        self._show()

    @task
    async def on_input_submitted(self) -> None:
        if self._listed_for != self._search.value:  # Enter came before the results
            await self._load()
        self._list.action_select()

    @task
    async def _show(self) -> None:
        await self._load()

    async def _load(self) -> None:
        wanted = self._search.value
        rows = await current_home().call(self._rows, wanted)
        if wanted == self._search.value:
            self._listed_for = wanted
            self._list.show(
                rows
                or [(safe.muted("No chat matches." if wanted else "No chats yet. They are stored as you go."), None)]
            )

    def _rows(self, wanted: str) -> list[tuple[Content, Place | None]]:
        names = {world.id: world.name for world in worlds.all_worlds(archived=True)}
        by_chat: dict[int, list[tuple[Content, Place | None]]] = {
            chat.id: [(_chat_row(chat, names), (chat.id, None))]
            for chat in chats.recent(self._limit, wanted, pinned_first=True)
            if chat.id
        }
        for passage in finding.in_chats(self._home, wanted, 30) if wanted.strip() else []:
            matches = by_chat.setdefault(passage.chat_id, [])
            title = None if matches else row(one_line(passage.title, 46), clock.spell(passage.at))
            words = safe.line(passage.text, safe.MUTED, 140).pad_left(2)
            matches.append((safe.joined("\n", title, words), (passage.chat_id, passage.message_id)))
        rows = [each for matches in by_chat.values() for each in matches[:_ROWS_OF_A_CHAT]]
        for found in finding.in_libraries(self._home, wanted, 5) if wanted.strip() else []:
            text = safe.joined("\n", row(found.source, found.place), safe.line(found.text, safe.MUTED, 140).pad_left(2))
            rows.append((text, (0, found.id)))
        return rows

    def on_option_list_option_highlighted(self, event: OptionList.OptionHighlighted) -> None:
        if event.option_index >= self._limit - 5:
            self._limit += _PAGE
            self._show()

    @task
    async def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        if (place := self._list.values[event.option_index]) and place[0]:
            current_app().chat_screen.open(chats.get(place[0]), place[1])
        elif place and place[1]:
            await read_passage(place[1])

    @task
    async def action_pin(self) -> None:
        if (place := self._list.current) and place[0]:
            await current_home().call(chats.update, place[0], pinned=not chats.get(place[0]).pinned)
            await self._changed()

    @task
    async def action_rename(self) -> None:
        if (
            (place := self._list.current)
            and place[0]
            and (title := await Prompt("Rename", value=chats.get(place[0]).title).ask())
        ):
            await current_home().call(chats.update, place[0], title=chats.tidy_title(title))
            await self._changed()

    @task
    async def action_delete(self) -> None:
        if (
            (place := self._list.current)
            and place[0]
            and await confirm(f"Delete “{chats.get(place[0]).title}”?", "What was remembered from it stays.", "Delete")
        ):
            await current_app().chat_screen.chat_actions.delete_chat(place[0])
            await self._changed()

    async def _changed(self) -> None:
        self._show()
        await current_app().chat_screen.refresh_notes()


def _chat_row(chat: Chat, names: dict[int, str]) -> Content:
    details = [
        ", ".join(names[id] for id in chat.world_ids),
        *(["pinned"] if chat.pinned else []),
        *([NAMES[chat.agent]] if chat.agent in NAMES else []),
        *(["scenario"] if chat.scenario else []),
        clock.relative(chat.updated_at.astimezone().date()),
    ]
    details += filter(None, [(chat.summary and summary_of(chat)) or ", ".join(topics.of_chat(chat)[:5])])
    about = safe.line(" · ".join(details), safe.MUTED, 200).pad_left(2)
    return safe.joined("\n", safe.line(chat.title or "Untitled", limit=200), about)
