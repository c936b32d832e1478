"""Takes up or turns down the offers under an answer."""

from dataclasses import replace

from core.base import clock
from core.base.errors import HeedfulError
from core.base.text import counted
from core.capture.observer import pasted_facts
from core.capture.requests import OUTCOME, draft_from
from core.capture.suggesting import suggest
from core.chat import moving
from core.home import Home
from core.learning import routing
from core.manage import coming_up
from core.memory.wording import describe
from core.store import worlds
from core.store.chats import chats, notes
from core.store.chats.conversation import Conversation
from core.store.chats.model import Attachment
from core.store.chats.notes import Note, NoteType
from core.store.chats.passages import Passage, passages_of
from core.store.database import transaction
from core.store.memories import cards, writer
from core.store.memories.model import Card, Cause, Draft, Evidence, State
from core.store.memories.reader import among, reader_for


def decline(home: Home, conversation: Conversation, note: Note) -> None:
    notes.close(note.id)
    if note.type is NoteType.ROUTE:
        routing.teach(home, conversation, note.message_id)


def accept_move(home: Home, conversation: Conversation, note: Note) -> None:
    moving.move(home, conversation, [worlds.get(note.data["world"]).id], note.message_id)
    if (last := conversation.last()) and last.role == "assistant":  # it was answered without that World's memory
        notes.store(note.message_id, [Note(NoteType.MOVED, note.text)])


def file_pasted(home: Home, conversation: Conversation, note: Note) -> None:
    message, chat = conversation.message(note.message_id), conversation.chat
    filed = 0
    for candidate in pasted_facts(home, message, note.data["ranges"]):
        evidence = Evidence(candidate.quote, f"Pasted into {chats.source_name(chat)}", message.created_at, message.id)
        with home.change():
            filed += suggest(home, candidate, chat.world_ids, "review", evidence) is not None
    notes.close(note.id)
    said = f"Filed {counted(filed, 'suggestion')} in Review." if filed else "Nothing new to file."
    notes.store(message.id, [Note(NoteType.NOTICE, said)])


def passages(home: Home, conversation: Conversation, note: Note, *, remote: bool = False) -> list[Passage]:
    """Looked up afresh, since a memory that they carry may have been set aside since the offer."""
    chat = conversation.chat
    readable = reader_for(home.settings, chat.world_ids, personal=chat.personal, remote=remote)
    return passages_of(readable, note.data["messages"], conversation.message(note.message_id).text)


def add_passages(home: Home, conversation: Conversation, note: Note, *, remote: bool) -> None:
    found = passages(home, conversation, note, remote=remote)
    text = "\n".join(f"{'I' if p.role == 'user' else 'You'} said on {clock.spell(p.at)}: {p.text}" for p in found)
    is_private = found != passages(home, conversation, note, remote=True)
    _attach(conversation, note, Attachment("earlier chats", text), local_only=is_private)


def from_other_worlds(conversation: Conversation, note: Note) -> list[Card]:
    own = {*conversation.chat.world_ids, worlds.ABOUT_YOU}
    return [card for card in note.linked if own.isdisjoint(card.scope_ids(State.MEMORY))]


def add_agenda(home: Home, conversation: Conversation, note: Note, *, remote: bool) -> None:
    """Other Worlds' deadlines reach the model only this way."""
    allowed = among(
        coming_up.everywhere(home.settings, remote=remote), (card.id for card in from_other_worlds(conversation, note))
    )
    _attach(
        conversation,
        note,
        Attachment("due in other Worlds", "\n".join(f"{card.text} (due {card.due})" for card in allowed)),
        local_only=any(card.local_only for card in allowed),
    )


def _attach(conversation: Conversation, note: Note, attachment: Attachment, *, local_only: bool) -> None:
    message = conversation.message(note.message_id)
    conversation.save(
        replace(message, attachments=(*message.attachments, attachment), local_only=message.local_only or local_only)
    )
    notes.close(note.id)


def forget_one(note: Note, memory_id: int, conversation: Conversation) -> None:
    with transaction():
        writer.set_aside(memory_id, [*conversation.chat.world_ids, worlds.ABOUT_YOU], cause=Cause.FORGOTTEN)
        notes.remove(note.id)
        card = cards.get(memory_id)
        notes.store(note.message_id, [Note(NoteType.SET_ASIDE, card.text, note.quote, card, reason="forgotten")])


def draft(conversation: Conversation, note: Note) -> str:
    return draft_from(conversation.message(note.data["answer"]).text)


def remember_from_chat(home: Home, conversation: Conversation, message_id: int, text: str) -> None:
    """A card that the user made from a message. In a Scenario it is an outcome, and arrives in Set aside."""
    chat = conversation.chat
    if chat.temporary or not chat.add_memory:
        raise HeedfulError(
            "This chat adds nothing to memory. Use an ordinary chat, or write the card on the Worlds screen."
        )
    message = conversation.message(message_id)
    asked = message if message.role == "user" else conversation.last("user", before=message_id) or message
    wording = describe(home, text, clock.today())
    evidence = Evidence(wording.text, f"Written by you from {chats.source_name(chat)}", clock.now(), message_id)
    origin = "scenario" if chat.scenario else "written"
    with transaction():
        draft = Draft(wording, origin, (evidence,), approved=not chat.scenario)
        id = (
            writer.create(draft, dict.fromkeys(chat.world_ids, State.SET_ASIDE), reason=OUTCOME)
            if chat.scenario
            else writer.keep(draft, chat.world_ids)
        )
        notes.clear(asked.id, NoteType.DRAFT)
        type = NoteType.SET_ASIDE if chat.scenario else NoteType.REMEMBERED
        notes.store(
            asked.id,
            [Note(type, wording.text, wording.text, cards.get(id), reason="scenario" if chat.scenario else "")],
        )
