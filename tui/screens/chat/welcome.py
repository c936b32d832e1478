"""The home screen, shown while a chat is still empty."""

from collections.abc import Callable
from functools import partial

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content
from textual.widgets import OptionList, Static

from core.base import clock
from core.base.text import counted
from core.store import worlds
from core.store.chats.model import Chat
from tui import safe
from tui.tasks import current_app, current_home
from tui.widgets.list_box import ListBox

Row = tuple[Content, Callable[[], None] | None]
_WIDTH, _WIDE, _WIDE_FROM, _FOR_A_DETAIL = 72, 96, 132, 26  # columns


class _Offers(ListBox[Callable[[], None]]):
    FOCUS_ON_CLICK = False  # typing goes on in the composer


class Welcome(Vertical):
    HELP = "Near deadlines, suggestions that wait in Review, and recent chats. Enter opens one."

    def __init__(self) -> None:
        super().__init__()
        self._greeting = Static(id="greeting")
        self._list, self._width = _Offers(), _WIDTH

    def compose(self) -> ComposeResult:
        yield from (self._greeting, self._list)

    def show(self, chat: Chat) -> None:
        self._width = _WIDE if self.app.size.width >= _WIDE_FROM else _WIDTH
        rows = [] if chat.temporary or chat.scenario else self._rows()
        self._width = self._width if rows else _WIDTH
        self.set_class(self._width == _WIDE, "wide")
        self._greeting.update(_greeting(chat, is_new=not rows))
        if not (rows or chat.temporary or chat.scenario):
            actions = current_app().chat_screen
            rows = [
                (self._row("Bring in ChatGPT or Claude history", "/import"), lambda: actions.chat_actions.import_()),
                (self._row("Connect Claude Code or Codex", "/agents"), lambda: actions.chat_actions.show_agents()),
            ]
        self._list.show(rows)
        self._list.display = bool(rows)

    def _rows(self) -> list[Row]:
        from core.manage.coming_up import coming_up
        from core.store import agent_usage
        from core.store.chats import chats
        from tui import phrases

        screen, soon = current_app().chat_screen, coming_up(current_home().settings, 3)
        coming: list[Row] = [
            (self._row(card.text, phrases.when_and_where(card)), partial(self._open_card, card.id))
            for card in soon.deadlines
            if card.due and card not in dict(soon.unanswered[:2])
        ]
        coming += [
            (self._row(f"{counted(count, 'suggestion')} in Review", world.name), partial(self._review, world.id))
            for world, count in soon.waiting[:2]
        ]
        if soon.waiting and (from_agents := agent_usage.waiting()):
            coming.append((self._row(f"{from_agents:,} from coding agents", "in Review"), self._review_agents))
        coming += [
            (self._row(card.text, "may have changed"), partial(screen.open, chats.of_message(message), message))
            for card, message in soon.unanswered[:2]
        ]
        recent: list[Row] = [
            (
                self._row(
                    chat.title,
                    f"{worlds.names(chat.world_ids)} · {clock.relative(chat.updated_at.astimezone().date())}"
                    + " · draft" * bool(chat.draft),
                ),
                partial(screen.open, chat),
            )
            for chat in chats.recent(4)
        ]
        sections = [
            [(safe.plain(title, "bold $primary"), None), *rows, (Content(" "), None)]
            for title, rows in (("Coming up", coming), ("Recent chats", recent))
            if rows
        ]
        return [row for section in sections for row in section][:-1]

    def _row(self, text: str, detail: str) -> Content:
        """A long detail takes its room from the text."""
        aside = safe.line(detail, safe.MUTED, self._width // 2)
        room = self._width - max(_FOR_A_DETAIL, aside.cell_length + 2) - 2
        return safe.joined("  ", safe.cut(safe.line(text or "Untitled"), room).truncate(room, pad=True), aside)

    def _open_card(self, id: int) -> None:
        from tui.screens.worlds.card_screen import CardScreen

        self.app.push_screen(CardScreen(id))

    def _review(self, world_id: int) -> None:
        from tui.screens.worlds.screen import WorldsScreen

        self.app.push_screen(WorldsScreen(world_id, "review"))

    def _review_agents(self) -> None:
        from core.store import agent_usage
        from core.store.memories import cards
        from core.store.memories.model import Pane

        theirs = {
            world.id: len(agent_usage.sessions_behind(cards.pane_ids([world.id], Pane.REVIEW, "", None)))
            for world in worlds.all_worlds()
        }
        self._review(max(theirs, key=theirs.__getitem__))

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        if run := self._list.values[event.option_index]:
            run()


def _greeting(chat: Chat, *, is_new: bool) -> Content:
    if chat.temporary:
        return safe.plain("Temporary chat\n", "bold") + safe.muted(
            "It can read memory. Nothing is stored, and nothing is learned."
        )
    if chat.scenario:
        return safe.plain("Scenario\n", "bold") + safe.muted(
            "A what-if. Nothing is remembered; /remember marks an outcome for later."
        )
    head = safe.plain("Heedful", "bold $primary") + safe.muted("  remembers what you tell it, on this machine.")
    if not is_new:
        return head
    points = {
        "Just chat. ": "Lasting facts, such as dates, decisions and who does what,\n"
        "are noted in your own words. You see each one, and one key undoes it.",
        "Worlds ": f"keep projects apart. You are in {worlds.names(chat.world_ids)}; {current_app().key_for('chat.world', 'f2')} makes another.",
    }
    example = (
        safe.muted("Try: ")
        + safe.plain("“The launch is on 3 May”", "$accent")
        + safe.muted(", and ask about it in any later chat.")
    )
    return safe.joined(
        "\n\n", head, *(safe.plain(lead, "bold") + safe.muted(rest) for lead, rest in points.items()), example
    )
