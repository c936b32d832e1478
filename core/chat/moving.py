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
    waiting = [
        w.id
        for w in worlds.scopes(arriving)
        if not card.approved and (w.review_first or any(c.approved for c in found.replaces))
    ]
    writer.move(
        card.id,
        left if all(support) else [],
        arriving,
        like=next(id for id in left if id in card.scope_ids()),
        waiting=waiting,
    )
    if card.state is not State.SET_ASIDE and found.sure:
        writer.outdate(
            card.id,
            [old.id for old in found.replaces],
            [id for id in arriving if id not in waiting and card.state is State.MEMORY],
        )
