"""What the user can do to a memory, from the app or the command line. Choices about keeping also teach."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from core import clock, worlds
from core.errors import HeedfulError, RefusedError
from core.home import Home
from core.memory import cards, writer
from core.memory.model import Card, Draft, Evidence, State
from core.memory.writer import Scopes
from core.secrets import mask
from core.store.database import scrub, transaction
from core.store.tables import ChatScopeRow, MemoryRow, MessageRow, NoteRow, PlacementRow, ScopeRow
from core.text import fingerprint, one_line, storable


@dataclass(frozen=True)
class Refusal:
    text: str  # masked and shortened
    reason: str


def add(
    home: Home, texts: Sequence[str], scopes: Sequence[int], source: str = "Written by you"
) -> tuple[list[Card], list[Refusal]]:
    """Stores each text as typed, approved, replacing nothing."""
    from core.memory.wording import describe

    wordings, refused = [], []
    for text in texts:
        try:
            wordings.append(describe(text, clock.today(), home.encoder))
        except RefusedError as error:
            refused.append(Refusal(one_line(mask(storable(text[:1000])), 200), str(error)))
    with transaction():
        ids = [
            keep(Draft(wording, "written", (Evidence(wording.text, source, clock.now()),), approved=True), scopes)
            for wording in wordings
        ]
    known = {card.id: card for card in cards.many(ids)}
    return [known[id] for id in ids], refused


def keep(draft: Draft, scopes: Sequence[int]) -> int:
    """Puts in force what the user has approved. If the very words are there already, they gain its evidence."""
    if same := stored_copy(draft.wording.text, scopes):
        writer.add_evidence(same, draft.evidence[0])
        writer.remember(same, scopes)
    return same or writer.create(draft, dict.fromkeys(scopes, State.MEMORY))


def stored_copy(text: str, scopes: Sequence[int], states: Sequence[State] = (State.MEMORY,)) -> int | None:
    """A memory with these very words in one of these scopes."""
    twins = MemoryRow.select(MemoryRow.id).where(MemoryRow.fingerprint == fingerprint(text))
    rows = PlacementRow.select().where(PlacementRow.memory_id.in_(twins))
    return next((row.memory_id for row in rows if row.scope_id in scopes and row.state in states), None)


def remember(home: Home, id: int, scopes: Scopes = None) -> Card:
    """Also Keep, on a memory in force, and Restore, on one that was set aside."""
    before = cards.get(id)
    with transaction():
        writer.remember(id, scopes)
        # A review can file what a question also asks. Saying yes to one answers the other.
        asking = NoteRow.type == "question", NoteRow.text == before.text, NoteRow.memory_id.is_null()
        NoteRow.update(closed=True, memory_id=id).where(*asking).execute()
    _teach(home, before, kept=True)
    return cards.get(id)


def undo(home: Home, id: int, scopes: Scopes = None) -> Card:
    before, was_replacement = cards.get(id), bool(cards.replaced_by(id))
    writer.undo(id, scopes)
    if not was_replacement:  # then it may be the replacement that was wrong, not the keeping
        _teach(home, replace(before, approved=False), kept=False)  # Undo takes back a Remember too
    return cards.get(id)


def set_aside(home: Home, id: int, scopes: Scopes = None) -> Card:
    before = cards.get(id)
    writer.set_aside(id, scopes)
    is_fresh = (
        (clock.now() - before.created_at).days < cards.RECENT_DAYS and not before.is_past and not cards.in_doubt([id])
    )
    if before.state is State.REVIEW or is_fresh:  # putting away an outdated fact says nothing about taste
        _teach(home, before, kept=False)
    return cards.get(id)


def edit(home: Home, id: int, text: str) -> Card:
    from core.memory.wording import describe_edit

    writer.edit(id, describe_edit(cards.get(id), text, home.encoder))
    return cards.get(id)


def delete_world(world: worlds.World) -> None:
    """Memories that live only there are deleted for good. Its chats stay, and its Moons become Worlds."""
    if world.id in (worlds.GENERAL, worlds.ABOUT_YOU):
        raise HeedfulError(f"{world.name} cannot be deleted. You can delete the memories in it.")
    with transaction():
        writer.leave_scope(world.id)
        elsewhere = ChatScopeRow.select(ChatScopeRow.chat_id).where(ChatScopeRow.scope_id != world.id)
        homeless = ChatScopeRow.select(ChatScopeRow.chat_id).where(
            ChatScopeRow.scope_id == world.id, ChatScopeRow.chat_id.not_in(elsewhere)
        )
        # What was said there must not start to surface in General's other chats.
        MessageRow.update(withheld=True).where(MessageRow.chat_id.in_(homeless)).execute()
        ChatScopeRow.update(scope_id=worlds.GENERAL).where(ChatScopeRow.chat_id.in_(homeless)).execute()
        ScopeRow.update(parent_context=False).where(ScopeRow.parent_id == world.id).execute()
        ScopeRow.delete().where(ScopeRow.id == world.id).execute()
    scrub()


def _teach(home: Home, card: Card, *, kept: bool) -> None:
    is_a_choice = card.state is not State.SET_ASIDE if not kept else not card.approved or card.state is not State.MEMORY
    if is_a_choice and card.origin not in ("written", "learned", "scenario") and (kept or not card.approved):
        from core.learning import kept as learning

        learning.teach_about_memory(home, card, kept=kept)
