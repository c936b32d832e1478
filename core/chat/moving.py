"""Moves a chat to other Worlds, with its memories."""

from collections.abc import Sequence

from core.capture.policy import Reason
from core.home import Home
from core.learning import routing
from core.memory.matching import meet
from core.store import worlds
from core.store.chats import chats, notes
from core.store.chats.conversation import Conversation
from core.store.chats.notes import Note, NoteType
from core.store.memories import cards, writer
from core.store.memories.model import Card, Role, State
from core.store.memories.reader import Reader


def move(home: Home, conversation: Conversation, world_ids: Sequence[int], because_of: int = 0) -> list[Note]:
    """Returns the questions that it raises. Correction counts follow by themselves, since they belong to the chat."""
    chat, asked = conversation.chat, []
    left = [id for id in chat.world_ids if id not in world_ids]
    with home.change():
        conversation.change(world_ids=tuple(world_ids), picked=True)
        if chat.id is not None:
            own = chats.message_ids(chat.id)
            notes.close_all(own, NoteType.ROUTE)
            made = cards.resting_on(own)
            for card in sorted(made, key=lambda card: -card.id):  # newest first, so that each hands back in turn
                if set(left) & set(card.scope_ids()):
                    asked += _take_along(home, card, set(own), left, world_ids, [other.id for other in made])
        if not chat.temporary:
            worlds.mark_used(world_ids)
    routing.teach(home, conversation, because_of)
    return asked


def _take_along(
    home: Home, card: Card, own: set[int], left: list[int], to: Sequence[int], companions: list[int]
) -> list[Note]:
    support = [
        evidence
        for evidence in cards.evidence(card.id)
        if evidence.role not in (Role.EDIT, Role.CONTEXT, Role.WITHDRAWN)
    ]
    from_here = [evidence for evidence in support if evidence.message_id in own]
    if card.origin == "learned" and from_here != support:
        return []
    arriving = [id for id in to if id not in card.scope_ids()]
    found = meet(home, Reader(tuple(arriving)), card.text, cards.first_said(card.id), companions)
    waiting = [w.id for w in worlds.scopes(arriving) if found.needs_approval or (w.review_first and not card.approved)]
    like = next(id for id in left if id in card.scope_ids())
    writer.move(card.id, left if from_here == support else [], arriving, like=like, waiting=waiting)
    if card.state is State.SET_ASIDE:
        return []
    if found.repeats:
        for evidence in from_here:
            writer.add_evidence(found.repeats.id, evidence)
        writer.set_aside(card.id, found.repeats.scope_ids(State.MEMORY), f"Memory {found.repeats.id} says the same")
    elif found.sure and found.newer:
        writer.outdate(found.newer[0].id, [card.id], found.newer[0].scope_ids(State.MEMORY))
    elif found.needs_approval and card.state is State.MEMORY:
        data = {"kind": card.kind, "personal": False, "confidence": card.confidence}
        question = Note(
            NoteType.QUESTION, card.text, card.quote, None, found.replaces, Reason.REPLACES_APPROVED, data=data
        )
        return notes.store(from_here[0].message_id or 0, [question])[-1:]
    elif found.sure:
        in_force = [id for id in arriving if id not in waiting and card.state is State.MEMORY]
        writer.outdate(card.id, [rival.id for rival in found.replaces], in_force)
    return []
