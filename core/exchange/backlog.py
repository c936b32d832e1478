"""Looks for facts in imported chats, oldest message first, and files them in Review."""

from contextlib import suppress
from dataclasses import replace

from core.agents.lessons import lessons
from core.agents.transcripts import NAMES
from core.base.errors import RefusedError
from core.capture import pasted
from core.capture.candidates import candidates_in
from core.capture.scene import set_scene
from core.capture.suggesting import suggest
from core.home import Home
from core.learning import routing
from core.store import worlds
from core.store.chats import chats, messages, notes
from core.store.chats.conversation import Conversation
from core.store.chats.notes import Note, NoteType
from core.store.memories.model import Evidence
from core.store.worlds import GENERAL

WORTH_REVIEWING = 0.6
_LONGEST_READ, _MOST_PARTS = 20_000, 120


def read_next(home: Home, chat_id: int | None = None) -> int | None:
    """Reads one message. Returns how many cards it filed, or None when none is left."""
    if (id := messages.oldest_unread(chat_id)) is None or not home.local.can_read:
        return None
    conversation = Conversation(chat := chats.of_message(id))
    message, filed = conversation.message(id), 0
    local = replace(message, text=message.text[:_LONGEST_READ], created_at=message.created_at.astimezone())
    scene = set_scene(home, conversation, local, pasted.find_pasted(local.text), _MOST_PARTS)
    found = lessons(home, chat, scene) if chat.agent else list(candidates_in(home, scene, WORTH_REVIEWING))
    source = f"{NAMES.get(chat.agent, 'Imported')}: {chats.source_name(chat)}"
    at_once = bool(chat.agent) and all(
        world.trust_agents and not world.review_first for world in worlds.scopes(chat.world_ids)
    )
    is_opening = (
        chat.world_ids == (GENERAL,) and not chat.agent and conversation.last("user", before=message.id) is None
    )
    better = routing.route(home, message.text).suggestion if is_opening else None
    with home.change():
        if not messages.mark_read(id):
            return 0
        notes.store(id, scene.switches())
        if scene.stays_in_its_chat:
            messages.withhold(id)
        for candidate in found:
            evidence = Evidence(candidate.quote, source, message.created_at, message.id)
            with suppress(RefusedError):
                made = suggest(
                    home, candidate, chat.world_ids, "filed" if chat.agent else "imported", evidence, at_once=at_once
                )
                filed += made is not None
        if better and better.id != GENERAL:
            notes.store(message.id, [Note(NoteType.ROUTE, better.name, data={"world": better.id})])
    return filed
