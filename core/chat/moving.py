"""Moves a chat to other Worlds, with its memories."""

from collections.abc import Sequence

from core import worlds
from core.capture.matching import match
from core.chat import chats
from core.chat.conversation import Conversation
from core.home import Home
from core.learning import routing
from core.memory import cards, writer
from core.memory.model import Card, State
from core.memory.reader import Reader
from core.store.tables import EvidenceRow, NoteRow


def move(home: Home, conversation: Conversation, world_ids: Sequence[int], because_of: int = 0) -> None:
    """Correction counts follow by themselves, since they belong to the chat."""
    chat = conversation.chat
    left = [id for id in chat.world_ids if id not in world_ids]
    with home.change():
        conversation.change(world_ids=tuple(world_ids), picked=True)
        if chat.id is not None:
            messages = chats.message_ids(chat.id)
            NoteRow.update(closed=True).where(NoteRow.type == "route", NoteRow.message_id.in_(messages)).execute()
            own = {entry.id for entry in conversation.outline()}
            made = cards.many(row.memory_id for row in EvidenceRow.select().where(EvidenceRow.message_id.in_(messages)))
            for card in sorted(made, key=lambda card: -card.id):  # newest first, so that each hands back in turn
                if set(left) & set(card.scope_ids()):
                    _take_along(home, card, own, left, world_ids, [other.id for other in made])
        if not chat.temporary:
            worlds.mark_used(world_ids)
    routing.teach(home, conversation, because_of)


def _take_along(
    home: Home, card: Card, own: set[int], left: list[int], to: Sequence[int], companions: list[int]
) -> None:
    support = [evidence.message_id in own for evidence in cards.evidence(card.id) if evidence.source != writer.EDITED]
    if card.origin == "learned" and not all(support):
        return
    arriving = [id for id in to if id not in card.scope_ids()]
    found = match(home.index, Reader(tuple(arriving)), card.text, companions)
    newer = [rival for rival in found.replaces if cards.first_said(rival.id) > cards.first_said(card.id)]
    older = [rival for rival in found.replaces if rival not in newer]
    needs_approval = any(rival.approved for rival in older)
    waiting = [w.id for w in worlds.scopes(arriving) if not card.approved and (w.review_first or needs_approval)]
    like = next(id for id in left if id in card.scope_ids())
    writer.move(card.id, left if all(support) else [], arriving, like=like, waiting=waiting)
    if card.state is State.SET_ASIDE:
        return
    if found.repeats:
        for evidence in cards.evidence(card.id):
            if evidence.message_id in own:
                writer.add_evidence(found.repeats.id, evidence)
        writer.set_aside(card.id, found.repeats.scope_ids(State.MEMORY), f"Memory {found.repeats.id} says the same")
    elif found.sure and newer:
        writer.outdate(newer[0].id, [card.id], newer[0].scope_ids(State.MEMORY))
    elif found.sure:
        in_force = [id for id in arriving if id not in waiting and card.state is State.MEMORY]
        writer.outdate(card.id, [rival.id for rival in older], in_force)
