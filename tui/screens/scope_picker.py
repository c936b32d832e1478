"""Choosing Worlds: for a memory, or for a chat together with its switches."""

from collections.abc import Iterable, Sequence

from textual.binding import Binding
from textual.content import Content
from textual.widget import Widget
from textual.widgets import OptionList

from core.store import worlds
from core.store.chats.conversation import Conversation
from tui import safe
from tui.screens.dialogs import Dialog, Prompt, row, tick
from tui.tasks import current_home, task
from tui.widgets.list_box import ListBox

Rows = list[tuple[Content, int | str | None]]
NEW = "new"
_HINT, _WORDS_OF_A_NAME = "type a name · enter choose · space tick · esc close", 2


async def make_world(parent: worlds.World | None = None, name: str = "") -> worlds.World | None:
    made = []

    async def accept(typed: str) -> None:
        made.append(await current_home().call(worlds.add, typed, parent))

    words = (
        f"A Moon is a World inside {parent.name}." if parent else "A World holds the memory of one project or setting."
    )
    await Prompt(
        "New Moon" if parent else "New World", words, name, accept, placeholder="Its name", select_on_focus=False
    ).ask()
    return made[0] if made else None


class ScopePicker(Dialog[tuple[int, ...]]):
    HELP = "Type the start of a name, or move to it, and press Enter. To choose several, tick them with Space first."
    BINDINGS = [Binding("space", "tick", "Tick or untick", id="picker.tick")]

    def __init__(self, title: str, chosen: Sequence[int]) -> None:
        super().__init__(title, hint=_HINT)
        self.chosen, self._ticked, self._new_name = list(chosen), False, ""
        self.list: ListBox[int | str] = ListBox()

    def body(self) -> Iterable[Widget]:
        yield self.list

    def on_mount(self) -> None:
        self.list.show(self.rows(), self.chosen[0] if self.chosen else None)

    def scopes(self) -> list[worlds.World]:
        return [*worlds.all_worlds(), worlds.get(worlds.ABOUT_YOU)]

    def rows(self) -> Rows:
        return [
            *((row(w.name, _detail(w), tick(w.id in self.chosen)), w.id) for w in self.scopes()),
            (row("New World…", self._new_name, "+"), NEW),
        ]

    def take_name(self, typed: str) -> bool:
        """One or two words that name no World are offered as a new one. More are a message."""
        name = typed.strip()
        found = [world for world in self.scopes() if name and world.name.casefold().startswith(name.casefold())]
        if not found and (typed.startswith(" ") or len(typed.split()) > _WORDS_OF_A_NAME):
            return False
        self._new_name = "" if found else name
        self.list.show(
            self.rows(), min(found, key=lambda world: len(world.name)).id if found else NEW if name else None
        )
        self.query_one("#box").border_subtitle = safe.line(f"“{name}” · enter choose · esc close" if name else _HINT)
        return True

    def action_tick(self) -> None:
        if isinstance(id := self.list.current, int):
            self.chosen = [other for other in self.chosen if other != id] if id in self.chosen else [*self.chosen, id]
            self._ticked = True
            self.list.show(self.rows())
        elif id:
            self.other(id)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        value = self.list.values[event.option_index]
        if isinstance(value, int):
            self.finish(tuple(self.chosen) if self._ticked and self.chosen else (value,))
        elif value:
            self.other(value)

    @task
    async def other(self, value: str) -> None:
        await self.act(value)

    async def act(self, value: str) -> None:
        if world := await make_world(name=self._new_name):
            self.finish((*self.chosen, world.id) if self._ticked else (world.id,))


class WorldMenu(ScopePicker):
    def __init__(self, conversation: Conversation) -> None:
        super().__init__("This chat's Worlds", conversation.chat.world_ids)
        self._conversation = conversation

    def scopes(self) -> list[worlds.World]:
        return worlds.all_worlds()

    def rows(self) -> Rows:
        chat = self._conversation.chat
        switches = (
            {"personal": ("Personal context", "use About you")} if current_home().settings.is_on("personal") else {}
        )
        switches |= {"use_memory": ("Use memory", "send relevant memories to the model")}
        switches |= {} if chat.temporary else {"add_memory": ("Add to memory", "remember and learn from this chat")}
        toggles: Rows = [(row(*words, tick(getattr(chat, name))), name) for name, words in switches.items()]
        return [*super().rows(), (Content(" "), None), *toggles]

    async def act(self, value: str) -> None:
        if value == NEW:
            await super().act(value)
        else:
            await current_home().call(self._conversation.change, **{value: not getattr(self._conversation.chat, value)})
            self.list.show(self.rows())


def _detail(world: worlds.World) -> str:
    if world.id == worlds.ABOUT_YOU and (state := current_home().settings.get("personal")) != "on":
        return f"{state}, so not read"
    return f"Moon of {worlds.get(world.parent_id).name}" if world.parent_id else world.description[:44]
