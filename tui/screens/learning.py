"""The four learners: how each is doing, what it learned from, and taking that back."""

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import HorizontalGroup
from textual.screen import Screen
from textual.widgets import Static

from core.base.text import counted, one_line
from core.learning import overview, preferences
from core.learning.overview import Report
from tui import safe
from tui.screens.dialogs import confirm, row
from tui.tasks import current_home, task
from tui.widgets.chip import Chip
from tui.widgets.key_bar import KeyBar
from tui.widgets.list_box import ListBox
from tui.widgets.plot import Plot
from tui.widgets.tab_strip import TabStrip

LEARNERS = {
    "corrections": (
        "Corrections",
        "Notices when you correct an answer's form.",
        "It learns only when you put it right: with /correction for one that it missed, or “Not a correction”. "
        "The preferences that came of your corrections are in each World's Memory.",
    ),
    "routing": (
        "World routing",
        "Offers a better World for a chat.",
        "Pick a World for a chat, or accept or refuse a move.",
    ),
    "kept": (
        "Kept suggestions",
        "Moves the lines between remember, ask and skip.",
        "Choose Remember, Not now, Undo, Keep or Set aside.",
    ),
    "suggestions": ("Composer", "Ranks completions and follow-ups.", "Take a completion or a follow-up."),
}


class LearningScreen(Screen[None]):
    HELP = "Each learner trains on this machine, from your explicit choices alone. Removing an example is as if it had never been seen."
    CSS_PATH = "learning.tcss"
    BINDINGS = [
        Binding("escape", "dismiss", "Back", id="learning.back"),
        Binding("left,h", "step(-1)", "Previous learner", show=False, id="learning.previous"),
        Binding("right,l", "step(1)", "Learner", tooltip="Next learner", key_display="←→", id="learning.next"),
        Binding("d,delete", "remove", "Remove the example", show=False, id="learning.remove"),
        Binding("R", "reset", "Reset the learner", show=False, id="learning.reset"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.learner = "corrections"
        self._tabs = TabStrip[str](self._turn_to, id="learners")
        self._about, self._summary, self._counts, self._plot = (
            Static(id="about"),
            Static(id="summary"),
            Static(id="counts"),
            Plot(),
        )
        self.examples: ListBox[int] = ListBox()

    def compose(self) -> ComposeResult:
        yield from (self._tabs, self._about, self._summary, self._plot, self._counts, self.examples)
        yield HorizontalGroup(
            Chip("Remove example", "d", self.action_remove), Chip("Reset", "R", self.action_reset), classes="chips"
        )
        yield KeyBar()

    def on_mount(self) -> None:
        self.show()

    def _turn_to(self, learner: str) -> None:
        self.learner = learner
        self.examples.highlighted = None
        self.show()

    @task
    async def show(self) -> None:
        home = current_home()
        reports = {name: await home.call(overview.report, home, name) for name in LEARNERS}
        on_their_way = await home.call(preferences.on_their_way)
        report, (_, does, teach) = reports[self.learner], LEARNERS[self.learner]
        self._tabs.show({name: (LEARNERS[name][0], f"{reports[name].count:,}") for name in LEARNERS}, self.learner)
        self._about.update(
            safe.plain(does if home.settings.is_on("learn") else "Learn from how I work is off in Settings.")
        )
        self._summary.update(safe.joined("\n", safe.plain(report.learned), safe.muted(_summary(report))))
        self._plot.show(report.accuracy)
        counts = [
            safe.line(f"{p.style} in {p.world} ").pad_right(1)
            + safe.plain("●" * p.count + "○" * (3 - p.count), "$accent")
            for p in on_their_way[:6]
        ]
        self._counts.update(safe.muted("On their way to a preference: ") + safe.joined("  ·  ", *counts))
        self._counts.display = bool(counts) and self.learner == "corrections"
        rows = [(row(one_line(example.text, 56), example.label), example.id) for example in report.examples]
        self.examples.show(rows or [(safe.muted(f"No examples of yours yet. {teach}"), None)])
        if report.rebuilding is not None and self.is_attached:
            self.set_timer(0.3, self.show)

    def action_step(self, by: int) -> None:
        self._tabs.step(by)

    @task
    async def action_remove(self) -> None:
        if id := self.examples.current:
            await current_home().call(overview.remove_example, id)
            self.show()

    @task
    async def action_reset(self) -> None:
        if await confirm(
            f"Reset {LEARNERS[self.learner][0]}?",
            "All its examples are removed, and it starts again as on the first day.",
            "Reset",
        ):
            await current_home().call(overview.reset, self.learner)
            self.show()


def _summary(report: Report) -> str:
    if report.rebuilding is not None:
        return f"Rebuilding from {counted(report.count, 'example')}: {report.rebuilding:.0%}"
    if report.failed:
        return "This learner could not be trained, so it works as on the first day. Reset starts it afresh."
    if not report.accuracy:
        return "As on the first day."
    return f"{counted(report.count, 'example')} · it foresaw {report.accuracy[-1]:.0%} of your recent choices"
