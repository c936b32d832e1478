"""Topic pages. A page is a view of Memory, so it can hold nothing that is not in force."""

from collections import defaultdict
from dataclasses import dataclass
from difflib import get_close_matches

from core.chat import chats
from core.chat.model import Chat
from core.errors import HeedfulError, NotFoundError
from core.memory import cards, reader
from core.memory.model import Card, Change
from core.memory.reader import Reader
from core.quiet.summaries import summary_of
from core.store.database import transaction
from core.store.tables import ChangeRow, ChatScopeRow, EvidenceRow, MessageRow, TopicEntryRow, TopicMergeRow, db
from core.text import fingerprint, fold, one_line

_CHATS, _CHANGES = 10, 50


@dataclass(frozen=True)
class Topic:
    name: str
    memory_ids: tuple[int, ...]
    also: tuple[str, ...] = ()  # the names that were merged into it


@dataclass(frozen=True)
class Page:
    topic: Topic
    memories: list[Card]
    related: list[str]
    chats: list[tuple[Chat, str]]
    changes: list[Change]


def in_world(scope: int, search: str = "") -> list[Topic]:
    """The fullest first."""
    merged = {row.from_key: row.into_key for row in TopicMergeRow.select().where(TopicMergeRow.scope_id == scope)}
    entries = TopicEntryRow.select(TopicEntryRow.name_key, TopicEntryRow.name, TopicEntryRow.memory_id)
    by_name, names = defaultdict(list), dict[str, str]()
    for key, name, id in db.execute(
        entries.where(TopicEntryRow.memory_id.in_(reader.visible(Reader((scope,))))).order_by(TopicEntryRow.id)
    ):
        by_name[key].append(id)
        names.setdefault(key, name)
    groups = defaultdict(list)
    for key in by_name:  # merges are kept as fingerprints, so that a deleted name lingers nowhere
        own = fingerprint(key)
        groups[merged.get(own, own)].append((own in merged, key))
    topics = []
    for keys in ([key for _, key in sorted(group)] for group in groups.values()):
        if any(fold(search) in key for key in keys):
            topics.append(
                Topic(
                    names[keys[0]],
                    tuple(sorted({id for key in keys for id in by_name[key]})),
                    tuple(names[key] for key in keys[1:]),
                )
            )
    return sorted(topics, key=lambda topic: (-len(topic.memory_ids), topic.name))


def find(scope: int, name: str) -> Topic:
    known = {fold(each): topic for topic in in_world(scope) for each in (topic.name, *topic.also)}
    if topic := known.get(fold(name)) or known.get(fold(name).removeprefix("the ")):
        return topic
    near = ", ".join(known[key].name for key in get_close_matches(fold(name), known))
    raise NotFoundError(
        f"There is no topic called {name!r} here. {f'Did you mean: {near}?' if near else '`heedful topic list` shows them.'}"
    )


def page(scope: int, name: str) -> Page:
    topic = find(scope, name)
    memories, own = cards.many(reversed(topic.memory_ids)), set(topic.memory_ids)
    texts, latest = {card.id: card.text for card in memories}, topic.memory_ids[-500:]
    related = [other.name for other in in_world(scope) if other != topic and not own.isdisjoint(other.memory_ids)]
    sources = (
        MessageRow.select(MessageRow.chat_id)
        .distinct()
        .join(EvidenceRow, on=EvidenceRow.message_id == MessageRow.id)
        .join(ChatScopeRow, on=ChatScopeRow.chat_id == MessageRow.chat_id)
        .where(EvidenceRow.memory_id.in_(latest), ChatScopeRow.scope_id == scope)
    )
    touched = [chats.get(row.chat_id) for row in sources.order_by(MessageRow.chat_id.desc()).limit(_CHATS)]
    log = ChangeRow.select().where(ChangeRow.memory_id.in_(latest)).order_by(ChangeRow.id.desc()).limit(_CHANGES)
    # An edit's line quotes the earlier wording, which is no longer in force.
    changes = [
        Change(row.created_at, f"“{one_line(texts[row.memory_id], 80)}” · {row.text.partition('. It read:')[0]}")
        for row in log
    ]
    return Page(topic, memories, related[:20], [(chat, summary_of(chat)) for chat in touched], changes)


def of_chat(chat: Chat) -> list[str]:
    said = EvidenceRow.select(EvidenceRow.memory_id).where(EvidenceRow.message_id.in_(chats.message_ids(chat.id or 0)))
    entries = TopicEntryRow.select().where(
        TopicEntryRow.memory_id.in_(said), reader.can_see(Reader(chat.world_ids), TopicEntryRow.memory_id)
    )
    return list(dict.fromkeys(entry.name for entry in entries))


def merge(scope: int, name: str, into: str) -> Topic:
    source, target = find(scope, name), find(scope, into)
    if source == target:
        raise HeedfulError("Those are the same page already. Name two different ones.")
    with transaction():
        TopicMergeRow.delete().where(
            TopicMergeRow.scope_id == scope, TopicMergeRow.from_key == fingerprint(target.name)
        ).execute()
        for each in (source.name, *source.also, *target.also):
            TopicMergeRow.replace(
                scope_id=scope, from_key=fingerprint(each), into_key=fingerprint(target.name)
            ).execute()
    return find(scope, into)


def unmerge(scope: int, name: str) -> Topic:
    topic = find(scope, name)
    TopicMergeRow.delete().where(
        TopicMergeRow.scope_id == scope, TopicMergeRow.from_key.in_([fingerprint(each) for each in topic.also])
    ).execute()
    return find(scope, topic.name)
