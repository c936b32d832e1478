"""One memory in full: where it came from, what became of it, and which answers used it."""

from collections.abc import Iterable
from functools import partial

from textual.binding import Binding
from textual.containers import HorizontalGroup, VerticalScroll
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Static

from core.agents.transcripts import NAMES
from core.base import clock
from core.base.errors import HeedfulError
from core.base.text import counted, one_line
from core.store import agent_usage
from core.store.chats import chats
from core.store.memories import cards
from core.store.memories.model import Card, History, Role
from tui import phrases, safe
from tui.screens.dialogs import Dialog
from tui.screens.worlds import card_actions
from tui.tasks import current_app, task
from tui.widgets.chip import Chip

_STATES = {"memory": "Memory", "review": "Review", "set-aside": "Set aside"}


class CardScreen(Dialog[None]):
    HELP = "Every memory shows the words that it came from, and each change to it."
    BINDINGS = [*card_actions.BINDINGS, Binding("m", "source", "Go to the message", id="card.source")]

    def __init__(self, id: int, scope: int | None = None) -> None:
        super().__init__("A memory", hint="m go to the message · esc close")
        self.add_class("wide")
        self._memory_id, self._scope = id, scope
        self._details, self._chips = Static(classes="words"), HorizontalGroup(classes="chips")

        self._chips.styles.margin = (1, 0, 0, 0)

    def body(self) -> Iterable[Widget]:
        return VerticalScroll(self._details, classes="fill"), self._chips

    def on_mount(self) -> None:
        self.memory_changed()

    @task
    async def memory_changed(self) -> None:
        async with self.lock:
            if not (found := cards.many([self._memory_id])):
                self.finish(None)
                return
            self._details.update(details(found[0], cards.history(self._memory_id)))
            await self._chips.remove_children()
            actions = card_actions.labels(found[0], self._scope).items()
            await self._chips.mount_all(
                Chip(label, card_actions.key_for(name), partial(self.action_card, name)) for name, label in actions
            )

    @task
    async def action_card(self, action: str) -> None:
        await card_actions.perform(action, [self._memory_id], self._scope)

    @task
    async def action_source(self) -> None:
        go_to_source(self._memory_id)


def go_to_source(id: int) -> None:
    message = next((evidence.message_id for evidence in cards.evidence(id) if evidence.message_id), None)
    if message is None:
        raise HeedfulError("This memory has no message to go to. Its card says where it came from.")
    current_app().chat_screen.open(chats.of_message(message), message)


def details(card: Card, history: History) -> Content:
    facts = [*phrases.marks(card), phrases.origin(card), *(["approved by you"] if card.approved else [])]
    states = [f"{p.scope}: {_STATES[p.state]}{f' ({p.reason})' if p.reason else ''}" for p in card.placements]
    sections = {
        "Evidence": [
            safe.line(f"“{e.quote}”", limit=600)
            + safe.muted("\n")
            + safe.line(f"{e.source} · {clock.spell(e.at)}", safe.MUTED)
            for e in history.evidence[-20:]
            if e.role is not Role.CONTEXT
        ],
        "Takes up": [safe.line(f"“{words}”", limit=600) for words in card.refers_to],
        "Replaces" if card.state.value == "memory" else "Would replace": [
            safe.line(old.text) for old in history.replaces
        ],
        "Replaced by": [safe.line(new.text) for new in history.replaced_by],
        "Changes": [
            safe.muted(f"{clock.spell(change.at)}  ") + safe.line(change.text) for change in history.changes[-40:]
        ],
        "Given to": [
            safe.plain(NAMES.get(agent, agent)) + safe.muted(f"  in {counted(count, 'session')}")
            for agent, count in agent_usage.sessions_given(card.id).items()
        ],
        "Used in answers": [
            safe.muted(f"{clock.spell(a.at)}  ")
            + safe.line(f"“{one_line(a.quote, 50)}”")
            + safe.line(f"in the chat {a.source}", safe.MUTED, 52).pad_left(1)
            for a in history.answers
        ],
    }
    head = safe.joined(
        "\n", safe.plain(card.text, "bold"), safe.muted(" · ".join(facts)), safe.muted(" · ".join(states))
    )
    return safe.joined(
        "\n\n",
        head,
        *(safe.joined("\n", safe.plain(title, "$primary"), *lines) for title, lines in sections.items() if lines),
    )
