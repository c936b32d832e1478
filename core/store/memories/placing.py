"""The steps that the writer's changes are made of: placing a memory, logging, and the chain of replacements."""

from collections.abc import Iterable, Sequence

from core.base import clock
from core.store import worlds
from core.store.database import transaction
from core.store.memories import cards
from core.store.memories.model import REASONS, Card, Cause, Scopes, State
from core.store.tables import ChangeRow, MemoryRow, PlacementRow, SuccessionRow

_FLAGGED = {"pinned": ("Unpinned", "Pinned"), "local_only": ("No longer Local only", "Marked Local only")}


def log(id: int, text: str, former: str = "") -> None:
    ChangeRow.add(memory_id=id, text=text, former=former, created_at=clock.now())


def set_flag(id: int, name: str, on: bool) -> None:
    with transaction():
        if getattr(cards.get(id), name) != on:
            MemoryRow.update(**{name: on}).where(MemoryRow.id == id).execute()
            log(id, _FLAGGED[name][on])


def place(
    id: int,
    scopes: Iterable[int],
    state: State,
    reason: str = "",
    cause: Cause = Cause.OTHER,
    replaced_by: int | None = None,
) -> None:
    reason, cause = (REASONS[Cause.REPLACED], Cause.REPLACED) if replaced_by else (reason, cause)
    values = {
        "state": state.value,
        "reason": reason,
        "cause": cause.value,
        "replaced_by": replaced_by,
        "changed_at": clock.now(),
        "blocks": True,
    }
    for scope in scopes:
        if held := PlacementRow.where("memory_id = ? AND scope_id = ?", id, scope):
            PlacementRow.update(**values).where(PlacementRow.id == held[0]["id"]).execute()
        else:
            PlacementRow.add(memory_id=id, scope_id=scope, **values)


def remove(id: int, scopes: Sequence[int]) -> None:
    if scopes:
        log(id, f"Taken out of {worlds.names(scopes)}")
        PlacementRow.delete().where(PlacementRow.memory_id == id, PlacementRow.scope_id.in_(scopes)).execute()


def put_in_force(id: int, scopes: Sequence[int], verb: str) -> None:
    for scope in scopes:
        # What replaced it may be in About you, which is read beside every World.
        retire(id, replacers(id, scope), [scope, worlds.ABOUT_YOU])
        retire(id, successors(id, scope), [scope])
    place(id, scopes, State.MEMORY)
    log(id, f"{verb} {worlds.names(scopes)}")
    retire(id, predecessors(id), scopes)


def succeed(id: int, old: Iterable[int]) -> None:
    for other in cards.many(old):
        SuccessionRow.insert(new_id=id, old_id=other.id).on_conflict_ignore().execute()
        if other.local_only:  # at once, since a Moon's memory outdates its parent's without retiring it
            set_flag(id, "local_only", True)


def predecessors(id: int) -> list[int]:
    return [row.old_id for row in SuccessionRow.select().where(SuccessionRow.new_id == id)]


def successors(id: int, scope: int) -> list[int]:
    """Its replacers here, and anything else that outdates it."""
    return [*replacers(id, scope), *(row.new_id for row in SuccessionRow.select().where(SuccessionRow.old_id == id))]


def replacers(id: int, scope: int) -> list[int]:
    """What replaced it here, what replaced that, and so on."""
    chain = [id]
    while (after := replacer(chain[-1], scope) or replacer(chain[-1], worlds.ABOUT_YOU)) and after not in chain:
        chain.append(after)
    return chain[1:]


def replacer(id: int, scope: int) -> int | None:
    row = PlacementRow.get_or_none(PlacementRow.memory_id == id, PlacementRow.scope_id == scope)
    return row.replaced_by if row else None


def stands_in(card: Card, scope: int) -> bool:
    return scope in card.scope_ids(State.MEMORY) or replacer(card.id, scope) is not None


def retire(id: int, others: Iterable[int], scopes: Sequence[int]) -> None:
    for other in cards.many(others):
        if retired := [scope for scope in other.scope_ids(State.MEMORY) if scope in scopes]:
            place(other.id, retired, State.SET_ASIDE, replaced_by=id)
            log(other.id, f"Replaced in {worlds.names(retired)} by a newer memory")
            log(id, f"Replaced an earlier memory in {worlds.names(retired)}")
            if other.local_only:  # the new value is as private as the old
                set_flag(id, "local_only", True)
            if other.pinned:
                set_flag(id, "pinned", True)


def hand_back(id: int, scopes: Scopes) -> None:
    for row in list(PlacementRow.select().where(PlacementRow.replaced_by == id)):
        if scopes is not None and row.scope_id not in scopes:
            continue
        newer = replacer(id, row.scope_id)
        if newer and newer != row.memory_id:  # it is still outdated, now by the newer one
            place(row.memory_id, [row.scope_id], State.SET_ASIDE, replaced_by=newer)
        else:
            place(row.memory_id, [row.scope_id], State.MEMORY)
            log(row.memory_id, f"Brought back in {worlds.names([row.scope_id])}")
