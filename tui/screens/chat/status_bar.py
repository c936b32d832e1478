"""Under the composer: the chat's Worlds and model, and what the last answer used."""

from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.widgets import Static

from core.base.text import one_line
from core.store import worlds
from core.store.chats.model import Chat, Message
from tui import safe
from tui.tasks import current_app, current_home
from tui.widgets.chip import Chip

if TYPE_CHECKING:
    from core.llm.provider import ModelFacts
    from tui.screens.chat.screen import ChatScreen


class StatusBar(Horizontal):
    def __init__(self, screen: "ChatScreen") -> None:
        super().__init__()
        self._chat = screen
        self._world = Chip("", "", lambda: screen.chat_actions.choose_world(), id="world")
        self._model_chip = Chip("", "", lambda: screen.chat_actions.choose_model(), id="model")
        self._badges, self._usage = Static(id="badges"), Static(id="usage")
        self.model: ModelFacts | None = None
        self._used = safe.plain("")
        self.was_cut = False

    def compose(self) -> ComposeResult:
        yield from (self._world, self._model_chip, self._badges, self._usage)

    def show(self, chat: Chat) -> None:
        settings, key = current_home().settings, current_app().key_for
        name = self.model.name if self.model else chat.model or settings.get("model")
        self._world.relabel(f"{one_line(worlds.names(chat.world_ids), 22)} ▾", key("chat.world", "f2"))
        self._model_chip.relabel(
            f"{one_line(name.removesuffix(':latest'), 22) or 'No model'} ▾", key("chat.model", "f3")
        )
        badges = _advisor_name(chat.advisor_id) if chat.advisor_id else []
        badges += (["temporary"] if chat.temporary else []) + (["scenario"] if chat.scenario else [])
        badges += (["no memory"] if not chat.use_memory else []) + (["not adding"] if not chat.add_memory else [])
        if self.model and self.model.remote:
            badges.append("cloud: memory is sent" if chat.use_memory and settings.is_on("cloud-memory") else "cloud")
        self._badges.update(safe.plain(" · ".join(badges), "$warning"))

    def show_model(self, model: "ModelFacts | None") -> None:
        if model != self.model:
            self.model = model
            self.show(self._chat.conversation.chat)

    def show_work(self, doing: str) -> None:
        """What a quiet-time job is doing takes the place of the last answer's figures."""
        self._usage.update(safe.plain(doing) if doing else self._used)

    def show_usage(self, answer: Message | None) -> None:
        stats = answer.stats if answer else {}
        parts = []
        if window := stats.get("window"):
            parts.append(
                f"window {min(1, (stats.get('prompt', stats['context']) + stats.get('tokens', 0)) / window):.0%} full"
            )
        if stats.get("tokens") and stats.get("seconds"):
            parts.append(f"{stats['tokens'] / stats['seconds']:.0f} tok/s")
        cut = [safe.plain("some left out", "$warning")] if answer and self.was_cut else []
        self._used = safe.joined(" · ", *cut, *map(safe.plain, parts))
        self.show_work("")


def _advisor_name(id: int) -> list[str]:
    from core.store import advisors

    return [advisor.name] if (advisor := advisors.get(id)) else []
