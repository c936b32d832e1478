"""A World at a glance."""

from collections.abc import Sequence
from datetime import timedelta

from textual.content import Content
from textual.widgets import OptionList

from core.base import clock
from core.base.text import counted, one_line
from core.manage import overview
from core.store.memories.model import Card
from tui import safe
from tui.screens.worlds.card_screen import CardScreen
from tui.tasks import current_home, task
from tui.widgets.list_box import ListBox

_EMPTY = (
    "Once this World has memories, this shows what is due, who and what they are about, and what changed this week."
)


class OverviewView(ListBox[int]):
    HELP = "Enter opens a card."

    def __init__(self, scope: int) -> None:
        super().__init__()
        self._scope = scope
        self.add_class("unwrapped")

    def on_mount(self) -> None:
        self.focus()

    def on_resize(self) -> None:
        self.load()

    @task
    async def load(self) -> None:
        found = await current_home().call(overview.of_world, self._scope)
        width = min(max(self.size.width - 4, 30), 100)
        due: list[tuple[Content, int | None]] = [(_due(n, card), card.id) for n, card in enumerate(found.due, 1)]
        sections: dict[str, Sequence[tuple[Content, int | None]]] = {
            "Due": [(_timeline(found.due, width), None), *due] if due else [],
            "People and topics": [(_topic(*each), None) for each in found.topics],
            "This week": [(_change(*each), each[0].id) for each in found.changed],
            "Review": [(safe.plain(f"{counted(found.waiting, 'card')} to look at"), None)] if found.waiting else [],
        }
        rows = [
            row
            for title, rows in sections.items()
            if rows
            for row in [(safe.plain(title, "bold $primary"), None), *rows, (Content(" "), None)]
        ]
        self.set_class(bool(rows), "unwrapped")
        self.show(rows[:-1] or [(safe.muted(_EMPTY), None)])

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        if id := self.values[event.option_index]:
            self.app.push_screen(CardScreen(id, self._scope))


def _timeline(due: Sequence[Card], width: int) -> Content:
    """Each deadline's number, at its place between today and the last."""
    today, days = clock.today(), [card.due for card in due if card.due]
    last = max(*days, today + timedelta(14))
    end, cells = f" {last.day} {last:%b}", list[Content | None]([None] * (width - 14))
    for number, day in enumerate(days, 1):
        place = round(max(0, (day - today).days) / (last - today).days * (len(cells) - 1))
        free = min((n for n, cell in enumerate(cells) if cell is None), key=lambda n: abs(n - place))
        cells[free] = safe.plain(str(number), "bold $warning" if day < today else "bold $accent")
    return safe.muted("today ") + Content().join(cell or safe.muted("─") for cell in cells) + safe.muted(end)


def _due(number: int, card: Card) -> Content:
    when = clock.relative(card.due) if card.due else ""
    return (
        safe.plain(f"{number} ", "$warning" if card.is_past else "$accent")
        + safe.muted(f"{when:<14} ")
        + safe.line(card.text)
    )


def _topic(name: str, count: int, links: list[str]) -> Content:
    return safe.plain(f"{one_line(name, 20):<20}", "$foreground") + safe.muted(
        f" {counted(count, 'memory', 'memories'):<12}" + (f" ── {', '.join(links)}" if links else "")
    )


def _change(card: Card, old: Card | None) -> Content:
    return (
        safe.plain("~ ", "$accent") + safe.changed(old.text, card.text)
        if old
        else safe.plain("+ ", "$success") + safe.line(card.text)
    )
