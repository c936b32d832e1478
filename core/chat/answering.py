"""Asks the model, and keeps as much of its answer as arrives."""

import asyncio
import time
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from dataclasses import replace

from core.base.errors import ModelError
from core.base.text import storable
from core.chat import consent
from core.chat.events import Answered, Asked, Event, Failed, Streamed
from core.context.builder import Context, build, readable
from core.home import Home
from core.llm.provider import ModelFacts
from core.store.chats import notes
from core.store.chats.conversation import Conversation
from core.store.chats.model import Message
from core.store.chats.notes import Note, NoteType
from core.store.chats.passages import earlier_passages
from core.store.database import transaction
from core.store.memories.model import Card

_SAVE_EVERY_SECONDS = 2


async def answer(
    home: Home, conversation: Conversation, message: Message, former: Sequence[int] = ()
) -> AsyncGenerator[Event, None]:
    """Cancelling it stops the model and keeps the partial answer."""
    try:
        model = await home.models.ready(conversation.chat.model)
    except ModelError as error:
        yield Failed(error, memories=await home.call(_matching, home, conversation, message))
        return
    if question := consent.needed(home.settings, model):
        yield question
        if not await home.call(consent.may_send, home.settings, question):
            return
    asked = await home.call(_prepare, home, conversation, message, model)
    if asked.context.problem:
        yield Failed(ModelError(asked.context.problem))
        return
    yield asked
    draft, failure = _Draft(conversation, asked.context, former), None
    try:
        async with aclosing(home.models.stream(model, asked.context.messages, asked.context.options)) as chunks:
            async for chunk in chunks:
                if chunk.text or chunk.thinking:
                    yield draft.extend(Streamed(storable(chunk.text), storable(chunk.thinking)))
                if chunk.finish:
                    draft.finish(chunk.finish, chunk.stats)
                elif draft.is_due():
                    await home.call(draft.save)
    except ModelError as error:
        draft.finish("broken")
        failure = error
    finally:
        if draft.message.status == "partial":
            draft.finish("stopped")
        await asyncio.shield(home.call(draft.save))
    if failure is None and not draft.message.id:
        failure = ModelError(f"{model.name} gave an empty answer. Try again, or choose another model.")
    if failure:
        shown = () if draft.message.id else await home.call(_matching, home, conversation, message)
        yield Failed(failure, draft.message if draft.message.id else None, shown)
    else:
        yield Answered(draft.message)


def _prepare(home: Home, conversation: Conversation, message: Message, model: ModelFacts) -> Asked:
    context = build(home, conversation, message, model)
    if not context.wants_earlier or conversation.chat.temporary or message.attachments:
        return Asked(context)
    passages = earlier_passages(
        readable(home, conversation, model),
        message.text,
        conversation.chat.id,
        lambda text: home.local.read(text).request() == "earlier",
    )
    notes.clear(message.id, NoteType.PASSAGES)
    offer = (
        [Note(NoteType.PASSAGES, data={"messages": [passage.message_id for passage in passages]})] if passages else []
    )
    return Asked(context, tuple(notes.store(message.id, offer)[-1:]))


def _matching(home: Home, conversation: Conversation, message: Message) -> tuple[Card, ...]:
    context = build(home, conversation, message, ModelFacts("", window=1_000_000))
    return tuple(pick.card for pick in context.memories if pick.relevant and not pick.standing)


class _Draft:
    def __init__(self, conversation: Conversation, context: Context, former: Sequence[int]) -> None:
        self._conversation, self._context, self._former = conversation, context, former
        stats = {"context": context.tokens, "window": context.model.window}
        self.message = Message("assistant", "", model=context.model.name, status="partial", stats=stats)
        self._saved_at = self._started_at = 0.0

    def extend(self, piece: Streamed) -> Streamed:
        self._started_at = self._started_at or time.monotonic()
        self.message = replace(
            self.message, text=self.message.text + piece.text, thinking=self.message.thinking + piece.thinking
        )
        return piece

    def finish(self, status: str, stats: dict[str, float] | None = None) -> None:
        seconds = {"seconds": round(time.monotonic() - self._started_at, 3)} if self._started_at else {}
        self.message = replace(self.message, status=status, stats=self.message.stats | seconds | (stats or {}))

    def is_due(self) -> bool:
        return bool(self._started_at) and time.monotonic() - max(self._saved_at, self._started_at) > _SAVE_EVERY_SECONDS

    def save(self) -> None:
        self._saved_at = time.monotonic()
        if self.message.id:
            self._conversation.save(self.message)
        elif self.message.text or self.message.thinking:
            with transaction():
                self._conversation.remove(self._former)
                id = self._conversation.add(self.message).id
                self._conversation.record_usage(id, [pick.card.id for pick in self._context.memories])
            self.message = replace(self.message, id=id)
