"""Runs the queue: one job at a time across processes, giving way the moment the user is back."""

import asyncio
import time
from collections.abc import Callable
from contextlib import aclosing, suppress
from dataclasses import dataclass

from core.chat import turn
from core.chat.conversation import Conversation
from core.errors import HeedfulError
from core.faults import explain
from core.home import Home
from core.logs import report
from core.quiet import jobs, queue
from core.quiet.proposals import Proposer
from core.store.database import exclusive
from core.store.tables import JobRow

_WATCH_SECONDS = 0.02


@dataclass(frozen=True)
class Outcome:
    kind: str
    target: int
    status: str  # done, failed, or gave-way


class Worker:
    def __init__(self, home: Home, on_status: Callable[[str], None] = lambda _: None) -> None:
        self.home, self._on_status, self.proposer = home, on_status, Proposer(home)

    def is_quiet(self) -> bool:
        return not 0 <= time.time() - queue.last_activity(self.home.folder) < self.home.settings.number("quiet-after")

    async def run(self, *, wait_for_turn: bool = False) -> list[Outcome]:
        """Until the queue is empty or the user is active."""
        while True:
            with exclusive(self.home.folder / ".work.lock", wait=False) as alone:
                if alone or not wait_for_turn:
                    return await self._run_all() if alone else []
            await asyncio.sleep(0.2)

    async def _run_all(self) -> list[Outcome]:
        outcomes: list[Outcome] = []
        since = queue.last_activity(self.home.folder)
        try:
            while queue.last_activity(self.home.folder) == since and (job := await self.home.call(queue.next_due)):
                if not outcomes:
                    await self.proposer.connect()
                self._on_status(jobs.DOING[job.kind])
                outcomes.append(Outcome(job.kind, job.target, await self._run_one(job, since)))
        finally:
            self._on_status("")
        return outcomes

    async def _run_one(self, job: JobRow, since: float) -> str:
        running = asyncio.create_task(jobs.RUN[job.kind](self.home, job, self.proposer))
        try:
            while not (await asyncio.wait([running], timeout=_WATCH_SECONDS))[0]:
                if queue.last_activity(self.home.folder) != since:
                    return "gave-way"
            running.result()
        except Exception as error:
            if explain(error) is None:
                report(self.home.folder, error)
            await self.home.call(queue.fail, job)
            return "failed"
        finally:
            running.cancel()
            await asyncio.wait([running])
        return "done"

    async def warm(self, conversation: Conversation) -> None:
        """A job takes the open chat out of the model's prompt cache. This puts it back."""
        if self.proposer.asked:
            self.proposer.asked = False
            with suppress(HeedfulError):
                model = await self.home.models.ready(conversation.chat.model)
                context = await self.home.call(turn.preview, self.home, conversation, turn.Said(""), model)
                prefix = context.messages[:-1] if context.messages[-1]["role"] == "user" else context.messages
                if not model.remote:
                    messages = [*prefix, {"role": "user", "content": "."}]
                    async with aclosing(
                        self.home.models.stream(model, messages, context.options | {"num_predict": 1})
                    ) as chunks:
                        async for _ in chunks:
                            pass
