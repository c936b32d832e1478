"""The one place that changes a memory. Each change is logged in the same transaction, and secrets are refused."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from core import clock, worlds
from core.errors import HeedfulError, RefusedError
from core.memory import cards, indexing, traces
from core.memory.model import Card, Draft, Evidence, State, Wording
from core.secrets import has_secret, mask
from core.store.database import scrub, transaction
from core.store.tables import (
    ChangeRow,
    EvidenceRow,
    MemoryRow,
    PlacementRow,
    SuccessionRow,
)
from core.text import fingerprint, storable

Scopes = Sequence[int] | None  # None: wherever it applies
EDITED = "Edited by you"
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
            promise=draft.promise,
            created_at=max(evidence.at for evidence in draft.evidence),
        )
        indexing.index(id, draft.wording)
        for evidence in draft.evidence:
            _insert_evidence(id, evidence)
        _succeed(id, replaces)
        for state in State:
            if scopes := [scope for scope, wanted in states.items() if wanted is state]:
                _place(id, scopes, state, reason)
                _log(id, f"{_ARRIVED[state]} {worlds.names(scopes)}" + (f": {reason}" if reason else ""))
                if state is State.MEMORY and replaces:
                    _retire(id, _predecessors(id), scopes)
    return id


def add_evidence(id: int, evidence: Evidence) -> None:
    with transaction():
        _insert_evidence(id, evidence)
        _log(id, "Said again")


def approve(id: int) -> None:
    with transaction():
        if not cards.get(id).approved:
            MemoryRow.update(approved=True).where(MemoryRow.id == id).execute()
            _log(id, "Kept by you")


def remember(id: int, scopes: Scopes = None) -> None:
    """Approves it and puts it in force, from any state. Whatever it outdates, or was replaced by, is set aside."""
    with transaction():
        card = cards.get(id)
        if scopes is None:
            scopes = card.scope_ids(State.REVIEW) or card.scope_ids()
        else:  # choosing where a suggestion goes takes it out of the Review where it waited
            _remove(id, [scope for scope in card.scope_ids(State.REVIEW) if scope not in scopes])
        if arriving := [scope for scope in scopes if scope not in card.scope_ids(State.MEMORY)]:
            restored = set(arriving) <= set(card.scope_ids(State.SET_ASIDE))
            _put_in_force(id, arriving, "Restored in" if restored else "Remembered in")
            if worlds.ABOUT_YOU in scopes:  # which is read beside the Worlds where it waited
                _retire(id, _predecessors(id), card.scope_ids(State.REVIEW))
        approve(id)


def set_aside(id: int, scopes: Scopes = None, reason: str = "Put away by you") -> None:
    with transaction():
        card = cards.get(id)
        leaving = [p.scope_id for p in card.placements if p.state is not State.SET_ASIDE]
        if leaving := [scope for scope in leaving if scopes is None or scope in scopes]:
            _place(id, leaving, State.SET_ASIDE, reason)
            _log(id, f"Set aside in {worlds.names(leaving)}: {reason}")


def undo(id: int, scopes: Scopes = None, reason: str = "Undone") -> None:
    """Sets it aside, and brings back whatever it replaced."""
    with transaction():
        card = cards.get(id)
        _hand_back(id, scopes)
        set_aside(id, scopes, reason)
        # One that was already replaced must not come back when its replacement is undone.
        for row in PlacementRow.select().where(PlacementRow.memory_id == id, PlacementRow.replaced_by.is_null(False)):
            if row.scope_id in (card.scope_ids() if scopes is None else scopes):
                _place(id, [row.scope_id], State.SET_ASIDE, reason)
                _log(id, f"Set aside in {worlds.names([row.scope_id])}: {reason}")


def bring_back(id: int, reason: str) -> None:
    """Puts it in force again wherever it was set aside for this reason. That is no approval."""
    with transaction():
        if scopes := [
            p.scope_id for p in cards.get(id).placements if p.state is State.SET_ASIDE and p.reason == reason
        ]:
            _put_in_force(id, scopes, "Brought back in")


def edit(id: int, wording: Wording, source: str = EDITED) -> None:
    """The new words are the user's own, and support the memory from here on."""
    with transaction():
        if wording.text != cards.get(id).text:
            traces.withhold(id)
        _rewrite(id, wording, source, Evidence(wording.text, source, clock.now()))
        approve(id)


def reword(id: int, wording: Wording, support: Evidence) -> None:
    """A model's wording, which has passed the grounding check. The original words stay as its evidence."""
    with transaction():
        if not cards.get(id).approved:
            _rewrite(id, wording, "Reworded to stand alone", support)


def _rewrite(id: int, wording: Wording, how: str, support: Evidence) -> None:
    if wording.text != (before := cards.get(id).text):
        MemoryRow.update(**_columns(wording)).where(MemoryRow.id == id).execute()
        indexing.index(id, wording)
        _log(id, f"{how}. It read: {before}")
        _insert_evidence(id, support)


def set_pinned(id: int, on: bool) -> None:
    _set_flag(id, "pinned", on, "Pinned" if on else "Unpinned")


def set_local_only(id: int, on: bool) -> None:
    _set_flag(id, "local_only", on, "Marked Local only" if on else "No longer Local only")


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
            newer = next((c.id for c in cards.many(_successors(id, scope)) if _stands_in(c, scope)), None)
            if newer and model.state == State.MEMORY:
                _place(id, [scope], State.SET_ASIDE, "Replaced", replaced_by=newer)
            elif model.state == State.MEMORY and scope not in waiting:
                _place(id, [scope], State.MEMORY)
                _retire(id, _predecessors(id), [scope])
            else:
                _place(id, [scope], State.REVIEW if model.state == State.MEMORY else State(model.state), model.reason)
            _log(id, f"Added to {worlds.names([scope])}")
        leaving = [scope for scope in leaving if scope in cards.get(id).scope_ids()]
        _hand_back(id, leaving)
        _remove(id, leaving)


def _stands_in(card: Card, scope: int) -> bool:
    return scope in card.scope_ids(State.MEMORY) or _replacer(card.id, scope) is not None


def outdate(id: int, old: Iterable[int], scopes: Sequence[int]) -> None:
    """Makes a stored memory the replacement of others, which are set aside in these scopes."""
    with transaction():
        _succeed(id, old)
        _retire(id, _predecessors(id), scopes)


def lift_block(id: int, scope: int) -> None:
    """A preference that was set aside may be learned afresh."""
    PlacementRow.update(blocks=False).where(PlacementRow.memory_id == id, PlacementRow.scope_id == scope).execute()


def withdraw(message_id: int, reason: str) -> None:
    """Undoes what rests on this message alone. A memory with other support only loses this evidence."""
    with transaction():
        rows = list(EvidenceRow.select().where(EvidenceRow.message_id == message_id).order_by(EvidenceRow.id.desc()))
        for id in dict.fromkeys(row.memory_id for row in rows):
            own = (EvidenceRow.memory_id == id) & (EvidenceRow.message_id == message_id)
            support = cards.evidence(id)
            others = [e for e in support if e.message_id != message_id and not e.source.endswith(reason)]
            if others and cards.get(id).origin != "learned":
                _log(id, f"Lost one source: {reason}")
            else:
                undo(id, reason=reason)
                traces.withhold_answers_after(message_id)
            EvidenceRow.update(message_id=None, source=EvidenceRow.source.concat(f". {reason}")).where(own).execute()


def orphan(evidence: Any, note: str) -> None:
    """The source of the evidence that matches is being deleted. Its cards still in Review go with it."""
    with transaction():
        for id in {row.memory_id for row in EvidenceRow.select(EvidenceRow.memory_id).where(evidence)}:
            card, own = cards.get(id), (EvidenceRow.memory_id == id) & evidence
            if EvidenceRow.select().where(own).count() == len(cards.evidence(id)):
                _remove(id, card.scope_ids(State.REVIEW))
                if card.scope_ids(State.REVIEW) == card.scope_ids():
                    MemoryRow.delete().where(MemoryRow.id == id).execute()
                    continue
            EvidenceRow.update(source=EvidenceRow.source.concat(f" ({note})")).where(own).execute()
            _log(id, f"Its source was {note}")


def leave_scope(scope: int) -> None:
    """The scope is being deleted. A memory that lives nowhere else goes with it."""
    with transaction():
        elsewhere = PlacementRow.select(PlacementRow.memory_id).where(PlacementRow.scope_id != scope)
        here = PlacementRow.select(PlacementRow.memory_id).where(PlacementRow.scope_id == scope)
        for row in list(here.where(PlacementRow.memory_id.in_(elsewhere))):
            _remove(row.memory_id, [scope])
        traces.erase([row.memory_id for row in here.clone()])


def delete(ids: Sequence[int]) -> None:
    """Deletes for good: the text stays in no table or index."""
    with transaction():
        traces.erase(ids)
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
    }


def _insert_evidence(id: int, evidence: Evidence) -> None:
    quote, source = mask(storable(evidence.quote)), mask(storable(evidence.source))
    EvidenceRow.add(
        memory_id=id,
        message_id=evidence.message_id,
        review_id=evidence.review_id,
        quote=quote,
        source=source,
        created_at=evidence.at,
    )


def _set_flag(id: int, name: str, on: bool, line: str) -> None:
    with transaction():
        if getattr(cards.get(id), name) != on:
            MemoryRow.update(**{name: on}).where(MemoryRow.id == id).execute()
            _log(id, line)


def _log(id: int, text: str) -> None:
    ChangeRow.add(memory_id=id, text=text, created_at=clock.now())


def _place(id: int, scopes: Iterable[int], state: State, reason: str = "", replaced_by: int | None = None) -> None:
    values = {
        "state": state.value,
        "reason": reason,
        "replaced_by": replaced_by,
        "changed_at": clock.now(),
        "blocks": True,
    }
    for scope in scopes:
        if held := PlacementRow.where("memory_id = ? AND scope_id = ?", id, scope):
            PlacementRow.update(**values).where(PlacementRow.id == held[0]["id"]).execute()
        else:
            PlacementRow.add(memory_id=id, scope_id=scope, **values)


def _remove(id: int, scopes: Sequence[int]) -> None:
    if scopes:
        _log(id, f"Taken out of {worlds.names(scopes)}")
        PlacementRow.delete().where(PlacementRow.memory_id == id, PlacementRow.scope_id.in_(scopes)).execute()


def _put_in_force(id: int, scopes: Sequence[int], verb: str) -> None:
    for scope in scopes:
        # What replaced it may be in About you, which is read beside every World.
        _retire(id, _replacers(id, scope), [scope, worlds.ABOUT_YOU])
        _retire(id, _successors(id, scope), [scope])
    _place(id, scopes, State.MEMORY)
    _log(id, f"{verb} {worlds.names(scopes)}")
    _retire(id, _predecessors(id), scopes)


def _succeed(id: int, old: Iterable[int]) -> None:
    for other in cards.many(old):
        SuccessionRow.insert(new_id=id, old_id=other.id).on_conflict_ignore().execute()
        if other.local_only:  # at once, since a Moon's memory outdates its parent's without retiring it
            set_local_only(id, True)


def _predecessors(id: int) -> list[int]:
    return [row.old_id for row in SuccessionRow.select().where(SuccessionRow.new_id == id)]


def _successors(id: int, scope: int) -> list[int]:
    """Its replacers here, and anything else that outdates it."""
    return [*_replacers(id, scope), *(row.new_id for row in SuccessionRow.select().where(SuccessionRow.old_id == id))]


def _replacers(id: int, scope: int) -> list[int]:
    """What replaced it here, what replaced that, and so on."""
    chain = [id]
    while (after := _replacer(chain[-1], scope) or _replacer(chain[-1], worlds.ABOUT_YOU)) and after not in chain:
        chain.append(after)
    return chain[1:]


def _replacer(id: int, scope: int) -> int | None:
    row = PlacementRow.get_or_none(PlacementRow.memory_id == id, PlacementRow.scope_id == scope)
    return row.replaced_by if row else None


def _retire(id: int, others: Iterable[int], scopes: Sequence[int]) -> None:
    for other in cards.many(others):
        if retired := [scope for scope in other.scope_ids(State.MEMORY) if scope in scopes]:
            _place(other.id, retired, State.SET_ASIDE, "Replaced", replaced_by=id)
            _log(other.id, f"Replaced in {worlds.names(retired)} by memory {id}")
            _log(id, f"Replaced memory {other.id} in {worlds.names(retired)}")
            if other.local_only:  # the new value is as private as the old
                set_local_only(id, True)
            if other.pinned:
                set_pinned(id, True)


def _hand_back(id: int, scopes: Scopes) -> None:
    for row in list(PlacementRow.select().where(PlacementRow.replaced_by == id)):
        if scopes is not None and row.scope_id not in scopes:
            continue
        newer = _replacer(id, row.scope_id)
        if newer and newer != row.memory_id:  # it is still outdated, now by the newer one
            _place(row.memory_id, [row.scope_id], State.SET_ASIDE, "Replaced", replaced_by=newer)
        else:
            _place(row.memory_id, [row.scope_id], State.MEMORY)
            _log(row.memory_id, f"Brought back in {worlds.names([row.scope_id])}")
