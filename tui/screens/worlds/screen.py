"""Memory, World by World."""

from collections.abc import Callable

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Container, HorizontalGroup
from textual.screen import Screen
from textual.widget import Widget
from textual.widgets import Input, Static

from core.store import worlds
from core.store.chats.conversation import Conversation
from core.store.chats.model import Chat
from core.store.memories import cards
from core.store.memories.model import Pane
from tui import safe
from tui.screens.worlds.card_pane import CardPane
from tui.screens.worlds.library_view import LibraryView
from tui.screens.worlds.manage import manage
from tui.screens.worlds.overview_view import OverviewView
from tui.screens.worlds.topics_view import TopicsView
from tui.tasks import current_app, current_home, task
from tui.widgets.chip import Chip
from tui.widgets.context_view import ContextView
from tui.widgets.key_bar import KeyBar
from tui.widgets.tab_strip import TabStrip

PANES = {
    "overview": "Overview",
    "memory": "Memory",
    "recent": "Recently learned",
    "review": "Review",
    "set-aside": "Set aside",
    "topics": "Topics",
    "library": "Library",
    "context": "Context",
}
_VIEWS: dict[str, Callable[[int], Widget]] = {"overview": OverviewView, "topics": TopicsView, "library": LibraryView}


class WorldsScreen(Screen[None]):
    CSS_PATH = "worlds.tcss"
    AUTO_FOCUS = None
    BINDINGS = [
        Binding("escape", "back", "Back", id="worlds.back"),
        Binding("left_square_bracket,H", "world(-1)", "Previous World", show=False, id="worlds.previous"),
        Binding(
            "right_square_bracket,L", "world(1)", "World", tooltip="Next World", key_display="[ ]", id="worlds.next"
        ),
        Binding("left,h", "pane(-1)", "Previous pane", show=False, id="worlds.previous-pane"),
        Binding("right,l", "pane(1)", "Pane", tooltip="Next pane", key_display="←→", id="worlds.next-pane"),
        Binding("f2", "manage", "Manage this World", show=False, id="worlds.manage"),
        Binding("ctrl+o", "search", "Manage memory", show=False, id="context.manage"),
    ]

    def __init__(self, scope: int, pane: str = Pane.MEMORY, *, searching: bool = False) -> None:
        super().__init__()
        self.scope, self.pane, self._searching = scope, str(pane), searching
        self.world_tabs = TabStrip[int](lambda scope: self.turn_to(scope, self.pane), id="world-tabs")
        self.pane_tabs = TabStrip[str](lambda pane: self.turn_to(self.scope, pane), id="pane-tabs")
        self.cards, self._other, self._about = CardPane(), Container(id="other"), Static(id="about")

    def compose(self) -> ComposeResult:
        yield HorizontalGroup(
            self.world_tabs, Chip("Manage", current_app().key_for("worlds.manage", "f2"), self.action_manage), id="top"
        )
        yield from (self._about, self.pane_tabs, self.cards, self._other, KeyBar())

    async def on_mount(self) -> None:
        await current_app().guarded(
            self._turn_to(self.scope, self.pane, self._searching)
        )  # so its first paint is whole

    @task
    async def turn_to(self, scope: int, pane: str, *, searching: bool = False) -> None:
        await self._turn_to(scope, pane, searching)

    async def _turn_to(self, scope: int, pane: str, searching: bool) -> None:
        async with self.lock:
            self.scope, self.pane = scope, pane
            is_cards = pane in tuple(Pane)
            self.cards.display, self._other.display = is_cards, not is_cards
            await self._other.remove_children()
            if is_cards:
                await self.cards.turn_to(scope, Pane(pane))
                (self.cards.search if searching else self.cards.list).focus()
            elif pane in _VIEWS:
                await self._other.mount(_VIEWS[pane](scope))
            else:
                await self._other.mount(view := self._context_view())
                view.query_one("VerticalScroll").focus()
            self._show_tabs()

    def _context_view(self) -> ContextView:
        """The open chat's, if it is in this World; otherwise a new chat's."""
        screen = current_app().chat_screen
        chat = screen.conversation.chat
        if self.scope in (*chat.world_ids, worlds.ABOUT_YOU):
            return ContextView(
                screen.conversation, screen.composer.unsent.whole, screen.composer.held.files, self.action_search
            )
        return ContextView(Conversation(Chat((self.scope,), model=chat.model)), manage=self.action_search)

    def _show_tabs(self) -> None:
        found = sorted(
            worlds.all_worlds(archived=True), key=lambda world: (world.archived, world.parent_id or world.id, world.id)
        )
        names = {world.id: ("☾ " if world.parent_id else "") + world.name for world in found} | {
            worlds.ABOUT_YOU: "About you"
        }
        if self.scope not in names:
            self.turn_to(worlds.GENERAL, self.pane)
            return
        self.world_tabs.show({id: (name, "") for id, name in names.items()}, self.scope)
        counts = {pane.value: cards.count([self.scope], pane, self.cards.search.value) for pane in Pane}
        labels = PANES | ({"recent": "Recent", "set-aside": "Aside"} if self.app.size.width < 100 else {})
        self.pane_tabs.show(
            {id: (name, f"{counts[id]:,}" if counts.get(id) else "") for id, name in labels.items()}, self.pane
        )
        self._about.update(safe.line(_about(worlds.get(self.scope))))

    def memory_changed(self) -> None:
        self._show_tabs()
        if self.cards.display and worlds.scopes([self.scope]):
            self.cards.show()
        for view in self._other.children:
            if isinstance(view, ContextView | TopicsView | LibraryView):
                view.show()
            elif isinstance(view, OverviewView):
                view.load()

    def on_card_pane_searched(self) -> None:
        self._show_tabs()

    def action_world(self, step: int) -> None:
        self.world_tabs.step(step)

    def action_pane(self, step: int) -> None:
        self.pane_tabs.step(step)

    def action_search(self) -> None:
        self.turn_to(self.scope, Pane.MEMORY, searching=True)

    def place_for_words(self) -> Widget:
        if not self.cards.display:
            self.cards.display, self._other.display = True, False
            self.action_search()
        return self.cards.search

    def action_back(self) -> None:
        if self.cards.display and self.cards.search.value:
            self.cards.search.clear()
            self.cards.list.focus()
        elif isinstance(self.focused, Input):
            self.focus_next()
        else:
            self.dismiss()

    @task
    async def action_manage(self) -> None:
        if made := await manage(worlds.get(self.scope)):
            self.turn_to(made, self.pane)
        else:
            self._show_tabs()


def _about(world: worlds.World) -> str:
    if world.id == worlds.ABOUT_YOU:
        states = {
            "on": "On: used beside any World.",
            "off": "Off. Manage turns it on, or guides you through it.",
            "paused": "Paused: kept, and not used.",
        }
        return states[current_home().settings.get("personal")]
    parent = f"Moon of {worlds.get(world.parent_id).name}" if world.parent_id else ""
    return " · ".join(filter(None, ["Archived" * world.archived, parent, world.description]))
