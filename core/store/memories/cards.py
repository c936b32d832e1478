"""Memories as the user sees them, in any state. What a model may see is decided in `reader`."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import fields
from datetime import datetime, timedelta
from typing import Any

from peewee import SQL, chunked, fn

from core.base import clock
from core.base.errors import NotFoundError
from core.base.text import fingerprint
from core.store import keywords
from core.store.memories.model import Card, Cause, Change, Evidence, History, Moment, Pane, Placement, Role, State
from core.store.tables import (
    ChangeRow,
    ChatRow,
    EvidenceRow,
    MemoryRow,
    MessageRow,
    NoteLinkRow,
    NoteRow,
    PlacementRow,
    SuccessionRow,
    UsageRow,
    db,
    listed,
)

RECENT_DAYS = 14
_COLUMNS = [column.name for column in fields(Card) if hasattr(MemoryRow, column.name)]


def get(id: int) -> Card:
    if found := many([id]):
        return found[0]
    raise NotFoundError(f"There is no memory {id}. `heedful memory list` shows them.")


def many(ids: Iterable[int]) -> list[Card]:
    """In the order given, leaving out any that were deleted."""
    wanted = list(dict.fromkeys(map(int, ids)))
    found = {card.id: card for batch in chunked(wanted, 500) for card in _load(batch)}
    return [found[id] for id in wanted if id in found]


def existing(ids: Iterable[int]) -> list[int]:
    return [card.id for card in many(ids)]


def _load(ids: list[int]) -> list[Card]:
    placements = defaultdict(list)
    placed = f"""SELECT memory_id, scope.id, name, state, reason, cause FROM placement JOIN scope ON scope.id = scope_id
        WHERE memory_id IN {listed(ids)} ORDER BY placement.id"""
    for id, scope_id, name, state, reason, cause in db.execute_sql(placed):
        placements[id].append(Placement(scope_id, name, State(state), reason, Cause(cause)))
    support = defaultdict(list)
    sources = f"SELECT memory_id, quote, source, role FROM evidence WHERE memory_id IN {listed(ids)} ORDER BY id"
    for id, *said in db.execute_sql(sources):
        support[id].append(said)
    return [_card(row, placements[row["id"]], support[row["id"]]) for row in MemoryRow.where(f"id IN {listed(ids)}")]


def _card(row: dict[str, Any], placements: list[Placement], support: list[list[str]]) -> Card:
    # After an edit, the words that the memory rests on are those of the edit.
    quote, source, _ = next((each for each in support if each[0] == row["text"]), support[0] if support else [""] * 3)
    if row["repeats"]:
        row["due"] = clock.next_repeat(row["due"], row["repeats"], clock.today())
    edited = any(role == Role.EDIT for *_, role in support)
    return Card(
        **{name: row[name] for name in _COLUMNS},
        quote=quote,
        source=source,
        placements=tuple(placements),
        edited=edited,
        refers_to=tuple(dict.fromkeys(words for words, _, role in support if role == Role.CONTEXT and not edited)),
    )


def _in_pane(scopes: Sequence[int] | None, pane: Pane, search: str) -> Any:
    state = State.MEMORY if pane is Pane.RECENT else State(pane.value)
    query = PlacementRow.select(PlacementRow.memory_id).where(PlacementRow.state == state.value)
    if scopes is not None:
        query = query.where(PlacementRow.scope_id.in_(scopes))
    if scopes is None or len(scopes) > 1:
        query = query.distinct()
    if pane is Pane.RECENT:
        since = clock.now() - timedelta(days=RECENT_DAYS)
        recent = MemoryRow.select(MemoryRow.id).where(MemoryRow.unasked == 1, MemoryRow.created_at >= since)
        query = query.where(PlacementRow.memory_id.in_(recent))
    if search.strip():
        matches = SQL("(SELECT rowid FROM memory_words WHERE memory_words MATCH ?)", [keywords.all_of(search)])
        query = query.where(PlacementRow.memory_id.in_(matches))
    return query


def pane_ids(scopes: Sequence[int] | None, pane: Pane, search: str = "", limit: int | None = None) -> list[int]:
    """Newest first; Review has its most promising first."""
    query = _in_pane(scopes, pane, search).order_by(PlacementRow.memory_id.desc())
    if pane is Pane.REVIEW:
        query = query.join(MemoryRow, on=MemoryRow.id == PlacementRow.memory_id)
        query = query.order_by(MemoryRow.confidence.desc(), MemoryRow.id.desc())
    elif pane is Pane.SET_ASIDE:
        query = query.order_by(PlacementRow.changed_at.desc(), PlacementRow.memory_id.desc())
    return [id for (id,) in db.execute(query if limit is None else query.limit(limit))]


def in_pane(scopes: Sequence[int] | None, pane: Pane, search: str = "", limit: int | None = None) -> list[Card]:
    return many(pane_ids(scopes, pane, search, limit))


def kinds(ids: Sequence[int]) -> dict[int, str]:
    return dict(db.execute_sql(f"SELECT id, kind FROM memory WHERE id IN {listed(ids)}"))


def grouped_by_kind(ids: Sequence[int]) -> list[int]:
    """Each group keeps its order, and stands where its first did."""
    kind_of, groups = kinds(ids), defaultdict(list)
    for id in ids:
        groups[kind_of.get(id)].append(id)
    return [id for group in groups.values() for id in group]


def count(scopes: Sequence[int] | None, pane: Pane, search: str = "") -> int:
    return int(_in_pane(scopes, pane, search).count())


def evidence(id: int) -> tuple[Evidence, ...]:
    rows = EvidenceRow.where("memory_id = ? ORDER BY id", id)
    return tuple(
        Evidence(row["quote"], row["source"], row["created_at"], row["message_id"], row["review_id"], Role(row["role"]))
        for row in rows
    )


def first_said(id: int) -> Moment:
    """Orders memories by when their words were said: the time, then the message."""
    said = evidence(id)[0]
    return said.at, said.message_id or 0


def history(id: int) -> History:
    changes = ChangeRow.select().where(ChangeRow.memory_id == id).order_by(ChangeRow.id)
    answers = (
        MessageRow.select(fn.substr(MessageRow.text, 1, 200), ChatRow.title, MessageRow.created_at, MessageRow.id)
        .join(UsageRow, on=UsageRow.message_id == MessageRow.id)
        .join(ChatRow, on=ChatRow.id == MessageRow.chat_id)
        .where(UsageRow.memory_id == id, MessageRow.copied == 0)
        .order_by(MessageRow.id.desc())
        .limit(20)
    )
    return History(
        evidence(id),
        tuple(Change(row.created_at, row.text, row.former) for row in changes),
        tuple(Evidence(*row) for row in answers.tuples()),
        tuple(many(row.old_id for row in SuccessionRow.select().where(SuccessionRow.new_id == id))),
        tuple(many(r.replaced_by for r in PlacementRow.select().where(PlacementRow.memory_id == id) if r.replaced_by)),
    )


def replaced_by(id: int) -> list[int]:
    """The memories that this one has put in Set aside."""
    return list(dict.fromkeys(row["memory_id"] for row in PlacementRow.where("replaced_by = ?", id)))


def would_replace(ids: Sequence[int]) -> dict[int, Card]:
    """For each of these suggestions, a memory in force that remembering it would set aside."""
    pairs = [(row["new_id"], row["old_id"]) for row in SuccessionRow.where(f"new_id IN {listed(ids)}")]
    in_force = {card.id: card for card in many(old for _, old in pairs) if card.state is State.MEMORY}
    return {new: in_force[old] for new, old in pairs if old in in_force}


def given_to(answer_id: int) -> list[Card]:
    return many(
        row.memory_id for row in UsageRow.select().where(UsageRow.message_id == answer_id).order_by(UsageRow.id)
    )


def awaiting_replacement(ids: Sequence[int]) -> set[int]:
    """Those that an unanswered question would replace."""
    query = (
        NoteLinkRow.select(NoteLinkRow.memory_id)
        .join(NoteRow, on=NoteRow.id == NoteLinkRow.note_id)
        .where(NoteRow.type == "question", NoteRow.closed == 0, NoteLinkRow.memory_id.in_(ids))
    )
    return {row.memory_id for row in query}


def stored_copy(text: str, scopes: Sequence[int], states: Sequence[State] = (State.MEMORY,)) -> int | None:
    """A memory with these very words in one of these scopes."""
    twins = MemoryRow.select(MemoryRow.id).where(MemoryRow.fingerprint == fingerprint(text))
    rows = PlacementRow.select().where(PlacementRow.memory_id.in_(twins))
    return next((row.memory_id for row in rows if row.scope_id in scopes and row.state in states), None)


def with_words(text: str) -> list[int]:
    """In any scope and state."""
    return [row["id"] for row in MemoryRow.where("fingerprint = ?", fingerprint(text))]


def resting_on(message_ids: Iterable[int]) -> list[Card]:
    """Those that were said in these messages, and do not only lean on them."""
    rows = EvidenceRow.where(f"message_id IN {listed(message_ids)} AND role != 'context' ORDER BY id")
    return many(row["memory_id"] for row in rows)


def with_role(role: Role, scope: int) -> list[Card]:
    """Those in force that have such evidence."""
    found = many(row["memory_id"] for row in EvidenceRow.where("role = ?", role.value))
    return [card for card in found if scope in card.scope_ids(State.MEMORY)]


def confidences(ids: Sequence[int]) -> list[tuple[int, str, float]]:
    """Each one's id, kind and confidence, newest first."""
    return list(db.execute_sql(f"SELECT id, kind, confidence FROM memory WHERE id IN {listed(ids)} ORDER BY id DESC"))


def count_since(origin: str, since: datetime) -> int:
    lately = MemoryRow.created_at.between(since, clock.now() + timedelta(minutes=1))
    return int(MemoryRow.select().where(MemoryRow.origin == origin, lately).count())


def changes(ids: Sequence[int], limit: int) -> list[Change]:
    """Latest first."""
    rows = ChangeRow.where(f"memory_id IN {listed(ids)} ORDER BY id DESC LIMIT ?", limit)
    return [Change(row["created_at"], row["text"], row["former"], row["memory_id"]) for row in rows]


def questioned_lately() -> dict[int, int]:
    """Each memory that an unanswered question would replace, and the latest message that asks."""
    query = """SELECT note_link.memory_id, max(message_id) FROM note_link JOIN note ON note.id = note_id
        JOIN message ON message.id = message_id WHERE type = 'question' AND NOT closed AND created_at > ?
        GROUP BY 1 ORDER BY 2 DESC"""
    return dict(db.execute_sql(query, [MemoryRow.created_at.db_value(clock.now() - timedelta(RECENT_DAYS))]))


def uid(id: int) -> str:
    return str(db.execute_sql("SELECT uid FROM memory WHERE id = ?", [id]).fetchone()[0])


def with_uid(uid: str) -> int | None:
    return next((id for (id,) in db.execute_sql("SELECT id FROM memory WHERE uid = ?", [uid])), None)
