"""The public JSON forms. Fields may be added, and never renamed or removed."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from core.manage import topics
from core.memory import styles
from core.recall.summaries import summary_of
from core.store import advisors, library, worlds
from core.store.chats import notes as stored_notes
from core.store.chats.model import Chat, Message
from core.store.chats.notes import ABOUT_MEMORY, Note, NoteType
from core.store.memories import cards
from core.store.memories.model import Card, context_in

if TYPE_CHECKING:  # listing memories must not load what builds a context
    from core.context.builder import Context

Json = dict[str, Any]


def memory(card: Card) -> Json:
    return {
        "id": card.id,
        "text": card.text,
        "kind": card.kind,
        "state": card.state.value,
        "scopes": [placement.scope for placement in card.placements],
        "origin": card.origin,
        "states": {placement.scope: placement.state.value for placement in card.placements},
        "reasons": {placement.scope: placement.reason for placement in card.placements if placement.reason},
        "approved": card.approved,
        "pinned": card.pinned,
        "local_only": card.local_only,
        "due": card.due and card.due.isoformat(),
        "past": card.is_past,
        "repeats": card.repeats or None,
        "quote": card.quote,
        "refers_to": list(card.refers_to),
        "source": card.source,
        "created_at": card.created_at.isoformat(),
    }


def memory_in_full(card: Card) -> Json:
    history = cards.history(card.id)
    return memory(card) | {
        "evidence": [
            {"quote": e.quote, "source": e.source, "message": e.message_id, "at": e.at.isoformat()}
            for e in history.evidence
        ],
        "changes": [{"at": change.at.isoformat(), "text": change.text} for change in history.changes],
        "answers": [answer.message_id for answer in history.answers],
        "replaces": [old.id for old in history.replaces],
    }


def world(world: worlds.World) -> Json:
    copied = (
        "id",
        "name",
        "description",
        "archived",
        "review_first",
        "parent_context",
        "folder",
        "system_prompt",
        "options",
        "trust_agents",
    )
    return {name: getattr(world, name) for name in copied} | {
        "parent": worlds.get(world.parent_id).name if world.parent_id else None
    }


def note(note: Note) -> Json:
    shape: Json = {"type": note.type.value, "text": note.text, "quote": note.quote}
    linked = [card.id for card in note.linked]
    just_made = note.memory and note.type in (NoteType.REMEMBERED, NoteType.REVIEW)
    if refers_to := list(
        note.memory.refers_to if note.memory and just_made else (words for words, _ in context_in(note.data))
    ):
        shape["refers_to"] = refers_to
    if note.memory:
        shape["memory"] = note.memory.id
    if note.type is NoteType.QUESTION:
        shape |= {"question": note.id, "reason": note.reason, "open": not note.closed, "ends": note.data.get("ends")}
    elif note.type in (NoteType.SET_ASIDE, NoteType.PAUSED):
        shape["reason"] = note.reason
    if note.type in (NoteType.REMEMBERED, NoteType.QUESTION, NoteType.LEARNED):
        shape["replaces"] = linked
    elif note.type in (NoteType.RECALLED, NoteType.CHOOSE, NoteType.AGENDA):
        shape["memories"] = [memory(card) for card in note.linked]
    elif note.type is NoteType.CORRECTION:
        shape["count"] = note.data["count"]
    return shape


def turn(chat: Chat, message: Message, notes: Sequence[Note]) -> Json:
    kinds = [styles.kind(note.data["style"]) for note in notes if note.type is NoteType.CORRECTION]
    return {
        "chat": chat.id,
        "message": None if chat.temporary else message.id,
        "notes": [note(n) for n in notes if n.type in ABOUT_MEMORY],
        "offers": [note(n) for n in notes if n.type not in ABOUT_MEMORY],
        "corrections": list(dict.fromkeys(kinds)),
        "world_suggestion": next((note.text for note in notes if note.type is NoteType.ROUTE), None),
    }


def chat(chat: Chat) -> Json:
    copied = (
        "id",
        "title",
        "model",
        "personal",
        "use_memory",
        "add_memory",
        "scenario",
        "system_prompt",
        "options",
        "pinned",
        "agent",
    )
    times = {"created_at": chat.created_at.isoformat(), "updated_at": chat.updated_at.isoformat()}
    return (
        {name: getattr(chat, name) for name in copied}
        | times
        | {"worlds": [w.name for w in worlds.scopes(chat.world_ids)]}
    )


def chat_in_full(stored: Chat, messages: Sequence[Message]) -> Json:

    noted = stored_notes.of_messages(message.id for message in messages) if stored.id else {}
    about = {"summary": summary_of(stored), "topics": topics.of_chat(stored)} if stored.id else {}
    advisor = advisors.get(stored.advisor_id)
    return (
        chat(stored)
        | about
        | {"advisor": advisor and advisor.name, "messages": [_message(m, noted.get(m.id, [])) for m in messages]}
    )


def _message(message: Message, notes: Sequence[Note]) -> Json:
    return {
        name: getattr(message, name)
        for name in ("id", "role", "text", "thinking", "model", "status", "sources", "calls")
    } | {
        "created_at": message.created_at.isoformat(),
        "attachments": [
            {"name": file.name, "is_image": file.is_image, "content": file.content} for file in message.attachments
        ],
        "notes": [note(n) for n in notes if n.type in ABOUT_MEMORY],
    }


def context(context: "Context") -> Json:
    return {
        "messages": context.messages,
        "memories": [memory(pick.card) | {"why": pick.why} for pick in context.memories],
        "left_out": [memory(pick.card) | {"why": pick.why} for pick in context.left_out],
        "passages": list(map(passage, context.passages)),
        "tools": [tool["function"]["name"] for tool in context.options.get("tools", [])],
        "lessons": list(context.lessons),
        "tokens": context.tokens,
        "parts": context.parts,
        "window": context.model.window,
        "model": context.model.name or None,
        "remote": context.model.remote,
        "notices": context.notices,
        "problem": context.problem or None,
    }


def passage(passage: library.Passage) -> Json:
    return {"id": passage.id or None, "text": passage.text, "source": passage.source, "place": passage.place}


def source(source: library.Source) -> Json:
    held = library.holdings(source.id)
    return {
        "path": source.path,
        "world": worlds.get(source.scope_id).name,
        "local_only": source.local_only,
        "files": held.files,
        "passages": held.passages,
        "without_vectors": held.without_vectors,
        "skipped": [{"name": name or source.path, "why": why} for name, why in held.skipped],
        "problem": source.problem or None,
    }
