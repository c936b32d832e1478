"""Answers to Remember / Not now."""

from enum import StrEnum

from core import worlds
from core.capture.filing import with_naming
from core.capture.policy import Reason
from core.chat import chats, notes
from core.chat.conversation import Conversation
from core.chat.model import Chat
from core.chat.notes import Note, NoteType
from core.errors import HeedfulError, NotFoundError
from core.home import Home
from core.learning import kept
from core.memory import actions, cards, writer
from core.memory.model import Card, Draft, Evidence, State
from core.memory.wording import describe
from core.settings import Settings
from core.store.database import transaction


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
                promise=note.data["confidence"],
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
    old = [card.id for card in note.linked] if replacing else []
    since = [newer for id in old for newer in cards.history(id).replaced_by]  # it may have changed since it was asked
    later = [
        card
        for card in since
        if card.state is State.MEMORY and (cards.evidence(card.id)[0].message_id or 0) > note.message_id
    ]
    old += [card.id for card in since if card not in later]
    id = actions.keep(draft, scopes)
    writer.outdate(id, [other for other in old if other != id], [*chat.world_ids, *about_you])
    notes.close(note.id, id)
    notes.link(note.id, cards.replaced_by(id))
    if later:  # it was said before what now stands
        writer.outdate(later[-1].id, [id], scopes)
    if switches_on:
        settings.set("personal", "on")
    return cards.get(id)
