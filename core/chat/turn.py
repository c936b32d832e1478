"""One turn: store the message, observe it, build the context, stream the answer. Every front door uses this flow."""

from collections.abc import AsyncGenerator, Callable, Sequence
from contextlib import aclosing
from dataclasses import dataclass, field, replace
from datetime import datetime

from core.base import activity, clock, limits
from core.base.errors import HeedfulError
from core.base.text import storable
from core.capture import endings
from core.capture.commands import is_slash_command
from core.capture.observer import observe
from core.chat.answering import answer
from core.chat.events import Event, Heard
from core.context.builder import Context, build, readable
from core.home import Home
from core.home.trainer import LEARNERS
from core.learning import corrections, routing
from core.llm.provider import ModelFacts
from core.manage import coming_up
from core.memory import dates
from core.store import queue, worlds
from core.store.chats import chats, drafts, messages, notes
from core.store.chats.conversation import Conversation
from core.store.chats.model import Attachment, Message, Unsent
from core.store.chats.notes import Note, NoteType
from core.store.chats.titles import came_from, title_for
from core.store.database import scrub
from core.store.memories import writer
from core.store.memories.reader import reader_for
from core.tools.toolbox import Toolbox, gather

_AGENDA_SHOWN = 12
EDITED, DELETED = "Its message was edited", "Its message was deleted"


@dataclass(frozen=True)
class Said:
    text: str
    attachments: tuple[Attachment, ...] = ()
    pastes: Sequence[str] = ()
    at: datetime = field(default_factory=clock.now)
    after: str | None = None  # an answer given elsewhere, to record first
    was_draft: bool = False  # so the stored draft goes, in the same transaction


def tell(home: Home, conversation: Conversation, said: Said) -> Heard:
    """Everything but the model. When it returns, the message and all that it changed are durable."""
    _check(said.text)

    def hear_and_route() -> Heard:
        heard = _hear(home, conversation, said)
        offered = [*_agenda(home, conversation, heard.message), *routing.observe(home, conversation, heard.message)]
        return Heard(heard.message, (*heard.notes, *offered))

    heard = _atomically(home, conversation, hear_and_route)
    home.trainer.save_due()
    return heard


def edit(home: Home, conversation: Conversation, message_id: int, text: str) -> Heard:
    """Undoes what was remembered and counted from the message, then reads the new text afresh."""
    _check(text)
    return _atomically(home, conversation, lambda: _rehear(home, conversation, message_id, text))


def delete(home: Home, conversation: Conversation, message_id: int) -> None:
    """Removes one message, of either side, and undoes what was remembered from it or leaned on it."""
    message = conversation.message(message_id)
    with home.change():
        _take_back(conversation, message, DELETED)
        conversation.remove([message_id])
        if came_from(conversation.chat.title, message.text):
            conversation.change(title=next((title_for(m.text) for m in conversation.messages(role="user")), ""))
    scrub()


def read_waiting(home: Home) -> bool:
    """Reads the oldest message that was sent before the models were there. False when none is left."""
    with home.change():
        if not home.local.can_read or (note := notes.first_waiting()) is None:
            return False
        conversation = Conversation(chats.of_message(note.message_id))
        message = conversation.message(note.message_id)
        notes.clear(message.id, NoteType.WAITING, NoteType.SECRET)
        observe(
            home,
            conversation,
            replace(message, created_at=message.created_at.astimezone()),
            notes.pastes(message.text, [note]),
        )
    return True


def prompt(conversation: Conversation, text: str) -> Heard:
    """A message in the app's words rather than the user's, so nothing is remembered or learned from it."""
    return Heard(conversation.add(Message("user", text, copied=True)), ())


async def look_ahead(home: Home, conversation: Conversation, said: Said, model: ModelFacts) -> Context:
    """A preview with the model's tools, whose servers it starts."""
    toolbox = await gather(home, await home.call(readable, home, conversation, model), model)
    return await home.call(preview, home, conversation, said, model, toolbox)


def preview(
    home: Home, conversation: Conversation, said: Said, model: ModelFacts, toolbox: Toolbox | None = None
) -> Context:
    """What sending this would send. The turn is rehearsed, since what it says may itself replace a memory."""
    rehearsal = conversation.copy()
    if not said.text.strip():
        last = rehearsal.last()
        return build(home, rehearsal, Message("user", "", last.id + 1 if last else 0), model, toolbox)
    _check(said.text)
    with home.change(rehearsal=True):
        return build(home, rehearsal, _hear(home, rehearsal, said).message, model, toolbox)


async def take(home: Home, conversation: Conversation, hear: Callable[[], Heard]) -> AsyncGenerator[Event, None]:
    """`hear` is a `tell`, an `edit`, or a `rewind` to answer again."""
    activity.note(home.folder)  # a job in any process gives up the model
    heard = await home.call(hear)
    yield heard
    if wants_answer(heard):
        async with aclosing(answer(home, conversation, heard.message, heard.former)) as events:
            async for event in events:
                yield event


def wants_answer(heard: Heard) -> bool:
    """A slash command, or a bare "remember that", is for the app alone."""
    is_command = is_slash_command(heard.message.text)
    return not is_command and [note.type for note in heard.notes] != [notes.NoteType.DRAFT]


def _check(text: str) -> None:
    if not text.strip():
        raise HeedfulError("The message is empty. Write something first.")
    if len(text) > limits.MESSAGE_CHARACTERS:
        raise HeedfulError(
            f"That is {len(text):,} characters, and a message holds {limits.MESSAGE_CHARACTERS:,}. Send it in parts."
        )


def _atomically(home: Home, conversation: Conversation, work: Callable[[], Heard]) -> Heard:
    before = conversation.chat
    try:
        with home.change():
            return work()
    except BaseException:
        conversation.chat = before  # it must not keep the id of a chat that was rolled back
        raise


def _hear(home: Home, conversation: Conversation, said: Said) -> Heard:
    conversation.refresh()
    if said.was_draft:
        drafts.save(conversation, Unsent())
    if said.after is not None:
        conversation.add(Message("assistant", storable(said.after), created_at=said.at))
    message = conversation.add(Message("user", storable(said.text), created_at=said.at, attachments=said.attachments))
    if not conversation.chat.temporary:
        worlds.mark_used(conversation.chat.world_ids)
    _leave_for_quiet_time(conversation, message)
    return Heard(message, tuple(observe(home, conversation, message, [storable(paste) for paste in said.pastes])))


def _agenda(home: Home, conversation: Conversation, message: Message) -> list[Note]:
    """ "What's due this week?" is answered on screen, from every World."""
    read, today = home.local.read(message.text), clock.today()
    is_broad = read.requests.get("overview", 0) + read.requests.get("agenda", 0) >= 0.6
    about_a_time = is_broad and bool(read.dates) and "?" in message.text
    if not (about_a_time or read.requests.get("agenda", 0) >= 0.45) or not conversation.chat.use_memory:
        return []
    until = max((when.last for detail in read.dates if (when := dates.resolve(detail, today))), default=today)
    found = coming_up.agenda(home.settings, max(7, (until - today).days))
    note = Note(NoteType.AGENDA, linked=tuple(found[:_AGENDA_SHOWN]), message_id=message.id)
    return [note] if conversation.chat.temporary else notes.store(message.id, [note])[-1:]


def _leave_for_quiet_time(conversation: Conversation, message: Message) -> None:
    chat = conversation.chat
    if chat.contributes and chat.id is not None:
        queue.add("summary", chat.id)
        if chat.advisor_id:
            messages.leave_for_advisor(message.id, chat.advisor_id)
            queue.add("lessons", chat.id)


def _rehear(home: Home, conversation: Conversation, message_id: int, text: str) -> Heard:
    old = conversation.message(message_id)
    if old.role != "user":
        raise HeedfulError(f"Message {message_id} is an answer. Only your own messages can be edited.")
    noted = _take_back(conversation, old, EDITED)
    kept = conversation.message(message_id)  # taking it back may have marked it
    message = replace(kept, text=storable(text), copied=False, created_at=old.created_at.astimezone())
    conversation.save(message)
    if came_from(conversation.chat.title, old.text):
        conversation.change(title=title_for(message.text))
    return Heard(message, tuple(observe(home, conversation, message, notes.pastes(old.text, noted))))


def _take_back(conversation: Conversation, message: Message, reason: str) -> list[Note]:
    """Undoes all that came of a message, or leaned on it. Returns the notes that it had."""
    if conversation.chat.temporary:
        return []
    noted = notes.of_messages([message.id])[message.id]
    for note in noted:
        endings.take_back(note)
    for question in notes.leaning_on(message.id):
        notes.remove(question.id)
    corrections.uncount(message.id, reason)
    writer.withdraw(message.id, reason)
    notes.clear(message.id)
    messages.drop_derived(message.id)
    conversation.change(summary="")
    _leave_for_quiet_time(conversation, message)
    return noted


def warm_up(home: Home, conversation: Conversation) -> None:
    """Loads all that a turn needs, so that the first one is as quick as the rest."""
    home.local.read("Hello")
    home.local.judge("Hello", "Hello")
    home.index.view(reader_for(home.settings, conversation.chat.world_ids, personal=conversation.chat.personal))
    for kind in LEARNERS.values():
        home.trainer.trained(kind)
