"""Plays a turn's events onto the chat screen."""

import asyncio
import json
from collections.abc import Callable
from contextlib import aclosing, suppress
from functools import partial
from typing import TYPE_CHECKING

from textual.worker import Worker, WorkerError

from core.base.errors import NoModelError
from core.chat import events, turn
from core.chat.consent import Consent, Reply
from core.context.builder import Context
from core.store.chats.notes import NoteType
from tui import phrases
from tui.screens.chat.answer_view import AnswerView
from tui.screens.chat.approval import ToolApproval
from tui.screens.chat.turn_view import TurnView
from tui.screens.chat.unanswered import Unanswered
from tui.screens.dialogs import Choice
from tui.tasks import current_app, current_home

if TYPE_CHECKING:
    from tui.screens.chat.screen import ChatScreen

_HEAD_START_SECONDS, _SENDING_SECONDS = 0.05, 0.01
_SLOW_SECONDS = 0.4


class Runner:
    def __init__(self, screen: "ChatScreen") -> None:
        self.screen = screen
        self._worker: Worker[None] | None = None
        self._heard, self._starting = asyncio.Event(), asyncio.Lock()
        self._showing: asyncio.Task[tuple[TurnView, AnswerView | None]] | None = None
        self._noticed: list[str] = []  # with the last answer, and so not again with this one

    @property
    def is_running(self) -> bool:
        return self._worker is not None and not self._worker.is_finished

    async def stop(self) -> None:
        """Returns once the message and any partial answer are stored."""
        if self._worker and self.is_running:
            await self._heard.wait()
            if not self._worker.is_cancelled:
                self._worker.cancel()
            with suppress(WorkerError):
                await self._worker.wait()

    async def shown(self) -> None:
        """Returns once the last message sent is on screen, with its lines."""
        if self._showing:
            await asyncio.wait([self._showing])

    async def mark_unanswered(self) -> None:
        """For a chat that is opened again. Why no answer came is not stored."""
        latest = self.screen.transcript.latest
        if self.is_running or not latest or latest.views[-1].message.role != "user":
            return
        if turn.wants_answer(events.Heard(latest.first, tuple(line.note for line in latest.notes.lines))):
            await latest.mount(Unanswered(self.screen.chat_actions.retry), before=latest.notes)

    async def run(self, hear: Callable[[], events.Heard], *, rewinds: bool = False) -> bool:
        """Starts the turn, and returns as soon as it is known whether the message was stored."""
        async with self._starting:
            await self.stop()
            heard = self._heard = asyncio.Event()
            stored: list[bool] = []
            self._worker = current_app().start(partial(self._play, hear, rewinds, heard, stored), "turn")
        await heard.wait()
        return bool(stored)

    async def _play(
        self, hear: Callable[[], events.Heard], rewinds: bool, heard: asyncio.Event, stored: list[bool]
    ) -> None:
        home, screen = current_home(), self.screen
        conversation, answer, leaving = screen.conversation, None, asyncio.Event()
        showing: asyncio.Task[tuple[TurnView, AnswerView | None]] | None = None
        waiting: asyncio.Task[None] | None = None
        was_stopped = False
        try:
            async with aclosing(turn.take(home, conversation, hear)) as happening:
                async for event in happening:
                    if isinstance(event, events.Heard):
                        stored.append(True)
                        showing = self._showing = asyncio.create_task(self._show(event, rewinds, leaving))
                        heard.set()
                    elif isinstance(event, events.Asked):
                        asyncio.get_running_loop().call_later(_SENDING_SECONDS, leaving.set)
                        screen.status.show_model(event.context.model)
                        screen.status.was_cut = event.context.is_cut
                        assert showing
                        waiting = asyncio.create_task(self._show_waiting(showing, event.context))
                    elif isinstance(event, events.WantsTool):
                        await self._ask_approval(event)
                    elif isinstance(event, Consent):
                        await self._ask_consent(event)
                    else:
                        assert showing
                        view, answer = await asyncio.shield(showing)
                        await self._draw(event, view, answer)
        except asyncio.CancelledError:
            was_stopped = True
            raise
        finally:
            heard.set()
            if waiting:
                waiting.cancel()
            if showing and screen.is_attached:
                await self._settle(*await showing, was_stopped)

    async def _show_waiting(
        self, showing: "asyncio.Task[tuple[TurnView, AnswerView | None]]", context: Context
    ) -> None:
        _, answer = await asyncio.shield(showing)
        if answer:
            answer.notice(
                [notice for notice in context.notices if notice not in self._noticed and notice not in context.routine]
            )
            self._noticed = context.notices
            answer.wait_for("Waiting for the model" if context.model.remote else "Reading the prompt")
            await asyncio.sleep(_SLOW_SECONDS)
            if not await current_home().models.is_loaded(context.model):
                answer.wait_for("Loading the model")
                while not await current_home().models.is_loaded(context.model):
                    await asyncio.sleep(_SLOW_SECONDS)
                answer.wait_for("Reading the prompt")

    async def _ask_approval(self, wanted: events.WantsTool) -> None:
        words = json.dumps(json.loads(wanted.arguments), ensure_ascii=False, indent=2)
        words += f"\n\n{phrases.LOCAL_ONLY_CALL}" if wanted.holds_local_only else ""
        dialog = ToolApproval(f"Call {phrases.tool_name(wanted.tool)}?", words)
        try:
            wanted.reply = await dialog.ask() or events.Approval.NO
        finally:
            dialog.finish(None)

    async def _show(
        self, event: events.Heard, rewinds: bool, leaving: asyncio.Event
    ) -> tuple[TurnView, AnswerView | None]:
        with suppress(TimeoutError):  # drawing would slow the request down, so it gets a short head start
            await asyncio.wait_for(leaving.wait(), _HEAD_START_SECONDS)
        screen = self.screen
        await screen.query(".follow-ups").remove()  # they are for the latest turn only
        for line in screen.query(Unanswered):
            await line.recede()
        if rewinds:
            await screen.transcript.load(answering=event.message.id)
        view = await screen.transcript.append(event.message, event.notes)
        screen.show_chat()
        for note in event.notes:
            if note.type is NoteType.DRAFT and not rewinds:
                screen.note_actions.write_draft(note)
        return view, await view.begin_answer() if turn.wants_answer(event) else None

    async def _ask_consent(self, consent: Consent) -> None:
        choice = await Choice("A cloud model", consent.notice, {"enter": "Send", "o": "Turn that off, and send"}).ask()
        consent.reply = {"enter": Reply.SEND, "o": Reply.SEND_WITHOUT_MEMORY}.get(choice or "", Reply.CANCEL)

    async def _draw(self, event: events.Event, view: TurnView, answer: AnswerView | None) -> None:
        if isinstance(event, events.Streamed) and answer:
            answer.extend(event.text, event.thinking, event.was_thinking)
        elif isinstance(event, events.Calls) and answer:
            answer.show_calls(event.calls)
        elif isinstance(event, events.Noticed) and answer:
            answer.notice([event.notice])
        elif isinstance(event, events.Failed):
            line = Unanswered(self.screen.chat_actions.retry, event, is_setting_up=self.screen.setup.is_busy)
            await view.mount(line, before=view.notes)
            if isinstance(event.error, NoModelError):
                self.screen.setup.check()

    async def _settle(self, view: TurnView, answer: AnswerView | None, was_stopped: bool) -> None:
        last = self.screen.conversation.last()
        if answer and answer.is_attached:
            if last and last.role == "assistant" and last.id > view.first.id:
                answer.finish(last)
                self.screen.status.show_usage(last)
            else:
                view.views.remove(answer)
                await answer.remove()
                if was_stopped and view.is_attached:
                    await view.mount(Unanswered(self.screen.chat_actions.retry, was_stopped=True), before=view.notes)
        await self.screen.refresh_notes()
        self.screen.suggest()
