"""The lines under an answer: receipts, questions and offers."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from core.base.errors import NotFoundError
from core.store.memories import cards
from core.store.memories.model import Card, context_in
from core.store.tables import NoteLinkRow, NoteRow, listed


class NoteType(StrEnum):
    REMEMBERED = "remembered"
    QUESTION = "question"
    KNOWN = "known"
    LEARNED = "learned"
    REVIEW = "review"
    SET_ASIDE = "set-aside"
    SECRET = "secret"
    CORRECTION = "correction"
    ROUTE = "route"
    PASTED = "pasted"
    PASSAGES = "passages"
    RECALLED = "recalled"
    CHOOSE = "choose"
    DRAFT = "draft"
    NOTICE = "notice"
    PRIVATE = "private"  # the user asked that its message not be kept
    PAUSED = "paused"  # a game, or talk off the record, begins
    AGENDA = "agenda"
    MOVED = "moved"  # after its answer, so it may be worth asking again
    RESUMED = "resumed"
    WAITING = "waiting"  # its message will be read once the models are there


# The rest change no memory by themselves.
ABOUT_MEMORY = (
    NoteType.REMEMBERED,
    NoteType.QUESTION,
    NoteType.KNOWN,
    NoteType.LEARNED,
    NoteType.REVIEW,
    NoteType.SET_ASIDE,
    NoteType.SECRET,
)


@dataclass(frozen=True)
class Note:
    type: NoteType
    text: str = ""
    quote: str = ""
    memory: Card | None = None
    linked: tuple[Card, ...] = ()  # what it replaces, or lists
    reason: str = ""
    closed: bool = False
    data: dict[str, Any] = field(default_factory=dict)
    id: int = 0  # zero in a temporary chat
    message_id: int = 0


def store(message_id: int, notes: Sequence[Note]) -> list[Note]:
    for note in notes:
        values = {
            "type": note.type.value,
            "text": note.text,
            "quote": note.quote,
            "reason": note.reason,
            "data": note.data,
        }
        id = NoteRow.add(message_id=message_id, memory_id=note.memory and note.memory.id, **values)
        if note.linked:
            link(id, (card.id for card in note.linked))
    return of_messages([message_id])[message_id] if notes else []


def link(id: int, memory_ids: Iterable[int]) -> None:
    NoteLinkRow.delete().where(NoteLinkRow.note_id == id).execute()
    for memory_id in memory_ids:
        NoteLinkRow.add(note_id=id, memory_id=memory_id)


def close(id: int, memory_id: int | None = None) -> None:
    outcome = {"memory_id": memory_id} if memory_id else {}
    NoteRow.update(closed=True, **outcome).where(NoteRow.id == id).execute()


def close_all(message_ids: Sequence[int], type: NoteType) -> None:
    NoteRow.update(closed=True).where(NoteRow.type == type.value, NoteRow.message_id.in_(message_ids)).execute()


def answer_with(card: Card) -> None:
    """A review can file what a question also asks. Saying yes to one answers the other."""
    asking = NoteRow.type == NoteType.QUESTION.value, NoteRow.text == card.text, NoteRow.memory_id.is_null()
    NoteRow.update(closed=True, memory_id=card.id).where(*asking).execute()


def remove(id: int) -> None:
    NoteRow.delete().where(NoteRow.id == id).execute()


def clear(message_id: int, *types: NoteType) -> None:
    NoteRow.delete().where(
        NoteRow.message_id == message_id, NoteRow.type.in_([t.value for t in types or NoteType])
    ).execute()


def get(id: int) -> Note:
    if found := _load(f"id IN {listed([id])}"):
        return found[0]
    raise NotFoundError(f"There is no question {id}. `heedful chat show ID` lists a chat's questions.")


def of_messages(message_ids: Iterable[int]) -> dict[int, list[Note]]:
    found = defaultdict(list)
    for note in _load(f"message_id IN {listed(message_ids)}"):
        found[note.message_id].append(note)
    return found


def open_pause(chat_id: int, before: int) -> Note | None:
    """The game or the talk off the record that this message falls within."""
    in_chat = f"EXISTS (SELECT 1 FROM message WHERE message.id = message_id AND chat_id = {int(chat_id)})"
    switches = _load(f"type IN ('paused', 'resumed') AND message_id < {int(before)} AND {in_chat}")
    last = max(switches, key=lambda note: (note.message_id, note.id), default=None)
    return last if last and last.type is NoteType.PAUSED and not last.closed else None


def leaning_on(message_id: int) -> list[Note]:
    """The questions, with no memory yet, that took up its words."""
    asked = _load(f"type = 'question' AND memory_id IS NULL AND message_id > {int(message_id)}")
    return [note for note in asked if any(id == message_id for _, id in context_in(note.data))]


def first_waiting() -> Note | None:
    return next(iter(_load("id = (SELECT min(id) FROM note WHERE type = 'waiting')")), None)


def pastes(text: str, notes: Iterable[Note]) -> tuple[str, ...]:
    """The parts of a message that its notes know to be pasted."""
    return tuple(text[start:end] for note in notes for start, end in note.data.get("ranges", []))


def _load(condition: str) -> list[Note]:
    rows, links = NoteRow.where(f"{condition} ORDER BY id"), defaultdict(list)
    for row in NoteLinkRow.where(f"note_id IN {listed(row['id'] for row in rows)} ORDER BY id"):
        links[row["note_id"]].append(row["memory_id"])
    wanted = [*(row["memory_id"] for row in rows if row["memory_id"]), *(id for ids in links.values() for id in ids)]
    known = {card.id: card for card in cards.many(wanted)}
    notes = []
    for row in rows:
        memory, linked = known.get(row.pop("memory_id")), tuple(known[id] for id in links[row["id"]] if id in known)
        row |= {"type": NoteType(row["type"]), "text": memory.text if memory else row["text"]}
        notes.append(Note(**row, memory=memory, linked=linked))
    return notes
