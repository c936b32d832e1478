"""Asks the model, and keeps as much of its answer as arrives."""

import asyncio
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing

from core.base.errors import ModelError
from core.base.text import storable
from core.chat import consent
from core.chat.calling import Rounds
from core.chat.draft import Draft
from core.chat.events import Answered, Asked, Event, Failed, Noticed, Streamed
from core.context.builder import build, readable
from core.home import Home
from core.llm.provider import ModelFacts, ToolCall
from core.store.chats import notes
from core.store.chats.conversation import Conversation
from core.store.chats.model import Message
from core.store.chats.notes import Note, NoteType
from core.store.chats.passages import earlier_passages
from core.store.memories.model import Card
from core.tools.toolbox import Toolbox, gather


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
    toolbox = await gather(home, await home.call(readable, home, conversation, model), model)
    asked = await home.call(_prepare, home, conversation, message, model, toolbox)
    if asked.context.problem:
        yield Failed(ModelError(asked.context.problem))
        return
    yield asked
    draft, failure = Draft(conversation, asked.context, former), None
    try:
        async with aclosing(_converse(home, Rounds(home, asked.context, toolbox, draft), model, draft)) as happening:
            async for event in happening:
                yield event
    except ModelError as error:
        draft.finish("broken")
        failure = error
    finally:
        if draft.message.status == "partial":
            draft.finish("stopped")
        await asyncio.shield(home.call(draft.save))
    if failure is None and not draft.message.id:
        failure = ModelError(f"{model.name} gave an empty answer. Try again, or choose another model.")
    elif failure is None and not draft.message.text.strip() and draft.message.status == "done":
        failure = ModelError(f"{model.name} stopped before it came to an answer. Try again, or choose another model.")
    if failure:
        shown = () if draft.message.id else await home.call(_matching, home, conversation, message)
        yield Failed(failure, draft.message if draft.message.id else None, shown)
    else:
        yield Answered(draft.message)


async def _converse(home: Home, rounds: Rounds, model: ModelFacts, draft: Draft) -> AsyncGenerator[Event, None]:
    """Until the model answers without calling a tool."""
    while True:
        options, began, calls = rounds.options, len(draft.message.text), list[ToolCall]()
        async with aclosing(home.models.stream(model, rounds.messages, options)) as chunks:
            async for chunk in chunks:
                calls += chunk.calls if "tools" in options else ()
                if chunk.notice:
                    yield Noticed(chunk.notice)
                if chunk.text or chunk.thinking or chunk.was_thinking:
                    yield draft.extend(Streamed(storable(chunk.text), storable(chunk.thinking), chunk.was_thinking))
                if chunk.finish and not calls:
                    draft.finish(chunk.finish, chunk.stats)
                elif draft.is_due():
                    await home.call(draft.save)
        if not calls:
            return
        if said := draft.message.text[began:]:
            yield draft.extend(Streamed("\n\n"))
        async with aclosing(rounds.carry_out(said, calls)) as happening:
            async for event in happening:
                yield event


def _prepare(home: Home, conversation: Conversation, message: Message, model: ModelFacts, toolbox: Toolbox) -> Asked:
    context = build(home, conversation, message, model, toolbox)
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
