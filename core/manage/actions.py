"""What the user can do to a memory, from the app or the command line. Choices about keeping also teach."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from core.base import clock
from core.base.errors import HeedfulError, RefusedError
from core.base.secrets import mask
from core.base.text import one_line, storable
from core.home import Home
from core.learning import kept as learning
from core.memory.matching import link_rivals
from core.memory.wording import describe, describe_edit
from core.store.chats import notes
from core.store.database import transaction
from core.store.memories import cards, writer
from core.store.memories.model import Card, Cause, Draft, Evidence, Role, Scopes, State


@dataclass(frozen=True)
class Refusal:
    text: str  # masked and shortened
    reason: str


def add(
    home: Home, texts: Sequence[str], scopes: Sequence[int], source: str = "Written by you", role: Role = Role.SAID
) -> tuple[list[Card], list[Refusal]]:
    """Stores each text as typed, approved, replacing nothing."""

    wordings, refused = [], []
    for text in texts:
        try:
            wordings.append(describe(home, text, clock.today()))
        except RefusedError as error:
            refused.append(Refusal(one_line(mask(storable(text[:1000])), 200), str(error)))
    with transaction():
        ids = [
            writer.keep(
                Draft(wording, "written", (Evidence(wording.text, source, clock.now(), role=role),), approved=True),
                scopes,
            )
            for wording in wordings
        ]
    known = {card.id: card for card in cards.many(ids)}
    return [known[id] for id in ids], refused


def remember(home: Home, id: int, scopes: Scopes = None) -> Card:
    """Also Keep, on a memory in force, and Restore, on one that was set aside."""
    before = cards.get(id)
    with home.change():
        if before.scope_ids(State.REVIEW):  # Memory may have changed since it was filed
            link_rivals(home, before, scopes or ())
        writer.remember(id, scopes)
        notes.answer_with(before)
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
        (clock.now() - before.created_at).days < cards.RECENT_DAYS
        and not before.is_past
        and not cards.awaiting_replacement([id])
    )
    if before.state is State.REVIEW or is_fresh:  # putting away an outdated fact says nothing about taste
        _teach(home, before, kept=False)
    return cards.get(id)


def edit(home: Home, id: int, text: str) -> Card:

    writer.edit(id, describe_edit(home, cards.get(id), text))
    return cards.get(id)


def _teach(home: Home, card: Card, *, kept: bool) -> None:
    is_a_choice = card.state is not State.SET_ASIDE if not kept else not card.approved or card.state is not State.MEMORY
    if is_a_choice and card.origin not in ("written", "learned", "scenario") and (kept or not card.approved):
        learning.teach_about_memory(home, card, kept=kept)


def done(id: int, scopes: Scopes = None) -> Card:
    if cards.get(id).kind != "deadline":
        raise HeedfulError(f"Memory {id} is no deadline. `heedful memory set-aside {id}` puts it away.")
    writer.end(id, scopes, Cause.DONE)
    return cards.get(id)


def set_aside_as_repeats(ids: Sequence[int], scopes: Sequence[int]) -> None:
    """It says nothing of which facts the user wants, so it teaches nothing."""
    for id in ids:
        writer.set_aside(id, scopes, "Another card says the same")
