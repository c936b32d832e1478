"""Which memories name which topics, and which topics the user has merged."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from core.store.memories import reader
from core.store.memories.reader import Reader
from core.store.tables import ChatScopeRow, EvidenceRow, MessageRow, PlacementRow, TopicEntryRow, TopicMergeRow, db


def entries(scope: int) -> list[tuple[str, str, int]]:
    """The key, name and memory of each mention in force."""
    query = TopicEntryRow.select(TopicEntryRow.name_key, TopicEntryRow.name, TopicEntryRow.memory_id)
    in_force = TopicEntryRow.memory_id.in_(reader.visible(Reader((scope,))))
    return list(db.execute(query.where(in_force).order_by(TopicEntryRow.id)))


def names_of(memory_ids: Sequence[int]) -> list[str]:
    return list(
        dict.fromkeys(row.name for row in TopicEntryRow.select().where(TopicEntryRow.memory_id.in_(memory_ids)))
    )


def chats_behind(memory_ids: Sequence[int], scope: int, limit: int) -> list[int]:
    sources = (
        MessageRow.select(MessageRow.chat_id)
        .distinct()
        .join(EvidenceRow, on=EvidenceRow.message_id == MessageRow.id)
        .join(ChatScopeRow, on=ChatScopeRow.chat_id == MessageRow.chat_id)
        .where(EvidenceRow.memory_id.in_(memory_ids), ChatScopeRow.scope_id == scope)
    )
    return [row.chat_id for row in sources.order_by(MessageRow.chat_id.desc()).limit(limit)]


def merges(scope: int) -> dict[str, str]:
    return {row["from_key"]: row["into_key"] for row in TopicMergeRow.where("scope_id = ?", scope)}


def merge(scope: int, keys: Iterable[str], into: str) -> None:
    unmerge(scope, [into])
    for key in keys:
        TopicMergeRow.replace(scope_id=scope, from_key=key, into_key=into).execute()


def unmerge(scope: int, keys: Sequence[str]) -> None:
    TopicMergeRow.delete().where(TopicMergeRow.scope_id == scope, TopicMergeRow.from_key.in_(keys)).execute()


def worlds_naming(keys: Sequence[str], ignoring: Sequence[int]) -> dict[str, set[int]]:
    """For each of these topics, the scopes whose Memory holds it."""
    query = TopicEntryRow.select(TopicEntryRow.name_key, PlacementRow.scope_id).distinct()
    query = query.join(PlacementRow, on=PlacementRow.memory_id == TopicEntryRow.memory_id)
    found = defaultdict(set)
    for key, scope in db.execute(
        query.where(
            TopicEntryRow.name_key.in_(keys), PlacementRow.state == "memory", PlacementRow.memory_id.not_in(ignoring)
        )
    ):
        found[key].add(scope)
    return found
