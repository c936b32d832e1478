"""Gets the app ready after its first paint, and offers to fetch whatever is missing. It never blocks typing."""

import asyncio
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING

from textual.content import Content
from textual.widgets import Static
from textual.worker import Worker

from core.base import activity, heap
from core.base.errors import HeedfulError
from core.store.faults import explain
from tui import safe
from tui.tasks import current_app, current_home, task
from tui.widgets.action_line import Action, ActionLine

if TYPE_CHECKING:
    from core.base.progress import Progress
    from tui.screens.chat.screen import ChatScreen

Steps = Callable[[], AsyncGenerator["Progress", None]]
# Loaded on a thread, so that the first message finds them ready.
_LATE_MODULES = (
    "core.upkeep.setup",
    "core.chat.branching",
    "core.learning.suggestions",
    "tui.screens.chat.chat_actions",
    "tui.screens.chat.runner",
    "tui.screens.chat.sending",
    "tui.screens.worlds.screen",
    "tui.background",
)


class SetupLine(ActionLine):
    def __init__(self, screen: "ChatScreen") -> None:
        super().__init__(Content(), Content(), [], stacked=True)
        self._chat = screen
        self._fetching: Worker[None] | None = None
        self.loaded = asyncio.Event()
        self.display = False

    @task
    async def warm_up(self) -> None:
        home = current_home()
        await home.call(lambda: [import_module(name) for name in _LATE_MODULES])
        from core.upkeep import setup

        home.trainer.in_background = True
        self.loaded.set()
        self._chat.suggest()
        await self._run(partial(setup.get_local_models, home), "Until then, it remembers only on request.")
        await self._chat.refresh_notes()
        await home.call(self._load_models)
        from core.memory.foreign_dates import in_english

        await home.call(in_english, "mañana")  # which loads every calendar; apart, so that a message can come between
        from tui.background import Background

        heap.settle()
        activity.note(home.folder)  # someone who has just opened the app is about to type
        current_app().start(Background(current_app()).run, "background")

    def _load_models(self) -> None:
        from core.chat.turn import warm_up

        warm_up(self._chat.home, self._chat.conversation)

    @property
    def is_busy(self) -> bool:
        return self._fetching is not None and not self._fetching.is_finished

    @task
    async def check(self) -> None:
        if not self.is_busy:
            await self._check()

    async def _check(self) -> None:
        from core.llm import private_ollama
        from core.upkeep import setup
        from tui.screens.chat.unanswered import Unanswered

        home, model = current_home(), self._chat.conversation.chat.model
        try:
            lacking = await setup.needs(home, model)
            facts = None if lacking.model else await home.models.ready(model)
        except HeedfulError as error:
            await self._offer(safe.plain(str(error)), Action("Try again", "t", self.check, "chat.accept"))
            return
        self._chat.status.show_model(facts)
        if facts:
            await self._offer(None)
            for line in self._chat.query(Unanswered):
                await line.offer_again()
            return
        wanted = model or home.settings.get("model")
        words = safe.plain("No model yet. ", "$accent") + safe.plain(f"Download {lacking.offer(wanted)}?")
        hint = safe.muted(private_ollama.GPU_HINT if lacking.ollama else "Memory works without one.")
        start = Action("Set up", "s", partial(self.fetch, partial(setup.get_model, home, model)), "chat.accept")
        await self._offer(
            safe.joined("\n", words, hint),
            start,
            Action("Other models", "m", lambda: self._chat.chat_actions.choose_model()),
        )

    def fetch(self, steps: Steps) -> None:
        if self.is_busy:
            current_app().tell("Another download or import is under way. Let it finish, or cancel it first.")
        else:
            self._fetching = current_app().start(partial(self._fetch, steps), "download")

    async def _fetch(self, steps: Steps) -> None:
        from core.upkeep import setup

        before = self._chat.status.model
        if await self._run(steps) and (model := self._chat.status.model) and model != before:
            current_app().tell(f"Ready, with {model.name}. {setup.WEAK if setup.is_weak(model.name) else ''}")

    async def _run(self, steps: Steps, meanwhile: str = "") -> bool:
        retry = Action("Try again", "t", partial(self.fetch, steps), "chat.accept")
        dismiss, shown = Action("Dismiss", "n", self.check, "chat.not-now"), False
        try:
            async with aclosing(steps()) as happening:
                async for progress in happening:
                    if not shown:
                        shown = True
                        await self._offer(
                            _bar(progress),
                            *([Action("Cancel", "c", self._cancel, "chat.accept")] if self.is_busy else []),
                        )
                    self.query_one(".text", Static).update(
                        safe.joined(
                            "\n",
                            safe.plain(progress.why, "$warning"),
                            safe.joined(" ", _bar(progress), safe.muted(meanwhile)),
                        )
                    )
        except asyncio.CancelledError:
            if self.is_attached and self.app.is_running and not self.app._exit:
                await self._offer(safe.plain("Cancelled. What was done so far is kept."), retry, dismiss)
            raise
        except (HeedfulError, OSError) as error:
            if meanwhile:
                await self._check()
            if meanwhile and self.display:  # the offer of a model matters more than this line
                current_app().tell(f"{explain(error)} {meanwhile}", "warning")
            else:
                await self._offer(safe.plain(f"{explain(error)} {meanwhile}", "$error"), retry, dismiss)
            return False
        await self._check()
        return True

    def _cancel(self) -> None:
        if self._fetching:
            self._fetching.cancel()

    async def _offer(self, text: Content | None, *actions: Action) -> None:
        self.display = text is not None
        self.add_class("asking")
        await self.become(safe.plain("↓", "$accent"), text or Content(), actions)
        self._chat.aim()


def _bar(progress: "Progress") -> Content:
    if not progress.total:
        return safe.line(f"{progress.step}…")
    from core.base.downloads import size_in_words

    filled = round(20 * progress.done / progress.total)
    amount = f" {progress.done / progress.total:.0%}" + f" of {size_in_words(progress.total)}" * (progress.total > 1e6)
    return safe.joined(
        "\n", safe.line(progress.step), safe.plain("━" * filled, "$primary") + safe.muted("─" * (20 - filled) + amount)
    )
