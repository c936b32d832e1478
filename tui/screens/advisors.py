"""Advisors: their cards, and picking one for the chat."""

from collections.abc import Iterable

from textual.binding import Binding
from textual.content import Content
from textual.widget import Widget
from textual.widgets import OptionList

from core.store import advisors
from core.store.advisors import Advisor, Lesson
from tui import safe
from tui.screens.dialogs import Dialog, Editor, Prompt, confirm, row, tick
from tui.tasks import current_home, task
from tui.widgets.chip import Chip
from tui.widgets.list_box import ListBox

NOBODY = Advisor(0, "No advisor", "", "")


class AdvisorsScreen(Dialog[Advisor]):
    HELP = "An advisor keeps lessons of its own, drawn in quiet time from what you say of its answers."
    BINDINGS = [
        Binding("n", "new", "New advisor", id="advisors.new"),
        Binding("e", "edit('instructions')", "Edit its working instructions", id="advisors.edit"),
        Binding("m", "edit('model')", "Set its model", id="advisors.model"),
        Binding("r", "edit('name')", "Rename it", id="advisors.rename"),
        Binding("d,delete", "delete", "Delete the advisor, or remove the lesson", id="advisors.delete"),
    ]

    def __init__(self, current: int | None) -> None:
        super().__init__("Advisors", hint="enter use in this chat · r rename · esc close")
        self.add_class("wide")
        self._current = current or 0
        self._list: ListBox[Advisor | Lesson] = ListBox()

    def body(self) -> Iterable[Widget]:
        edits = (
            Chip("Instructions", "e", lambda: self.action_edit("instructions")),
            Chip("Model", "m", lambda: self.action_edit("model")),
        )
        return self._list, self.chips(
            Chip("New", "n", self.action_new), *edits, Chip("Delete", "d", self.action_delete), cancel="Close"
        )

    def on_mount(self) -> None:
        self._show()

    def _show(self, at: Advisor | None = None) -> None:
        rows: list[tuple[Content, Advisor | Lesson | None]] = [(row(NOBODY.name, mark=tick(not self._current)), NOBODY)]
        for advisor in advisors.all_advisors():
            instructions = safe.muted("  Working instructions: ") + safe.line(advisor.instructions or "none", limit=200)
            lessons = advisors.lessons(advisor.id)
            rows += [
                (Content(" "), None),
                (
                    safe.joined(
                        "\n", row(advisor.name, advisor.model, tick(advisor.id == self._current)), instructions
                    ),
                    advisor,
                ),
            ]
            rows += [(safe.muted(f"  Recent learning:{'' if lessons else ' nothing yet'}"), None)]
            rows += [(safe.muted("  • ") + safe.line(lesson.text), lesson) for lesson in lessons[:30]]
        hint = safe.muted(
            "\nAn advisor is a named assistant with its own instructions, model and lessons. Press n to make one."
        )
        self._list.show(rows if len(rows) > 1 else [*rows, (hint, None)], at)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        if isinstance(chosen := self._list.values[event.option_index], Advisor):
            self.finish(chosen)

    @task
    async def action_new(self) -> None:
        if name := await Prompt(
            "New advisor",
            accept=lambda name: current_home().call(advisors.save, None, name=name),
            placeholder="Its name",
        ).ask():
            self._show(advisors.find(name))
            self.action_edit("instructions")

    @task
    async def action_edit(self, key: str) -> None:
        if isinstance(advisor := self._list.current, Advisor) and advisor.id:

            async def save(value: str) -> None:
                await current_home().call(advisors.save, advisor.id, **{key: value})

            asking = (
                Editor("Working instructions", advisor.instructions, save)
                if key == "instructions"
                else Prompt(f"Its {key}", "", getattr(advisor, key), save)
            )
            await asking.ask()
            self._show()

    @task
    async def action_delete(self) -> None:
        chosen = self._list.current
        if isinstance(chosen, Lesson):
            await current_home().call(advisors.remove_lesson, chosen.id)
        elif (
            chosen
            and chosen.id
            and await confirm(f"Delete {chosen.name}?", "Its lessons go with it. Its chats stay.", "Delete")
        ):
            await current_home().call(advisors.delete, chosen)
        self._show()
