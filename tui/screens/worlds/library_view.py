"""A World's Library."""

from contextlib import aclosing
from pathlib import Path

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import HorizontalGroup, Vertical
from textual.content import Content
from textual.widgets import OptionList, Static

from core.base.errors import HeedfulError
from core.library import indexing, searching
from core.store import library, worlds
from core.store.library import Passage, Source
from core.store.memories.reader import Reader
from tui import phrases, safe
from tui.screens.dialogs import confirm
from tui.screens.files import FilePicker, Reading, read_passage
from tui.screens.worlds.exchange import stepped
from tui.tasks import current_home, task
from tui.widgets.chip import Chip
from tui.widgets.field import Field
from tui.widgets.list_box import ListBox

_EMPTY = "No files yet. Press n to add a file or a folder: notes, code, PDF, Word or mail. Answers then draw on it, and name their sources."


class LibraryView(Vertical):
    HELP = "Heedful follows these files as they change, and never changes them. Enter shows what was skipped, or opens a passage."
    BINDINGS = [
        Binding("slash", "search", "Search", id="library.search"),
        Binding("n", "add", "Add", id="library.add"),
        Binding("o", "local_only", "Local only", show=False, id="library.local-only"),
        Binding("d,delete", "remove", "Remove", show=False, id="library.remove"),
    ]

    def __init__(self, scope: int) -> None:
        super().__init__()
        self._scope, self._home = scope, current_home()
        self._search, self._progress = Field(placeholder="Search the files (/)"), Static(id="progress")
        self.list: ListBox[Source | Passage] = ListBox()
        self._is_reading = False

    def compose(self) -> ComposeResult:
        yield from (HorizontalGroup(self._search, id="tools"), self.list, self._progress)
        chips = (
            Chip("Add", "n", self.action_add),
            Chip("Local only", "o", self.action_local_only),
            Chip("Remove", "d", self.action_remove),
        )
        yield HorizontalGroup(*chips, classes="chips")

    def on_mount(self) -> None:
        self.list.focus()
        self.show()
        self._read()

    def on_input_changed(self) -> None:
        self.show()

    def on_input_submitted(self) -> None:
        self.list.focus()

    def action_search(self) -> None:
        self._search.focus()

    @task
    async def show(self) -> None:
        wanted = self._search.value
        rows = await self._home.call(self._rows, wanted)
        if wanted == self._search.value:
            self.list.show(rows or [(safe.muted("Nothing matches." if wanted else _EMPTY), None)])

    def _rows(self, wanted: str) -> list[tuple[Content, Source | Passage | None]]:
        if wanted.strip():
            found = searching.search(self._home, Reader((self._scope,)), wanted, 20)
            return [(_two_lines(f"{each.source}, {each.place}", each.text), each) for each in found]
        return [
            (_two_lines(each.path, phrases.holdings(each, library.holdings(each.id))), each)
            for each in library.sources([self._scope])
        ]

    @task
    async def _read(self) -> None:
        """While the pane is open, it does not wait for quiet time."""
        if self._is_reading:
            return
        self._is_reading, done = True, set()
        try:
            while source := next((each for each in library.sources([self._scope]) if each.id not in done), None):
                done.add(source.id)
                async with aclosing(stepped(indexing.refresh(source))) as steps:
                    async for progress in steps:
                        if not self.is_attached:
                            return
                        self._progress.update(
                            safe.line(f"{progress.step}: {progress.done:,} of {progress.total:,} files", "$accent")
                        )
        finally:
            self._is_reading = False
        self._progress.update("")
        self.show()

    @task
    async def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        if isinstance(chosen := self.list.values[event.option_index], Passage):
            await read_passage(chosen.id)
        elif chosen:
            skipped = (await self._home.call(library.holdings, chosen.id)).skipped
            lines = [
                safe.line(name or chosen.path) + safe.line(why, safe.MUTED).pad_left(2) for name, why in skipped[:500]
            ]
            await Reading("Skipped", safe.joined("\n", *lines) or safe.muted("Nothing was skipped.")).ask()

    @task
    async def action_add(self) -> None:
        if self._scope == worlds.ABOUT_YOU:
            raise HeedfulError("A Library belongs to a World. Turn to one first.")
        if path := await FilePicker("Add to the Library", folders=True).ask():
            await self._home.call(indexing.add, worlds.get(self._scope), path)
            self._read()

    @task
    async def action_local_only(self) -> None:
        if isinstance(source := self.list.current, Source):
            await self._home.call(library.set_local_only, source.id, not source.local_only)

    @task
    async def action_remove(self) -> None:
        source = self.list.current
        if isinstance(source, Source) and await confirm(
            f"Remove {Path(source.path).name}?", "Its passages go. The files stay.", "Remove"
        ):
            await self._home.call(library.remove_source, source.id)


def _two_lines(head: str, detail: str) -> Content:
    return safe.joined("\n", safe.line(head), safe.line(detail, safe.MUTED, 150).pad_left(2))
