"""Answers to Remember / Not now."""

from enum import StrEnum

from core.base.errors import HeedfulError, NotFoundError
from core.base.settings import Settings
from core.capture.candidates import Candidate
from core.capture.policy import Reason
from core.home import Home
from core.learning import kept
from core.memory.matching import rival
from core.memory.reconcile import reconcile
from core.memory.wording import describe
from core.store import worlds
from core.store.chats import chats, messages, notes
from core.store.chats.conversation import Conversation
from core.store.chats.model import Chat
from core.store.chats.notes import Note, NoteType
from core.store.database import transaction
from core.store.memories import cards, writer
from core.store.memories.model import Card, Cause, Draft, Evidence, State, context_in


class Answer(StrEnum):
    REMEMBER = "remember"
    NOT_NOW = "not-now"
    KEEP_BOTH = "keep-both"


def turns_on_about_you(settings: Settings, chat: Chat, note: Note) -> bool:
    return note.reason == Reason.PERSONAL and chat.personal and settings.get("personal") == "off"


def decide(home: Home, question_id: int, answer: Answer) -> Card | None:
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
        if "ends" in note.data:
            return _end(chat, note, answer)
        if answer is Answer.NOT_NOW:
            notes.close(note.id)
            card = None
        else:
            said = Conversation(chat).message(note.message_id).created_at
            evidence = Evidence(note.quote, chats.source_name(chat), said, note.message_id)
            wording = describe(home, note.text, said.astimezone().date(), note.data["kind"])
            draft = Draft(
                wording,
                "said",
                Candidate(note.text, note.quote, "", context=_still_there(note)).support(evidence),
                approved=True,
                confidence=note.data["confidence"],
            )
            card = _remember(home.settings, chat, note, draft, replacing=answer is Answer.REMEMBER)
    # Turning down a replacement, or About you, says nothing about which facts are wanted.
    if card or not (note.linked or note.reason == Reason.PERSONAL):
        kept.teach_about_question(home, note, card)
    return card


def _still_there(note: Note) -> tuple[tuple[str, int | None], ...]:
    """The words that it leans on. Their message may have gone since."""
    return tuple((words, id if id and messages.exists(id) else None) for words, id in context_in(note.data))


def _end(chat: Chat, note: Note, answer: Answer) -> Card | None:
    """The question was whether to set a memory aside. Yes makes no new one."""
    if answer is not Answer.REMEMBER or not note.linked:
        notes.close(note.id)
        return None
    writer.end(id := note.linked[0].id, [*chat.world_ids, worlds.ABOUT_YOU], Cause(note.data["ends"]))
    notes.close(note.id, id)
    return cards.get(id)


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
    if any(card.local_only for card in note.linked):  # even when both are kept, it may have that one's words
        writer.set_local_only(id, True)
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
