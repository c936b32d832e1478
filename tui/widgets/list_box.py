"""A list of values, with vim's movement."""

from collections.abc import Sequence
from typing import Generic, TypeVar

from textual.binding import Binding
from textual.content import Content
from textual.widgets import OptionList
from textual.widgets.option_list import Option

T = TypeVar("T")


class ListBox(OptionList, Generic[T]):
    """A row whose value is None is a heading or a remark, and cannot be chosen."""

    BINDINGS = [
        Binding("j", "cursor_down", "Down", show=False, id="list.down"),
        Binding("k", "cursor_up", "Up", show=False, id="list.up"),
        Binding("g", "first", "First", show=False, id="list.first"),
        Binding("G", "last", "Last", show=False, id="list.last"),
    ]

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id=id, markup=False)
        self.values: list[T | None] = []

    @property
    def current(self) -> T | None:
        return None if self.highlighted is None else self.values[self.highlighted]

    def show(self, rows: Sequence[tuple[Content, T | None]], at: T | None = None) -> None:
        """The cursor goes to `at`, or stays as near as it can to where it was."""
        place, scrolled = self.highlighted or 0, self.scroll_y
        self.values = [value for _, value in rows]
        self.set_options(Option(content, disabled=value is None) for content, value in rows)
        if choosable := [n for n, value in enumerate(self.values) if value is not None]:
            place = self.values.index(at) if at is not None and at in self.values else place
            self.scroll_y = scrolled
            self.highlighted = min(choosable, key=lambda n: abs(n - place))
