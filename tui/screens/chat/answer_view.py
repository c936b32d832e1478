"""An answer as it streams in. It is one widget however long, so a token costs the same in any chat."""

import time
from collections.abc import Sequence
from textwrap import indent
from typing import Any

from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual import events
from textual.binding import Binding
from textual.geometry import Region, Size
from textual.selection import Selection
from textual.strip import Strip

from core.base.text import counted, printable
from core.store.chats.model import Called, Message
from tui import phrases
from tui.markdown import Typesetter, console_for
from tui.screens.chat.messages import SHARED_BINDINGS, MessageView
from tui.tasks import current_app

FRAME_SECONDS = 0.06  # drawing every token would take the processor from the model
_SHOWN = 60_000
_STATES = {
    "stopped": "Stopped. /continue carries on.",
    "partial": "Interrupted. /continue carries on.",
    "broken": "Broken off. /continue carries on, and /retry starts again.",
    "cut": "Cut off at the length limit. /continue carries on.",
}


class AnswerView(MessageView):
    HELP = "An answer."
    BINDINGS = [
        *SHARED_BINDINGS,
        Binding("y", "message('copy_code')", "Code", tooltip="Copy a code block", id="answer.code"),
        Binding(
            "i", "message('show_given')", "Memories", tooltip="The memories that it was given", id="answer.memories"
        ),
        Binding("t", "thinking", "Unfold", tooltip="Show or hide its thinking and tool calls", id="answer.thinking"),
        Binding("s", "message('show_sources')", "Sources", tooltip="Open a source", id="answer.sources"),
    ]

    def __init__(self, message: Message | None = None) -> None:
        """With no message, it waits for one to stream in."""
        super().__init__()
        self.message = message or Message("assistant", "")
        self._streaming = message is None
        self._text, self._thought, self._expanded = self.message.text, self.message.thinking, False
        self._typesetter: Typesetter | None = None
        self._lines: list[Strip] = []
        self._ground = Style()
        self._is_due, self._pause = False, FRAME_SECONDS
        self._calls, self._notices, self._waiting_for = self.message.calls, list[str](), "Starting"

    def on_mount(self) -> None:
        self.app.theme_changed_signal.subscribe(self, lambda _: self._set_afresh())

    def check_action(self, action: str, parameters: tuple[Any, ...]) -> bool:
        has_none = (
            not (self._thought or self._calls)
            if action == "thinking"
            else parameters == ("show_sources",) and not self.message.sources
        )
        return not has_none

    def wait_for(self, what: str) -> None:
        self._waiting_for = what
        self._redraw()

    def show_calls(self, calls: Sequence[Called]) -> None:
        self._calls = list(calls)
        self._redraw()

    def notice(self, notices: Sequence[str]) -> None:
        self._notices += notices
        self._redraw()

    def extend(self, text: str, thinking: str, was_thinking: bool = False) -> None:
        if was_thinking:
            self._text, self._thought = "", self._thought + self._text
            self._set_afresh()
        is_first = not (self._text or self._thought)
        self._text += text
        self._thought += thinking
        if is_first:
            self._redraw()
        elif not self._is_due:
            self._is_due = True
            self.set_timer(self._pause, self._redraw)

    def finish(self, message: Message) -> None:
        self._streaming = False
        is_other = not message.text.startswith(self._text)
        self.message, self._text, self._thought = message, message.text, message.thinking
        self._calls = message.calls
        (self._set_afresh if is_other else self._redraw)()

    def action_thinking(self) -> None:
        self._expanded = not self._expanded
        self._redraw()

    def on_click(self, event: events.Click) -> None:
        """A model's link is never opened, only copied."""
        if href := event.style.meta.get("href"):
            current_app().copy(href)
        elif event.style.meta.get("thinking"):
            self.action_thinking()
        elif event.style.meta.get("sources"):
            self.action_message("show_sources")

    def _set_afresh(self) -> None:
        if self._typesetter:  # at once: the layout does not ask an earlier turn for its height again
            self._typesetter = Typesetter(console_for(self.app.theme_variables), self._typesetter.width)
            self._set(self._typesetter)
        self.refresh(layout=True)

    def _redraw(self) -> None:
        self._is_due = False
        if self._typesetter:
            before, began = self._lines, time.monotonic()
            self._set(self._typesetter)
            self._pause = max(FRAME_SECONDS, 5 * (time.monotonic() - began))  # a huge block is drawn less often
            if len(before) != len(self._lines):
                self.refresh(layout=True)
            elif changed := [
                y for y, (old, new) in enumerate(zip(before, self._lines, strict=True)) if old is not new and old != new
            ]:
                self.refresh(Region(0, changed[0], self.size.width, changed[-1] - changed[0] + 1))

    def _set(self, typesetter: Typesetter) -> None:
        muted = typesetter.console.get_style("muted")
        folded = "\n".join(filter(None, [self._thinking(), *map(self._call, self._calls)]))
        sources = f"Sources: {phrases.cited(self.message.sources)}" if self.message.sources else ""
        self._lines = [
            *typesetter.plain(Text(printable("\n".join(self._notices)), muted + Style(italic=True))),
            *typesetter.plain(Text(printable(folded), muted + Style(meta={"thinking": True}))),
            *typesetter.lines(printable(self._text[:_SHOWN])),
            *typesetter.plain(
                Text(
                    printable(sources and f"{sources} · {current_app().key_for('chat.sources', 'f5')} opens"),
                    muted + Style(meta={"sources": True}),
                )
            ),
            *typesetter.plain(Text(self._state(), muted)),
        ]

    def _call(self, call: Called) -> str:
        head = phrases.called(call, running=self._streaming)
        return (
            f"▾ {head}\n{indent(call['arguments'][:2000], '  ')}\n{indent(call['result'], '  ')}"
            if self._expanded
            else f"▸ {head}"
        )

    def _thinking(self) -> str:
        if not (thought := self._thought.strip()):
            return ""
        is_thinking = self._streaming and not self._text
        label = "Thinking…" if is_thinking else f"Thought for {counted(len(thought.split()), 'word')}"
        return f"▾ {label}\n{thought[:_SHOWN]}" if self._expanded else f"▸ {label}"

    def _state(self) -> str:
        if len(self._text) > _SHOWN:
            return "The rest is too long to show. Copy or export it."
        if self._streaming:
            return "" if self._text or self._thought or self._calls else f"{self._waiting_for}… esc stops"
        return _STATES.get(self.message.status, "")

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        if self._typesetter is None or self._typesetter.width != width:
            self._typesetter = Typesetter(console_for(self.app.theme_variables), width)
            self._set(self._typesetter)
        return len(self._lines)

    def render_lines(self, crop: Region) -> list[Strip]:
        self._ground = self.rich_style  # which is slow to work out
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        line = self._lines[y] if y < len(self._lines) else Strip([])
        if self.text_selection and (span := self.text_selection.get_span(y)):
            edges = [Text(line.text[:edge] if edge >= 0 else line.text).cell_len for edge in span]
            marked = Strip(
                Segment.apply_style(
                    line.crop(*edges), post_style=self.screen.get_component_rich_style("screen--selection")
                )
            )
            line = Strip.join([line.crop(0, edges[0]), marked, line.crop(edges[1])])
        return line.apply_style(self._ground).adjust_cell_length(self.size.width, self._ground).apply_offsets(0, y)

    def get_selection(self, selection: Selection) -> tuple[str, str] | None:
        return selection.extract("\n".join(line.text.rstrip() for line in self._lines)), "\n"
