"""A World's topic pages."""

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, HorizontalGroup, Vertical, VerticalScroll
from textual.content import Content
from textual.widgets import OptionList, Static

from core.base import clock
from core.manage import topics
from core.manage.topics import Page
from tui import safe
from tui.screens.dialogs import Menu, row
from tui.screens.worlds.card_screen import CardScreen
from tui.tasks import current_app, current_home, task
from tui.widgets.chip import Chip
from tui.widgets.field import Field
from tui.widgets.list_box import ListBox

_LISTED, _SHOWN = 300, 100


class TopicsView(Vertical):
    HELP = "A page gathers what Memory holds about one person or thing. Enter opens one of its cards or chats."
    BINDINGS = [
        Binding("slash", "search", "Search", id="topics.search"),
        Binding("m", "merge", "Merge into another page", show=False, id="topics.merge"),
    ]

    def __init__(self, scope: int) -> None:
        super().__init__()
        self._scope, self._home = scope, current_home()
        self._search, self._page = Field(placeholder="Search (/)"), Static()
        self.list: ListBox[str] = ListBox()
        self.page: Page | None = None

    def compose(self) -> ComposeResult:
        yield HorizontalGroup(
            self._search, Chip("Open", "enter", self._open), Chip("Merge", "m", self.action_merge), id="tools"
        )
        yield Horizontal(self.list, VerticalScroll(self._page, id="page"))

    def on_mount(self) -> None:
        self.list.focus()
        self.show()

    def on_input_changed(self) -> None:
        self.show()

    def on_input_submitted(self) -> None:
        self.list.focus()

    def action_search(self) -> None:
        self._search.focus()

    @task
    async def show(self) -> None:
        found = await self._home.call(topics.in_world, self._scope, self._search.value)
        self.list.show(
            [(row(topic.name, str(len(topic.memory_ids))), topic.name) for topic in found[:_LISTED]], self.list.current
        )
        if not found:
            self.page = None
            self._page.update(safe.muted("No pages. Each person, client and project that Memory names gets one."))

    @task
    async def on_option_list_option_highlighted(self) -> None:
        if name := self.list.current:
            self.page = await self._home.call(topics.page, self._scope, name)
            self._page.update(_describe(self.page))

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        event.stop()
        self._open()

    @task
    async def _open(self) -> None:
        if page := self.page:
            rows = [(row(card.text), card.id) for card in page.memories[:_SHOWN]]
            rows += [(row(f"Chat {chat.id}", summary), -n) for n, (chat, summary) in enumerate(page.chats, start=1)]
            chosen = await Menu(page.topic.name, rows).ask() or 0
            if chosen > 0:
                self.app.push_screen(CardScreen(chosen, self._scope))
            elif chosen:
                current_app().chat_screen.open(page.chats[-chosen - 1][0])

    @task
    async def action_merge(self) -> None:
        if self.page and (name := self.page.topic.name):
            others = [
                (row(topic.name), topic.name)
                for topic in await self._home.call(topics.in_world, self._scope)
                if topic.name != name
            ]
            parting = [(row("Part the merged pages again"), name)] if self.page.topic.also else []
            if into := await Menu(f"Merge {name} into", parting + others[:_LISTED]).ask():
                await (
                    self._home.call(topics.unmerge, self._scope, name)
                    if into == name
                    else self._home.call(topics.merge, self._scope, name, into)
                )
                self.show()


def _describe(page: Page) -> Content:
    entries = {
        card: safe.muted("• ") + safe.line(card.text) + safe.line(card.source, safe.MUTED).pad_left(2)
        for card in page.memories[:_SHOWN]
    }
    sections = {
        "Facts": [line for card, line in entries.items() if card.kind != "relationship"],
        "Relationships": [line for card, line in entries.items() if card.kind == "relationship"],
        "Related": [safe.line(", ".join(page.related))] if page.related else [],
        "Chats": [safe.muted(f"{clock.spell(chat.updated_at)}  ") + safe.line(summary) for chat, summary in page.chats],
        "Changes": [safe.line(f"{clock.spell(change.at)}  {change.text}", safe.MUTED) for change in page.changes[:15]],
    }
    head = safe.joined(
        " · also ", safe.line(page.topic.name, "bold"), safe.line(", ".join(page.topic.also), safe.MUTED)
    )
    return safe.joined(
        "\n\n",
        head,
        *(safe.joined("\n", safe.plain(title, "$primary"), *lines) for title, lines in sections.items() if lines),
    )
