"""Picking a file, and reading a passage."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from textual.containers import VerticalScroll
from textual.content import Content
from textual.widget import Widget
from textual.widgets import OptionList, Static

from core.base.errors import HeedfulError
from core.base.files import typed_path
from core.store import library
from core.store.chats.model import Cited
from tui import safe
from tui.paths import completions
from tui.screens.dialogs import Dialog, Menu, row
from tui.widgets.field import Field
from tui.widgets.list_box import ListBox


class FilePicker(Dialog[Path]):
    HELP = "Type a path, or choose from the list. Enter opens a folder, or takes a file."
    BINDINGS = [("up", "step(-1)"), ("down", "step(1)"), ("tab", "complete")]

    def __init__(self, title: str, words: str = "", *, folders: bool = False, start: str = "") -> None:
        super().__init__(title, words, "type or ↑↓ · enter choose · esc close")
        self._folders, self._field = folders, Field(start, "A path", select_on_focus=False)
        self._list: ListBox[str] = ListBox()
        self._list.can_focus = False
        self._taken: str | None = None  # the row that takes the folder itself

    def body(self) -> Iterable[Widget]:
        self._field.styles.margin = (0, 1, 1, 1)
        return self._field, self._list

    def on_mount(self) -> None:
        self.on_input_changed()

    def on_input_changed(self) -> None:
        typed = self._field.value.strip().strip("\"'")
        is_takeable = self._folders and (not typed or typed.endswith("/")) and typed_path(typed).is_dir()
        rows = [(row(f"This folder: {typed_path(typed).resolve()}", mark="›"), typed or ".")] if is_takeable else []
        rows += [(row(Path(path).name + "/" * path.endswith("/"), mark=" "), path) for path in completions(typed, 200)]
        self._list.highlighted = None
        self._list.show([*rows, *([] if rows else [(safe.muted("Nothing there."), None)])])
        self._taken = rows[0][1] if is_takeable else None

    def action_step(self, by: int) -> None:
        (self._list.action_cursor_down if by > 0 else self._list.action_cursor_up)()

    def action_complete(self) -> None:
        self._field.value = self._list.current or self._field.value
        self._field.action_end()

    def on_input_submitted(self) -> None:
        if not self._list.highlighted:  # Enter may come before the list has caught up with the typing
            self.on_input_changed()
        self._list.action_select()

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        chosen = self._list.values[event.option_index] or ""
        if chosen == self._taken or not chosen.endswith("/"):
            self.finish(typed_path(chosen))
        else:
            self.action_complete()


class Reading(Dialog[None]):
    """A text to read and scroll."""

    def __init__(self, title: str, content: Content) -> None:
        super().__init__(title, hint="esc close")
        self._content = content

    def body(self) -> Iterable[Widget]:
        yield VerticalScroll(Static(self._content, classes="words"), classes="page")


async def read_passage(id: int) -> None:
    around = library.around(id)
    if not (own := next((passage for passage in around if passage.id == id), None)):
        raise HeedfulError(
            "That passage is not in the Library: it was attached, or its file has changed or been removed."
        )
    text = safe.joined("\n\n", *(safe.plain(each.text, "" if each is own else safe.MUTED) for each in around))
    await Reading(f"{own.source}, {own.place}", text).ask()


async def open_source(sources: Sequence[Cited]) -> None:
    if not sources:
        raise HeedfulError("That answer was given no passages.")
    texts = {passage.id: passage.text for passage in library.passages(each["id"] for each in sources)}
    rows = [(row(f"{each['source']}, {each['place']}", texts.get(each["id"], "")[:80]), each) for each in sources]
    menu = Menu("Sources", rows)
    menu.list.add_class("unwrapped")
    if chosen := sources[0] if len(sources) == 1 else await menu.ask():
        await read_passage(chosen["id"])
