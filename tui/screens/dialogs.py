"""Small questions: confirm, choose, type a line, write a text."""

from collections.abc import Awaitable, Callable, Iterable, Sequence
from functools import partial
from typing import Any, TypeVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import HorizontalGroup, Vertical, VerticalScroll
from textual.content import Content
from textual.screen import ModalScreen
from textual.widget import Widget
from textual.widgets import Input, OptionList, Static

from core.base.errors import HeedfulError
from core.base.text import printable
from tui import safe
from tui.tasks import current_app, task
from tui.widgets.chip import Chip
from tui.widgets.field import Field
from tui.widgets.list_box import ListBox
from tui.widgets.text_box import TextBox

T = TypeVar("T")
_SCROLLS_FROM = 500  # characters
Accept = Callable[[str], Awaitable[object]]


class Dialog(ModalScreen[T | None]):
    BINDINGS = [
        Binding("escape", "cancel", "Close", id="dialog.close"),
        Binding("f1", "app.help", "Help", show=False, id="app.help"),
    ]
    closes_for_words = True  # if it has no field, so that no letter of a sentence is taken for a command
    result_of_typing: T | None = None

    def __init__(self, title: str, words: str = "", hint: str = "") -> None:
        super().__init__()
        self._title, self._words, self._hint = title, words, hint

    def compose(self) -> ComposeResult:
        with Vertical(id="box") as box:
            box.border_title = safe.line(self._title, limit=60)
            box.border_subtitle = safe.plain(self._hint)
            if self._words:
                words = Static(safe.plain(self._words), classes="words")
                yield VerticalScroll(words, classes="page") if len(self._words) > _SCROLLS_FROM else words
            yield from self.body()

    def body(self) -> Iterable[Widget]:
        return ()

    def chips(self, *chips: Chip, cancel: str = "Cancel") -> Widget:
        return HorizontalGroup(*chips, *([Chip(cancel, "esc", self.action_cancel)] if cancel else []), classes="chips")

    def finish(self, result: T | None) -> None:
        if self.is_active:
            self.dismiss(result)

    def give_way(self) -> None:
        self.finish(self.result_of_typing)

    def action_cancel(self) -> None:
        self.finish(None)

    async def ask(self) -> T | None:
        answer: T | None = await current_app().push_screen_wait(self)
        return answer


class Choice(Dialog[str]):
    """A question whose answers each have a key. The result is the key."""

    def __init__(
        self, title: str, words: str, answers: dict[str, str], cancel: str = "Cancel", *, on_typing: str | None = None
    ) -> None:
        super().__init__(title, words)
        self.result_of_typing = on_typing
        self._answers, self._cancel, self.letters = answers, cancel, list(answers)
        self.set_class(len(words) < 110 and sum(map(len, answers.values())) + 6 * len(answers) < 34, "narrow")

    def body(self) -> Iterable[Widget]:
        yield self.chips(
            *(Chip(label, key, partial(self.finish, key)) for key, label in self._answers.items()), cancel=self._cancel
        )

    def on_key(self, event: events.Key) -> None:
        if event.key in self._answers:
            event.stop()
            self.finish(event.key)


async def confirm(title: str, words: str, verb: str) -> bool:
    return await Choice(title, words, {"y": verb}).ask() is not None


class Menu(Dialog[T]):
    def __init__(
        self, title: str, rows: Sequence[tuple[Content, T | None]], words: str = "", at: T | None = None
    ) -> None:
        super().__init__(title, words, "enter choose · esc close")
        self._rows, self._at = rows, at
        self.list: ListBox[T] = ListBox()

    def body(self) -> Iterable[Widget]:
        yield self.list

    def on_mount(self) -> None:
        self.list.show(self._rows, self._at)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.finish(self.list.values[event.option_index])


class _Typed(Dialog[str]):
    """`accept` does the work. If it refuses the text, the dialog stays open and nothing typed is lost."""

    def __init__(self, title: str, words: str, accept: Accept | None) -> None:
        super().__init__(title, words)
        self._accept, self._busy = accept, False
        self._problem = Static(classes="words")
        self._problem.display = False

    @task
    async def submit(self, text: str) -> None:
        if self._busy:
            return
        self._busy = True
        try:
            if self._accept:
                await self._accept(text)
        except HeedfulError as error:
            self._problem.update(safe.plain(str(error), "$error"))
            self._problem.display = True
        else:
            self.finish(text)
        finally:
            self._busy = False


class Prompt(_Typed):
    def __init__(
        self, title: str, words: str = "", value: str = "", accept: Accept | None = None, **field: Any
    ) -> None:
        super().__init__(title, words, accept)
        self._input = Field(safe.line(value, limit=4000).plain, **field)

    def body(self) -> Iterable[Widget]:
        return self._problem, self._input, self.chips(Chip("OK", "enter", lambda: self.submit(self._input.value)))

    def on_input_submitted(self, event: Input.Submitted) -> None:
        self.submit(event.value)


class _EditorBox(TextBox):
    BINDINGS = [
        Binding("enter,ctrl+s", "screen.save", "Save", id="editor.save"),
        Binding("ctrl+j,shift+enter", "new_line", "New line", id="editor.new-line"),
    ]


class Editor(_Typed):
    def __init__(
        self, title: str, value: str = "", accept: Accept | None = None, words: str = "", verb: str = "Save"
    ) -> None:
        super().__init__(title, words, accept)
        self._area, self._verb = _EditorBox(printable(value), compact=True, highlight_cursor_line=False), verb

    def body(self) -> Iterable[Widget]:
        return (
            self._problem,
            self._area,
            self.chips(Chip(self._verb, "enter", self.action_save), Chip("New line", "^j", self._area.action_new_line)),
        )

    def on_mount(self) -> None:
        self._area.move_cursor(self._area.document.end)

    def action_save(self) -> None:
        self.submit(self._area.text)


def row(label: str, detail: str = "", mark: str = "") -> Content:
    """One line of a menu."""
    return safe.joined(
        "  ", safe.joined(" ", safe.plain(mark, "$primary"), safe.line(label)), safe.line(detail, safe.MUTED)
    )


def tick(on: bool) -> str:
    return "●" if on else "○"
