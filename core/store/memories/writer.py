"""The one place that changes a memory. Each change is logged in the same transaction, and secrets are refused."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date, timedelta
from typing import Any

from core.base import clock
from core.base.errors import HeedfulError, RefusedError
from core.base.secrets import has_secret, mask
from core.base.text import fingerprint, storable
from core.store import worlds
from core.store.database import scrub, transaction
from core.store.memories import cards, erasure, indexing, local_only, placing
from core.store.memories.model import REASONS, Cause, Draft, Evidence, Role, Scopes, State, Wording
from core.store.tables import (
    EvidenceRow,
    MemoryRow,
    MessageRow,
    PlacementRow,
    insert,
)

_ARRIVED = {State.MEMORY: "Remembered in", State.REVIEW: "Sent to Review in", State.SET_ASIDE: "Set aside in"}


def create(draft: Draft, states: Mapping[int, State], replaces: Iterable[int] = (), reason: str = "") -> int:
    """What it replaces is set aside in each scope where the new memory is, or later comes, in force."""
    with transaction():
        id: int = MemoryRow.add(
            **_columns(draft.wording),
            origin=draft.origin,
            approved=draft.approved,
            unasked=draft.unasked,
            request=draft.request,
            confidence=draft.confidence,
            local_only=local_only.is_inherited(draft.evidence),
            created_at=max(evidence.at for evidence in draft.evidence),
        )
        indexing.index(id, draft.wording)
        for evidence in draft.evidence:
            _insert_evidence(id, evidence)
        placing.succeed(id, replaces)
        for state in State:
            if scopes := [scope for scope, wanted in states.items() if wanted is state]:
                placing.place(id, scopes, state, reason)
                placing.log(id, f"{_ARRIVED[state]} {worlds.names(scopes)}" + (f": {reason}" if reason else ""))
                if state is State.MEMORY and replaces:
                    placing.retire(id, placing.predecessors(id), scopes)
    return id


def keep(draft: Draft, scopes: Sequence[int]) -> int:
    """Puts in force what the user has approved. If the very words are there already, they gain its evidence."""
    if same := cards.stored_copy(draft.wording.text, scopes, [State.MEMORY, State.REVIEW]):
        add_evidence(same, draft.evidence[0])
        remember(same, scopes)
    return same or create(draft, dict.fromkeys(scopes, State.MEMORY))


def take_in(table: str, row: dict[str, Any]) -> None:
    """One row of a memory from an export, which brings its own change log."""
    if table == "memory" and has_secret(row["text"]):
        raise RefusedError("That holds a secret, which Heedful never remembers.")
    insert(table, row | ({"quote": mask(row["quote"])} if table == "evidence" else {}))


def move_evidence(message_id: int, to: int) -> None:
    EvidenceRow.update(message_id=to).where(EvidenceRow.message_id == message_id).execute()


def add_evidence(id: int, evidence: Evidence) -> None:
    with transaction():
        _insert_evidence(id, evidence)
        placing.log(id, "Said again")


def approve(id: int) -> None:
    with transaction():
        if not cards.get(id).approved:
            MemoryRow.update(approved=True).where(MemoryRow.id == id).execute()
            placing.log(id, "Kept by you")


def remember(id: int, scopes: Scopes = None) -> None:
    """Approves it and puts it in force, from any state. Whatever it outdates, or was replaced by, is set aside."""
    with transaction():
        card = cards.get(id)
        if scopes is None:
            scopes = card.scope_ids(State.REVIEW) or card.scope_ids()
        else:  # choosing where a suggestion goes takes it out of the Review where it waited
            placing.remove(id, [scope for scope in card.scope_ids(State.REVIEW) if scope not in scopes])
        if arriving := [scope for scope in scopes if scope not in card.scope_ids(State.MEMORY)]:
            restored = set(arriving) <= set(card.scope_ids(State.SET_ASIDE))
            placing.put_in_force(id, arriving, "Restored in" if restored else "Remembered in")
            if worlds.ABOUT_YOU in scopes:  # which is read beside the Worlds where it waited
                placing.retire(id, placing.predecessors(id), card.scope_ids(State.REVIEW))
        approve(id)


def set_aside(id: int, scopes: Scopes = None, reason: str = "", cause: Cause = Cause.OTHER) -> None:
    reason = reason or REASONS[cause]
    with transaction():
        card = cards.get(id)
        leaving = [p.scope_id for p in card.placements if p.state is not State.SET_ASIDE]
        if leaving := [scope for scope in leaving if scopes is None or scope in scopes]:
            placing.place(id, leaving, State.SET_ASIDE, reason, cause)
            placing.log(id, f"Set aside in {worlds.names(leaving)}: {reason}")


def undo(id: int, scopes: Scopes = None, reason: str = "") -> None:
    """Sets it aside, and brings back whatever it replaced."""
    reason, cause = (reason, Cause.OTHER) if reason else (REASONS[Cause.UNDONE], Cause.UNDONE)
    with transaction():
        card = cards.get(id)
        placing.hand_back(id, scopes)
        set_aside(id, scopes, reason, cause)
        # One that was already replaced must not come back when its replacement is undone.
        for row in PlacementRow.select().where(PlacementRow.memory_id == id, PlacementRow.replaced_by.is_null(False)):
            if row.scope_id in (card.scope_ids() if scopes is None else scopes):
                placing.place(id, [row.scope_id], State.SET_ASIDE, reason, cause)
                placing.log(id, f"Set aside in {worlds.names([row.scope_id])}: {reason}")


def bring_back(id: int, cause: Cause) -> None:
    """Puts it in force again wherever it was set aside for this cause. That is no approval."""
    with transaction():
        if scopes := [p.scope_id for p in cards.get(id).placements if p.state is State.SET_ASIDE and p.cause is cause]:
            placing.put_in_force(id, scopes, "Brought back in")


def end(id: int, scopes: Scopes, cause: Cause) -> None:
    """Forgotten, cancelled, done or withdrawn. A deadline that repeats is done only until its next date."""
    with transaction():
        card = cards.get(id)
        if cause is Cause.DONE and card.repeats and card.due:
            set_due(id, clock.next_repeat(card.due, card.repeats, card.due + timedelta(1)), "Done. Next due on")
            return
        if cause is Cause.WITHDRAWN:  # it was never true, so what it replaced still is
            placing.hand_back(id, scopes)
        set_aside(id, scopes, cause=cause)


def complete(id: int, wording: Wording) -> None:
    """Fills in what follows from its words, where that was not known when it was stored."""
    card = cards.get(id)
    found: dict[str, Any] = {"style": card.style or wording.style, "kind": wording.kind}
    found |= {} if card.due else {"due": wording.due, "repeats": wording.repeats}
    MemoryRow.update(**found).where(MemoryRow.id == id).execute()
    indexing.index(id, wording)


def set_due(id: int, due: date, what: str) -> None:
    with transaction():
        MemoryRow.update(due=due).where(MemoryRow.id == id).execute()
        placing.log(id, f"{what} {clock.spell(due)}")


def edit(id: int, wording: Wording, source: str = "Edited by you") -> None:
    """The new words are the user's own, and support the memory from here on."""
    with transaction():
        if wording.text != (before := cards.get(id).text):
            erasure.withhold(id)
            MemoryRow.update(**_columns(wording)).where(MemoryRow.id == id).execute()
            indexing.index(id, wording)
            placing.log(id, source, before)
            _insert_evidence(id, Evidence(wording.text, source, clock.now(), role=Role.EDIT))
        approve(id)


def set_pinned(id: int, on: bool) -> None:
    placing.set_flag(id, "pinned", on)


def set_local_only(id: int, on: bool) -> None:
    placing.set_flag(id, "local_only", on)


def change_scopes(id: int, scopes: Sequence[int]) -> None:
    if not scopes:
        raise HeedfulError("A memory needs at least one World. To stop using it, set it aside.")
    with transaction():
        card = cards.get(id)
        arriving = [scope for scope in scopes if scope not in card.scope_ids()]
        move(
            id,
            [scope for scope in card.scope_ids() if scope not in scopes],
            arriving,
            like=card.scope_ids(card.state)[0],
        )


def move(id: int, leaving: Sequence[int], arriving: Sequence[int], *, like: int, waiting: Sequence[int] = ()) -> None:
    """It arrives in the state that it has in the scope `like`. Where it leaves, what it had replaced comes back."""
    with transaction():
        model = PlacementRow.get(PlacementRow.memory_id == id, PlacementRow.scope_id == like)
        # Its replacement may have moved first, handing it back in the old scope while outdating it in the new.
        for scope in arriving:
            newer = next((c.id for c in cards.many(placing.successors(id, scope)) if placing.stands_in(c, scope)), None)
            if newer and model.state == State.MEMORY:
                placing.place(id, [scope], State.SET_ASIDE, replaced_by=newer)
            elif model.state == State.MEMORY and scope not in waiting:
                placing.place(id, [scope], State.MEMORY)
                placing.retire(id, placing.predecessors(id), [scope])
            else:
                placing.place(
                    id,
                    [scope],
                    State.REVIEW if model.state == State.MEMORY else State(model.state),
                    model.reason,
                    Cause(model.cause),
                )
            placing.log(id, f"Added to {worlds.names([scope])}")
        leaving = [scope for scope in leaving if scope in cards.get(id).scope_ids()]
        placing.hand_back(id, leaving)
        placing.remove(id, leaving)


def outdate(id: int, old: Iterable[int], scopes: Sequence[int]) -> None:
    """Makes a stored memory the replacement of others, which are set aside in these scopes."""
    with transaction():
        placing.succeed(id, old)
        placing.retire(id, placing.predecessors(id), scopes)


def lift_block(id: int, scope: int) -> None:
    """A preference that was set aside may be learned afresh."""
    PlacementRow.update(blocks=False).where(PlacementRow.memory_id == id, PlacementRow.scope_id == scope).execute()


def withdraw(message_id: int, reason: str) -> None:
    """Undoes what rests or leans on this message alone. A memory with other support only loses this evidence."""
    with transaction():
        local_only.mark_before_unlinking(message_id)
        if MessageRow.where("id = ? AND withheld", message_id):
            erasure.withhold_answers_after(message_id)
        rows = list(EvidenceRow.select().where(EvidenceRow.message_id == message_id).order_by(EvidenceRow.id.desc()))
        for id in dict.fromkeys(row.memory_id for row in rows):
            own = (EvidenceRow.memory_id == id) & (EvidenceRow.message_id == message_id)
            support = [e for e in cards.evidence(id) if e.role is not Role.WITHDRAWN]
            others = [e for e in support if e.message_id != message_id and e.role is not Role.CONTEXT]
            if any(e.message_id == message_id and e.role is Role.CONTEXT for e in support):
                others = [e for e in others if e != support[0]]  # the words that leaned on it fall with it
            if others and cards.get(id).origin != "learned":
                placing.log(id, f"Lost one source: {reason}")
            else:
                undo(id, reason=reason)
                erasure.withhold_answers_after(message_id)
            EvidenceRow.update(
                message_id=None, role=Role.WITHDRAWN.value, source=EvidenceRow.source.concat(f". {reason}")
            ).where(own).execute()


def orphan(*, chat_id: int = 0, review_id: int = 0) -> None:
    """This source is being deleted. Its cards still in Review go with it."""
    messages = MessageRow.select(MessageRow.id).where(MessageRow.chat_id == chat_id)
    evidence = EvidenceRow.message_id.in_(messages) if chat_id else EvidenceRow.review_id == review_id
    with transaction():
        for id in {row.memory_id for row in EvidenceRow.select(EvidenceRow.memory_id).where(evidence)}:
            card, own = cards.get(id), (EvidenceRow.memory_id == id) & evidence
            if EvidenceRow.select().where(own).count() == len(cards.evidence(id)):
                placing.remove(id, card.scope_ids(State.REVIEW))
                if card.scope_ids(State.REVIEW) == card.scope_ids():
                    MemoryRow.delete().where(MemoryRow.id == id).execute()
                    continue
            EvidenceRow.update(source=EvidenceRow.source.concat(" (deleted)")).where(own).execute()
            placing.log(id, "Its source was deleted")


def leave_scope(scope: int) -> None:
    """The scope is being deleted. A memory that lives nowhere else goes with it."""
    with transaction():
        elsewhere = PlacementRow.select(PlacementRow.memory_id).where(PlacementRow.scope_id != scope)
        here = PlacementRow.select(PlacementRow.memory_id).where(PlacementRow.scope_id == scope)
        for row in list(here.where(PlacementRow.memory_id.in_(elsewhere))):
            placing.remove(row.memory_id, [scope])
        erasure.erase([row.memory_id for row in here.clone()])


def delete(ids: Sequence[int]) -> None:
    """Deletes for good: the text stays in no table or index."""
    with transaction():
        erasure.erase(ids)
    scrub()


def _columns(wording: Wording) -> dict[str, Any]:
    if has_secret(wording.text):
        raise RefusedError("That holds a secret, which Heedful never remembers.")
    text = wording.text
    return {
        "text": text,
        "fingerprint": fingerprint(text),
        "kind": wording.kind,
        "style": wording.style,
        "due": wording.due,
        "repeats": wording.repeats,
    }


def _insert_evidence(id: int, evidence: Evidence) -> None:
    quote, source = mask(storable(evidence.quote)), mask(storable(evidence.source))
    EvidenceRow.add(
        memory_id=id,
        message_id=evidence.message_id,
        review_id=evidence.review_id,
        quote=quote,
        source=source,
        role=evidence.role.value,
        created_at=evidence.at,
    )
