"""Exactly what a model would be sent, and why."""

from typing import Any

from textual.app import ComposeResult
from textual.containers import HorizontalGroup, Vertical, VerticalScroll
from textual.content import Content
from textual.timer import Timer
from textual.widgets import Input, Static

from core.chat import turn
from core.context.builder import Context
from core.context.picking import Pick
from core.store.chats import tokens
from core.store.chats.conversation import Conversation
from core.store.chats.model import Attachment
from tui import safe
from tui.tasks import current_app, current_home, task
from tui.widgets.chip import Chip
from tui.widgets.field import Field

_SHOWN = 20_000


class ContextView(Vertical):
    HELP = "This is built by the same code as the real request. Type a message to see which memories it would bring."
    DEFAULT_CSS = """
    ContextView { height: 1fr; }
    ContextView > HorizontalGroup { margin-bottom: 1; }
    ContextView Input.field { width: 1fr; margin: 0 1; }
    ContextView VerticalScroll { padding: 0 1; }
    """

    def __init__(
        self, conversation: Conversation, text: str = "", attachments: tuple[Attachment, ...] = (), manage: Any = None
    ) -> None:
        super().__init__()
        self.conversation, self._text, self._attachments, self._manage = conversation, text, attachments, manage
        self.input = Field(safe.line(text, limit=4000).plain, "Try a message", select_on_focus=False)
        self._first_value = self.input.value
        self.body = Static()
        self._waiting: Timer | None = None

    def compose(self) -> ComposeResult:
        yield HorizontalGroup(
            self.input, Chip("Manage memory", current_app().key_for("context.manage", "ctrl+o"), self._manage)
        )
        yield VerticalScroll(self.body)

    def on_mount(self) -> None:
        self.show()

    def on_input_changed(self, event: Input.Changed) -> None:
        event.stop()
        if self._waiting:
            self._waiting.stop()
        self._waiting = self.set_timer(0.2, self.show)

    @task
    async def show(self) -> None:
        home, typed = current_home(), self.input.value
        said = turn.Said(
            self._text if typed == self._first_value else typed, self._attachments
        )  # a draft keeps its lines
        model = await home.models.expected(self.conversation.chat.model)
        context = await turn.look_ahead(home, self.conversation, said, model)
        if typed == self.input.value:
            self.body.update(_describe(context))


def _describe(context: Context) -> Content:
    parts = " · ".join(f"{name} {count:,}" for name, count in context.parts.items() if count)
    total = safe.plain(f"About {context.tokens:,} of {context.model.window:,} tokens", "bold") + safe.muted(
        f"  {parts}"
    )
    warnings = [safe.plain(text, "$warning") for text in [*context.notices, context.problem] if text]
    sent = _picks("Memories sent", context.memories) or safe.muted(
        "No memories go with the next request so far. A small Memory goes in whole, and a large one by relevance. "
        "To see what an earlier answer was given, focus it and press i."
    )
    cited = [
        safe.line(f"{each.source}, {each.place}") + safe.line(each.text, safe.MUTED, 60).pad_left(2)
        for each in context.passages
    ]
    passages = safe.joined("\n• ", safe.plain("Passages sent", "bold"), *cited) if cited else None
    lessons = (
        safe.joined("\n• ", safe.plain("The advisor's lessons", "bold"), *map(safe.line, context.lessons))
        if context.lessons
        else None
    )
    messages = [
        safe.plain(message["role"], "$primary")
        + safe.muted(f"  {tokens.estimate(message['content']):,} tokens\n")
        + _content(message["content"])
        for message in context.messages
    ]
    request = safe.plain("The request\n", "bold") + safe.joined("\n\n", *messages)
    return safe.joined(
        "\n\n",
        safe.joined("\n", total, *warnings),
        sent,
        passages,
        lessons,
        _picks("Left out", context.left_out),
        request,
    )


def _content(text: str) -> Content:
    return safe.plain(text[:_SHOWN]) + safe.muted(
        f"\n… and {len(text) - _SHOWN:,} more characters" if len(text) > _SHOWN else ""
    )


def _picks(title: str, picks: list[Pick]) -> Content | None:
    lines = [
        safe.muted("• ") + safe.line(pick.card.text, limit=160) + safe.line(pick.why, safe.MUTED).pad_left(2)
        for pick in picks
    ]
    return safe.joined("\n", safe.plain(title, "bold"), *lines) if picks else None
