"""Runs the queue: one job at a time across processes, giving way the moment the user is back."""

import asyncio
import time
from collections.abc import Callable
from contextlib import aclosing, suppress
from dataclasses import dataclass
from math import inf

from core.base import activity
from core.base.errors import HeedfulError
from core.base.files import exclusive
from core.base.logs import report
from core.chat import turn
from core.home import Home
from core.jobs import kinds
from core.jobs.proposals import Proposer
from core.library.indexing import queue_changed
from core.memory import vectors
from core.store import queue
from core.store.chats.conversation import Conversation
from core.store.faults import explain
from core.store.queue import Job

_LOOK_AT_FILES_SECONDS = 60


@dataclass(frozen=True)
class Outcome:
    kind: str
    target: int
    status: str  # done, failed, or gave-way


class Worker:
    def __init__(self, home: Home, on_status: Callable[[str], None] = lambda _: None) -> None:
        self.home, self._on_status, self.proposer = home, on_status, Proposer(home)
        self._looked_at = -inf

    def is_quiet(self) -> bool:
        return activity.is_quiet(self.home.folder, self.home.settings.number("quiet-after"))

    async def run(self, *, wait_for_turn: bool = False) -> list[Outcome]:
        """Until the queue is empty or the user is active."""
        while True:
            with exclusive(self.home.folder / ".work.lock", wait=False) as alone:
                if alone or not wait_for_turn:
                    return await self._run_all() if alone else []
            await asyncio.sleep(0.2)

    async def _run_all(self) -> list[Outcome]:
        outcomes: list[Outcome] = []
        since = activity.last(self.home.folder)
        try:
            if is_due := time.monotonic() - self._looked_at > _LOOK_AT_FILES_SECONDS:
                await self.home.call(queue_changed)
                self._looked_at = time.monotonic()
            while job := await self.home.call(queue.next_due):
                if not outcomes:
                    await self.proposer.connect()
                if activity.last(self.home.folder) != since:
                    break
                self._on_status(kinds.DOING[job.kind])
                outcomes.append(Outcome(job.kind, job.target, await self._run_one(job)))
            # Vectors need no job: the store shows which are missing.
            while (
                (is_due or outcomes)
                and activity.last(self.home.folder) == since
                and await self.home.call(vectors.catch_up, self.home)
            ):
                self._on_status("Indexing by meaning")
        finally:
            self._on_status("")
        return outcomes

    async def _run_one(self, job: Job) -> str:
        try:
            await activity.unless_active(self.home.folder, kinds.RUN[job.kind](self.home, job, self.proposer))
        except activity.GaveWayError:
            return "gave-way"
        except Exception as error:
            if explain(error) is None:
                report(self.home.folder, error)
            await self.home.call(queue.fail, job)
            return "failed"
        return "done"

    async def warm(self, conversation: Conversation) -> None:
        """A job takes the open chat out of the model's prompt cache. This puts it back."""
        if self.proposer.asked:
            self.proposer.asked = False
            with suppress(HeedfulError):
                model = await self.home.models.ready(conversation.chat.model)
                context = await turn.look_ahead(self.home, conversation, turn.Said(""), model)
                prefix = context.messages[:-1] if context.messages[-1]["role"] == "user" else context.messages
                if not model.remote:
                    messages = [*prefix, {"role": "user", "content": "."}]
                    async with aclosing(
                        self.home.models.stream(model, messages, context.options | {"num_predict": 1})
                    ) as chunks:
                        async for _ in chunks:
                            pass
