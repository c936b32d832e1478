"""What the app does by itself: syncs mirrored folders, backs up, and runs jobs in quiet time."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING

from core.base.logs import report
from core.exchange import mirrors
from core.jobs.worker import Worker
from core.store import backups, mirrored, queue
from core.store.faults import explain

if TYPE_CHECKING:
    from tui.app import HeedfulApp

SYNC_SECONDS = 1.0
_LOOK_FOR_JOBS_SECONDS = 2.0


class Background:
    def __init__(self, app: "HeedfulApp") -> None:
        self.app, self.home = app, app.home
        self.worker = Worker(app.home, app.chat_screen.status.show_work)
        self._told: set[str] = set()

    async def run(self) -> None:
        await asyncio.gather(self._repeat(SYNC_SECONDS, self._sync), self._repeat(_LOOK_FOR_JOBS_SECONDS, self._work))

    async def _repeat(self, seconds: float, step: Callable[[], Awaitable[None]]) -> None:
        while True:
            began = time.monotonic()
            try:
                await step()
            except Exception as error:
                self._warn_once(explain(error) or report(self.home.folder, error))
            await asyncio.sleep(
                max(seconds, min(10 * (time.monotonic() - began), 20))
            )  # a large folder is looked at less often

    async def _sync(self) -> None:
        if mirrored.all_mirrors():
            synced = await self.home.call(mirrors.sync, self.home)
            for problem in synced.problems:
                self._warn_once(problem)
            if synced.changes:
                self.app.tell(
                    "\n".join(
                        synced.changes[:3]
                        + ([f"…and {len(synced.changes) - 3} more"] if len(synced.changes) > 3 else [])
                    )
                )

    async def _work(self) -> None:
        screen = self.app.chat_screen
        if self.worker.is_quiet() and not screen.runner.is_running:
            await self.home.call(backups.daily, self.home.folder)
            if await self.worker.run():
                if not screen.runner.is_running:
                    await self.worker.warm(screen.conversation)
                screen.status.show_work(f"Jobs to try again: {failing}" if (failing := queue.counts()[1]) else "")

    def _warn_once(self, problem: str) -> None:
        if problem not in self._told:
            self._told.add(problem)
            self.app.tell(problem, "warning")
