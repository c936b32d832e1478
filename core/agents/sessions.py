"""Stores a coding agent's session as a chat. Reading it again, or a fork of it, adds only what is new."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

from core.agents.transcripts import Transcript, Turn
from core.base.text import fingerprint
from core.store import imports, queue, worlds
from core.store.chats import chats, messages
from core.store.chats.conversation import Conversation
from core.store.chats.model import Chat, Message
from core.store.database import transaction
from core.store.imports import Imported

_AT_A_TIME = 100


def world_of(transcript: Transcript) -> worlds.World | None:
    return worlds.bound_to(Path(transcript.folder)) if transcript.folder else None


def take_in(transcript: Transcript, world_id: int) -> Iterator[bool]:
    """In durable steps. Each says whether it began a chat."""
    key = f"{transcript.agent}:{transcript.id}"
    place = f"{key}:{fingerprint(str(transcript.path.resolve()))}"
    if (read := imports.find(place)) and read.messages <= transcript.path.stat().st_size:
        transcript.position = read.messages
    turns = transcript.turns() if transcript.is_the_users else iter(())
    while True:
        batch = list(islice(turns, _AT_A_TIME))
        with transaction():
            earlier = imports.find(key)
            fresh = Chat((world_id,), agent=transcript.agent)
            conversation = Conversation(chats.get(earlier.chat_id) if earlier and earlier.chat_id else fresh)
            if added := conversation.add_all(_joined([turn for turn in batch if _is_new(turn, transcript)])):
                imports.record(Imported(key, conversation.chat.id))
                messages.mark_unread(conversation.chat.id or 0, added[0])
                queue.add("backlog")
            imports.record(Imported(place, messages=transcript.position))
        yield bool(added) and not earlier
        if len(batch) < _AT_A_TIME:
            return


def _is_new(turn: Turn, transcript: Transcript) -> bool:
    is_a_copy = transcript.is_fork and turn.by_words and imports.find(f"turn:{turn.by_words}")
    if is_a_copy or imports.find(f"turn:{turn.key}"):
        return False
    for key in filter(None, [turn.key, turn.by_words]):
        imports.record(Imported(f"turn:{key}"))
    return True


def _joined(turns: list[Turn]) -> list[Message]:
    """An agent speaks many times between its tool calls."""
    joined: list[Message] = []
    for turn in turns:
        if joined and turn.role == joined[-1].role == "assistant":
            joined[-1] = replace(joined[-1], text=f"{joined[-1].text}\n\n{turn.text}")
        else:
            joined.append(Message(turn.role, turn.text, created_at=turn.at))
    return joined


def make_world(folder: str) -> worlds.World:
    """Named for the folder, and bound to it."""
    taken, name = (
        {world.name.casefold() for world in worlds.all_worlds(archived=True)},
        Path(folder).name[:50] or "Project",
    )
    free = next(
        each for n in range(1, len(taken) + 3) if (each := f"{name} {n}".removesuffix(" 1")).casefold() not in taken
    )
    with transaction():
        return worlds.change(worlds.add(free), "folder", folder)
