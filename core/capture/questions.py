"""Answers to Remember / Not now."""

from enum import StrEnum

from core.base.errors import HeedfulError, NotFoundError
from core.base.settings import Settings
from core.capture.filing import with_naming
from core.capture.policy import Reason
from core.home import Home
from core.learning import kept
from core.memory.matching import rival
from core.memory.reconcile import reconcile
from core.memory.wording import describe
from core.store import worlds
from core.store.chats import chats, notes
from core.store.chats.conversation import Conversation
from core.store.chats.model import Chat
from core.store.chats.notes import Note, NoteType
from core.store.database import transaction
from core.store.memories import cards, writer
from core.store.memories.model import Card, Draft, Evidence, State


class Answer(StrEnum):
    REMEMBER = "remember"
    NOT_NOW = "not-now"
    KEEP_BOTH = "keep-both"


def turns_on_about_you(settings: Settings, chat: Chat, note: Note) -> bool:
    return note.reason == Reason.PERSONAL and chat.personal and settings.get("personal") == "off"


def decide(home: Home, question_id: int, answer: Answer) -> Card | None:
    encoder = home.encoder
    with transaction():
        note = notes.get(question_id)
        if note.type is not NoteType.QUESTION:
            raise NotFoundError(f"There is no question {question_id}. `heedful chat show ID` lists a chat's questions.")
        if note.memory:
            if answer is Answer.NOT_NOW:
                raise HeedfulError(
                    f"That was already remembered. `heedful memory undo {note.memory.id}` takes it back."
                )
            return note.memory
        chat = chats.of_message(note.message_id)
        if answer is Answer.NOT_NOW:
            notes.close(note.id)
            card = None
        else:
            said = Conversation(chat).message(note.message_id).created_at
            evidence = Evidence(note.quote, chats.source_name(chat), said, note.message_id)
            wording = describe(note.text, said.astimezone().date(), encoder, note.data["kind"])
            draft = Draft(
                wording,
                "said",
                with_naming(evidence, note.data.get("naming", "")),
                approved=True,
                confidence=note.data["confidence"],
            )
            card = _remember(home.settings, chat, note, draft, replacing=answer is Answer.REMEMBER)
    # Turning down a replacement, or About you, says nothing about which facts are wanted.
    if card or not (note.linked or note.reason == Reason.PERSONAL):
        kept.teach_about_question(home, note, card)
    return card


def _remember(settings: Settings, chat: Chat, note: Note, draft: Draft, *, replacing: bool) -> Card:
    switches_on = turns_on_about_you(settings, chat, note)
    about_you = [worlds.ABOUT_YOU] if chat.personal and (switches_on or settings.is_on("personal")) else []
    scopes = about_you if note.data["personal"] and about_you else list(chat.world_ids)
    asked_about = note.linked if replacing else ()
    # Each may have been replaced since the question was asked.
    since = [
        rival(newer)
        for card in asked_about
        for newer in cards.history(card.id).replaced_by
        if newer.state is State.MEMORY
    ]
    found = reconcile((draft.evidence[0].at, note.message_id), since)
    id = writer.keep(draft, scopes)
    writer.outdate(
        id, [card.id for card in (*asked_about, *found.replaces) if card.id != id], [*chat.world_ids, *about_you]
    )
    notes.close(note.id, id)
    notes.link(note.id, cards.replaced_by(id))
    if found.newer:
        writer.outdate(found.newer[-1].id, [id], scopes)
    if switches_on:
        settings.set("personal", "on")
    return cards.get(id)
