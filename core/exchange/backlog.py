"""Looks for facts in imported chats, oldest message first, and files them in Review."""

from contextlib import suppress

from core.base.errors import RefusedError
from core.capture import pasted
from core.capture.candidates import Candidate, find_in_long_text
from core.capture.suggesting import suggest
from core.home import Home
from core.learning import routing
from core.store.chats import chats, messages, notes
from core.store.chats.conversation import Conversation
from core.store.chats.model import Message
from core.store.chats.notes import Note, NoteType
from core.store.memories.model import Evidence
from core.store.worlds import GENERAL

WORTH_REVIEWING = 0.6


def own_statements(home: Home, message: Message) -> list[Candidate]:
    text = pasted.without(message.text[:20_000], pasted.find_pasted(message.text[:20_000]))
    found = find_in_long_text(text, message.created_at.astimezone().date(), home.encoder)
    return [candidate for candidate in found if candidate.confidence >= WORTH_REVIEWING and candidate.clear]


def read_next(home: Home) -> int | None:
    """Reads one message. Returns how many cards it filed, or None when none is left."""
    if (id := messages.oldest_unread()) is None:
        return None
    conversation = Conversation(chat := chats.of_message(id))
    message, filed = conversation.message(id), 0
    found = own_statements(home, message)
    is_opening = chat.world_ids == (GENERAL,) and conversation.last("user", before=message.id) is None
    better = routing.route(home, message.text).suggestion if is_opening else None
    with home.change():
        if not messages.mark_read(id):
            return 0
        for candidate in found:
            evidence = Evidence(candidate.quote, f"Imported: {chats.source_name(chat)}", message.created_at, message.id)
            with suppress(RefusedError):
                filed += suggest(home, candidate, chat.world_ids, "imported", evidence) is not None
        if better and better.id != GENERAL:
            notes.store(message.id, [Note(NoteType.ROUTE, better.name, data={"world": better.id})])
    return filed
