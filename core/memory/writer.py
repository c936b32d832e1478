"""The one place that changes a memory. Each change is logged in the same transaction, and secrets are refused."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from peewee import chunked, fn

from core import clock, worlds
from core.errors import HeedfulError, RefusedError
from core.memory import cards, topic_names
from core.memory.model import Card, Draft, Evidence, State, Wording
from core.recall import keywords
from core.secrets import has_secret, mask
from core.store.database import scrub, transaction
from core.store.tables import (
    ChangeRow,
    ChatRow,
    EvidenceRow,
    ExampleRow,
    LessonRow,
    MemoryRow,
    MemoryVectorRow,
    MessageRow,
    NoteRow,
    PlacementRow,
    SuccessionRow,
    UsageRow,
)
from core.text import fold, storable

Scopes = Sequence[int] | None  # None: wherever it applies
EDITED = "Edited by you"
NAMES_WHO = "Said just before, naming who or what is meant"
_ARRIVED = {State.MEMORY: "Remembered in", State.REVIEW: "Sent to Review in", State.SET_ASIDE: "Set aside in"}


def fingerprint(text: str) -> str:
    return hashlib.blake2b(fold(text).encode(errors="replace"), digest_size=8).hexdigest()


def create(draft: Draft, states: Mapping[int, State], replaces: Iterable[int] = (), reason: str = "") -> int:
    """What it replaces is set aside in each scope where the new memory is, or later comes, in force."""
    with transaction():
        id: int = MemoryRow.insert(
            **_columns(draft.wording),
            origin=draft.origin,
            approved=draft.approved,
            unasked=draft.unasked,
            request=draft.request,
            promise=draft.promise,
            created_at=max(evidence.at for evidence in draft.evidence),
        ).execute()
        index(id, draft.wording)
        for evidence in draft.evidence:
            _insert_evidence(id, evidence)
        for old in cards.existing(replaces):
            SuccessionRow.insert(new_id=id, old_id=old).execute()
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


def edit(id: int, wording: Wording, source: str = EDITED) -> None:
    """The new words are the user's own, and support the memory from here on."""
    with transaction():
        if wording.text != cards.get(id).text:
            _withhold(id)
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
        index(id, wording)
        _log(id, f"{how}. It read: {before}")
        _insert_evidence(id, support)


def _withhold(id: int) -> None:
    """The messages that hold a memory's former words travel no further than their own chats."""
    sources = EvidenceRow.select(EvidenceRow.message_id).where(EvidenceRow.memory_id == id)
    for messages in (sources, UsageRow.select(UsageRow.message_id).where(UsageRow.memory_id == id)):
        MessageRow.update(withheld=True).where(MessageRow.id.in_(messages)).execute()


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
        for other in old:
            SuccessionRow.insert(new_id=id, old_id=other).on_conflict_ignore().execute()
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
        _erase([row.memory_id for row in here.clone()])


def delete(ids: Sequence[int]) -> None:
    """Deletes for good: the text stays in no table or index."""
    with transaction():
        _erase(ids)
    scrub()


def _erase(ids: Sequence[int]) -> None:
    erased = cards.many(ids)
    # A deep review files a copy of a memory that clashes with another.
    copies = cards.many(
        row.new_id for card in erased for row in SuccessionRow.select().where(SuccessionRow.old_id == card.id)
    )
    erased += [copy for copy in copies if copy.state is State.REVIEW and any(copy.text == card.text for card in erased)]
    for card in erased:
        sources = EvidenceRow.select(EvidenceRow.message_id).where(EvidenceRow.memory_id == card.id)
        _withhold(card.id)
        naming = (EvidenceRow.source.startswith(NAMES_WHO)) & (
            fn.instr(fn.lower(EvidenceRow.quote), card.quote.lower()) > 0
        )
        names = ", ".join(topic_names.find(card.text, card.kind)[:1])
        EvidenceRow.update(quote=names or "…").where(naming).execute()
        for derived in (ExampleRow, LessonRow):
            derived.delete().where(derived.message_id.in_(sources)).execute()
        ChatRow.update(summary="").where(
            ChatRow.id.in_(MessageRow.select(MessageRow.chat_id).where(MessageRow.id.in_(sources)))
        ).execute()
        MemoryRow.delete().where(MemoryRow.id == card.id).execute()
    # The same words may wait in a question, or have been turned down in one.
    for batch in chunked([card.text for card in erased], 500):
        NoteRow.delete().where(NoteRow.text.in_(batch), NoteRow.memory_id.is_null()).execute()
        ExampleRow.delete().where(ExampleRow.text.in_(batch), ExampleRow.memory_id.is_null()).execute()


def index(id: int, wording: Wording) -> None:
    index_words(id, wording.text, wording.kind)
    set_vectors(id, wording.text, wording.encoder, wording.vectors)


def index_words(id: int, text: str, kind: str) -> None:
    topic_names.store(id, text, kind)
    keywords.store("memory_words", id, text)


def set_vectors(id: int, text: str, encoder: str, vectors: bytes) -> None:
    MemoryVectorRow.replace(memory_id=id, encoder=encoder, length=keywords.length(text), vector=vectors).execute()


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
    EvidenceRow.insert(
        memory_id=id,
        message_id=evidence.message_id,
        review_id=evidence.review_id,
        quote=quote,
        source=source,
        created_at=evidence.at,
    ).execute()


def _set_flag(id: int, name: str, on: bool, line: str) -> None:
    with transaction():
        if getattr(cards.get(id), name) != on:
            MemoryRow.update(**{name: on}).where(MemoryRow.id == id).execute()
            _log(id, line)


def _log(id: int, text: str) -> None:
    ChangeRow.insert(memory_id=id, text=text, created_at=clock.now()).execute()


def _place(id: int, scopes: Iterable[int], state: State, reason: str = "", replaced_by: int | None = None) -> None:
    values = {
        "state": state.value,
        "reason": reason,
        "replaced_by": replaced_by,
        "changed_at": clock.now(),
        "blocks": True,
    }
    for scope in scopes:
        if (
            not PlacementRow.update(**values)
            .where(PlacementRow.memory_id == id, PlacementRow.scope_id == scope)
            .execute()
        ):
            PlacementRow.insert(memory_id=id, scope_id=scope, **values).execute()


def _remove(id: int, scopes: Sequence[int]) -> None:
    if scopes:
        _log(id, f"Taken out of {worlds.names(scopes)}")
        PlacementRow.delete().where(PlacementRow.memory_id == id, PlacementRow.scope_id.in_(scopes)).execute()


def _put_in_force(id: int, scopes: Sequence[int], verb: str) -> None:
    for scope in scopes:
        _retire(id, _successors(id, scope), [scope])
    _place(id, scopes, State.MEMORY)
    _log(id, f"{verb} {worlds.names(scopes)}")
    _retire(id, _predecessors(id), scopes)


def _predecessors(id: int) -> list[int]:
    return [row.old_id for row in SuccessionRow.select().where(SuccessionRow.new_id == id)]


def _successors(id: int, scope: int) -> list[int]:
    """What replaced it here, what replaced that, and so on; and anything else that outdates it."""
    chain = [id]
    while (after := _replacer(chain[-1], scope)) and after not in chain:
        chain.append(after)
    return [*chain[1:], *(row.new_id for row in SuccessionRow.select().where(SuccessionRow.old_id == id))]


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
