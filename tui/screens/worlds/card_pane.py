"""One pane of cards, with search, a selection and its actions."""

import asyncio
from functools import partial
from itertools import groupby

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, HorizontalGroup, Vertical, VerticalScroll
from textual.content import Content
from textual.message import Message
from textual.widgets import OptionList, Static

from core.agents.transcripts import NAMES
from core.base import clock
from core.base.errors import RefusedError
from core.base.text import one_line
from core.learning.kept import review_order
from core.manage import actions
from core.store import agent_usage, worlds
from core.store.chats import chats
from core.store.memories import cards
from core.store.memories.model import Card, Pane
from tui import phrases, safe
from tui.screens.dialogs import Editor, tick
from tui.screens.worlds import card_actions
from tui.screens.worlds.card_screen import CardScreen, details, go_to_source
from tui.screens.worlds.sweep import Sweep
from tui.tasks import current_home, task
from tui.widgets.chip import Chip
from tui.widgets.field import Field
from tui.widgets.list_box import ListBox

_PAGE = 30
_SIDE_BY_SIDE = 100  # columns
_EMPTY = {
    Pane.MEMORY: "Nothing here yet. Mention a deadline or a decision in a chat, or press n to write a memory.",
    Pane.RECENT: "What Heedful remembers on its own shows here for 14 days, so that you can check it.",
    Pane.REVIEW: "Nothing waits. Suggestions from imports, pasted notes and other tools come here, and no model sees them until you agree.",
    Pane.SET_ASIDE: "What you undo, replace or put away comes here. No model sees it, and you can restore it.",
}


class CardPane(Vertical):
    HELP = "Enter opens a card. Space selects several, and each action then applies to them all."
    BINDINGS = [
        *card_actions.BINDINGS,
        Binding("slash", "search", "Search", id="cards.search"),
        Binding("space", "select", "Select", id="cards.select"),
        Binding("a", "select_all", "Select all", show=False, id="cards.select-all"),
        Binding("A", "select_all(True)", "Select all of this kind", show=False, id="cards.select-kind"),
        Binding("n", "new", "New", tooltip="Write a memory", id="cards.new"),
        Binding("m", "source", "Go to the message", show=False, id="card.source"),
        Binding("f", "review_first", "Review before remembering", show=False, id="cards.review-first"),
        Binding("v", "sweep", "One at a time", tooltip="Go through Review one card at a time", id="cards.sweep"),
        Binding("down", "leave_search", show=False),
    ]

    class Searched(Message):
        pass

    def __init__(self) -> None:
        super().__init__()
        self.scope, self.pane = worlds.GENERAL, Pane.MEMORY
        self.search = Field(placeholder="Search (/)")
        self.list: ListBox[int] = ListBox()
        self._switch = Chip("", "", self.action_review_first)
        self._sweep = Chip("One at a time", "v", self.action_sweep)
        self._sessions: dict[int, int] = {}
        self._chips = {name: Chip("", "", partial(self.action_card, name), id=name) for name in card_actions.KEYS}
        self._preview, self._count = Static(), Static(id="selected")
        self._cards: dict[int, Card] = {}
        self._selected: set[int] = set()
        self._limit = _PAGE
        self._doubted: set[int] = set()
        self._rivals: dict[int, Card] = {}
        self._home, self._in_order = current_home(), asyncio.Lock()

    def compose(self) -> ComposeResult:
        yield HorizontalGroup(self.search, self._sweep, self._switch, id="tools")
        yield Horizontal(self.list, VerticalScroll(self._preview, id="preview", can_focus=False))
        yield HorizontalGroup(self._count, *self._chips.values(), classes="chips")

    def on_resize(self) -> None:
        self._show_actions()

    async def turn_to(self, scope: int, pane: Pane) -> None:
        self.scope, self.pane, self._limit, self._selected = scope, pane, _PAGE, set()
        self.list.show([])
        await self._load()

    def _ids(self, limit: int | None) -> list[int]:
        if self.pane is Pane.REVIEW:
            ids = cards.grouped_by_kind(review_order(self._home, [self.scope], self.search.value))
            self._sessions = agent_usage.sessions_behind(ids)
            return sorted(ids, key=lambda id: -self._sessions.get(id, 0))[:limit]
        return cards.pane_ids([self.scope], self.pane, self.search.value, limit)

    @task
    async def show(self) -> None:
        await self._load()

    async def _load(self) -> None:
        asked = self.scope, self.pane, self.search.value
        # Only Review's order needs a learner, and so the thread where they live.
        ids = await self._home.call(self._ids, self._limit) if self.pane is Pane.REVIEW else self._ids(self._limit)
        if asked != (self.scope, self.pane, self.search.value) or not self.is_attached:
            return
        self._cards = {card.id: card for card in cards.many(ids)}
        self._doubted = cards.awaiting_replacement(ids)
        self._rivals = cards.would_replace(ids) if self.pane is Pane.REVIEW else {}
        self._switch.display = self.pane is Pane.REVIEW
        self._sweep.display = self.pane is Pane.REVIEW and bool(ids)
        self.refresh_bindings()
        self._switch.relabel(f"{tick(worlds.get(self.scope).review_first)} Review before remembering", "f")
        self._draw()

    def _draw(self) -> None:
        empty = safe.muted("Nothing matches." if self.search.value else _EMPTY[self.pane])
        rows: list[tuple[Content, int | None]] = []
        for heading, group in groupby(self._cards.values(), self._heading):
            rows += [(safe.plain("\n" * bool(rows) + heading, "bold $primary"), None)] if heading else []
            rows += [(self._row(card), card.id) for card in group]
        self.list.show(rows or [(empty, None)], self.list.current)
        self._show_actions()

    def _heading(self, card: Card) -> str:
        if self.pane is Pane.REVIEW and card.id in self._sessions:
            chat = chats.get(self._sessions[card.id])
            return f"{NAMES.get(chat.agent, chat.agent)}, {clock.spell(chat.created_at)}: {one_line(chat.title, 36)}"
        return f"{card.kind.capitalize()}s" if self.pane is Pane.REVIEW else ""

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "sweep" or self.pane is Pane.REVIEW

    def action_sweep(self) -> None:
        self.app.push_screen(Sweep(self.scope))

    def _row(self, card: Card) -> Content:
        placement = card.placement(self.scope)
        why = (
            placement.reason
            if placement and placement.reason
            else phrases.origin(card)
            if card.origin != "said"
            else ""
        )
        notes = [*phrases.marks(card), *filter(None, [why]), f"noted {clock.spell(card.created_at)}"]
        doubt = safe.plain("may have changed", "$warning") if card.id in self._doubted else None
        mark = safe.plain("● ", "$accent") if card.id in self._selected else None
        return safe.joined(
            "\n",
            safe.joined("", mark, safe.line(card.text, limit=220)),
            safe.joined(" · ", safe.line(" · ".join(notes), safe.MUTED), doubt).pad_left(2),
            safe.line(f"would replace “{rival.text}”", "$warning", 70).pad_left(2)
            if (rival := self._rivals.get(card.id))
            else None,
        )

    def _show_actions(self) -> None:
        card = self._cards.get(self.list.current or 0)
        labels = card_actions.labels(card, self.scope) if card else {}
        for name, chip in self._chips.items():
            chip.display = name in labels and not (name == "edit" and self._selected)
            chip.relabel(labels.get(name, ""), card_actions.key_for(name))
        self._count.display = bool(self._selected)
        if self._selected:
            self._count.update(safe.plain(f"{len(self._selected):,}● ", "$accent"))
        self.query_one("#preview").display = is_wide = self.app.size.width >= _SIDE_BY_SIDE
        if is_wide:
            self._preview.update(details(card, cards.history(card.id)) if card else "")

    def on_option_list_option_highlighted(self, event: OptionList.OptionHighlighted) -> None:
        self._show_actions()
        if event.option_index >= self._limit - 5:
            self._limit *= 2
            self.show()

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        if id := self.list.values[event.option_index]:
            self.app.push_screen(CardScreen(id, self.scope))

    def on_input_changed(self) -> None:
        self._selected = set()
        self.show()
        self.post_message(self.Searched())

    def on_input_submitted(self) -> None:
        self.list.focus()

    def action_search(self) -> None:
        self.search.focus()

    def action_leave_search(self) -> None:
        self.list.focus()

    def action_select(self) -> None:
        if id := self.list.current:
            self._selected ^= {id}
            self._draw()
            if self.list.highlighted != self.list.option_count - 1:
                self.list.action_cursor_down()

    @task
    async def action_select_all(self, of_one_kind: bool = False) -> None:
        every = set(await current_home().call(self._ids, None))
        if of_one_kind and (card := self._cards.get(self.list.current or 0)):
            every = {id for id, kind in cards.kinds(list(every)).items() if kind == card.kind}
        self._selected = set() if self._selected == every else every
        self._draw()

    @task
    async def action_card(self, action: str) -> None:
        async with self._in_order:  # so that a second press finds the next card
            current = [self.list.current] if self.list.current else []
            if ids := current if action == "edit" else cards.existing(sorted(self._selected)) or current:
                await card_actions.perform(action, ids, self.scope)
                self._selected = set()
                await self._load()

    @task
    async def action_source(self) -> None:
        if self.list.current:
            go_to_source(self.list.current)

    @task
    async def action_new(self) -> None:
        home = current_home()

        async def accept(text: str) -> None:
            for refusal in (await home.call(actions.add, home, [text], [self.scope]))[1]:
                raise RefusedError(refusal.reason)

        await Editor(f"A memory for {worlds.get(self.scope).name}", accept=accept).ask()

    @task
    async def action_review_first(self) -> None:
        if self.pane is Pane.REVIEW:
            world = worlds.get(self.scope)
            await current_home().call(worlds.change, world, "review-first", "off" if world.review_first else "on")
