"""One message on screen: the user's, or an answer as it streams in."""

from typing import Any

from markdown_it import MarkdownIt
from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.timer import Timer
from textual.widget import Widget
from textual.widgets import Markdown, Static

from core.chat.model import Message
from core.text import counted, printable
from tui import safe
from tui.tasks import current_app

FRAME_SECONDS = 0.06  # drawing every token would take the processor from the model
_SHOWN_CHARACTERS = 3000
_SHOWN_ANSWER = 60_000
_STATES = {
    "stopped": "Stopped. /continue carries on.",
    "partial": "Interrupted. /continue carries on.",
    "broken": "Broken off. /continue carries on, and /retry starts again.",
    "cut": "Cut off at the length limit. /continue carries on.",
}
_SHARED = [
    Binding("c", "deed('copy')", "Copy", id="message.copy"),
    Binding("f", "deed('fork_at')", "Fork", tooltip="Fork the chat from here", id="message.fork"),
    Binding("m", "deed('remember_message')", "Remember", tooltip="Make a memory of it", id="message.remember"),
]


def parser() -> MarkdownIt:
    return MarkdownIt("gfm-like", {"html": False})  # or `List<int>` would vanish as a tag


class MessageView(Widget, can_focus=True):
    message: Message

    def action_deed(self, name: str) -> None:
        if self.message.id:
            getattr(current_app().chat_screen.deeds, name)(self.message)


class UserMessage(MessageView):
    HELP = "A message of yours. Editing it undoes what was remembered from it."
    BINDINGS = [
        Binding("e", "deed('edit')", "Edit", tooltip="Edit and resend", id="message.edit"),
        *_SHARED,
        Binding("x", "deed('mark')", "Correction", tooltip="Mark as a correction", id="message.correction"),
    ]

    def __init__(self, message: Message) -> None:
        super().__init__()
        self.message = message

    def render(self) -> Content:
        text = self.message.text
        rest = (
            safe.muted(f"… {len(text) - _SHOWN_CHARACTERS:,} more characters")
            if len(text) > _SHOWN_CHARACTERS
            else None
        )
        files = (safe.line(f"Attached: {file.name}", safe.MUTED) for file in self.message.attachments)
        return safe.joined("\n", safe.plain(text[:_SHOWN_CHARACTERS]), rest, *files)


class Thinking(Static):
    def on_click(self) -> None:
        self.query_ancestor(AnswerView).action_thinking()


class AnswerView(MessageView):
    HELP = "An answer."
    BINDINGS = [
        *_SHARED,
        Binding("y", "deed('copy_code')", "Code", tooltip="Copy a code block", id="answer.code"),
        Binding("i", "deed('show_given')", "Memories", tooltip="The memories that it was given", id="answer.memories"),
        Binding("t", "thinking", "Thinking", tooltip="Show or hide its thinking", id="answer.thinking"),
    ]

    def __init__(self, message: Message | None = None) -> None:
        """With no message, it waits for one to stream in."""
        super().__init__()
        self.message = message or Message("assistant", "")
        self._streaming = message is None
        self._text, self._thought, self._drawn, self._expanded = self.message.text, self.message.thinking, 0, False
        self._markdown = Markdown(
            printable(self._text[:_SHOWN_ANSWER]) or None, parser_factory=parser, open_links=False
        )
        self._thinking, self._state = Thinking(classes="thinking"), Static(classes="state")
        self._timer: Timer | None = None

    def compose(self) -> ComposeResult:
        yield from (self._thinking, self._markdown, self._state)

    def on_mount(self) -> None:
        self._show_state()
        if self._streaming:
            self._timer = self.set_interval(FRAME_SECONDS, self._draw)

    def check_action(self, action: str, parameters: tuple[Any, ...]) -> bool:
        return action != "thinking" or bool(self._thought)

    def extend(self, text: str, thinking: str) -> None:
        self._text += text
        self._thought += thinking

    async def finish(self, message: Message) -> None:
        async with self.lock:
            self._streaming = False
            self.message, self._text, self._thought = message, message.text, message.thinking
            # Streaming parses the end by itself; only the whole text settles what a split fence or list meant.
            await self._markdown.update(printable(self._text[:_SHOWN_ANSWER]))
        if self._timer:
            self._timer.stop()
        self._show_state()

    async def _draw(self) -> None:
        async with self.lock:
            if self._streaming:
                fresh, self._drawn = self._text[self._drawn : _SHOWN_ANSWER], len(self._text)
                if fresh:
                    await self._markdown.append(printable(fresh))
                self._show_state()

    def _show_state(self) -> None:
        waiting = self._streaming and not self._text and not self._thought
        state = "…" if waiting else "" if self._streaming else _STATES.get(self.message.status, "")
        state = "The rest is too long to show. Copy or export it." if len(self._text) > _SHOWN_ANSWER else state
        label = (
            "Thinking…"
            if self._streaming and not self._text
            else f"Thought for {counted(len(self._thought.split()), 'word')}"
        )
        thought = f"▾ {label}\n{self._thought.strip()}" if self._expanded else f"▸ {label}"
        for widget, text in ((self._state, state), (self._thinking, thought if self._thought.strip() else "")):
            widget.display = bool(text)
            if text and str(widget.content) != text:
                widget.update(safe.plain(text))

    def action_thinking(self) -> None:
        self._expanded = not self._expanded
        self._show_state()

    def on_markdown_link_clicked(self, event: Markdown.LinkClicked) -> None:
        """A model's link is never opened, only copied."""
        event.stop()
        current_app().copy(event.href)
