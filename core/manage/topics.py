"""Topic pages. A page is a view of Memory, so it can hold nothing that is not in force."""

from collections import defaultdict
from dataclasses import dataclass
from difflib import get_close_matches

from core.base.errors import HeedfulError, NotFoundError
from core.base.text import fingerprint, fold, one_line
from core.recall.summaries import summary_of
from core.store.chats import chats
from core.store.chats.model import Chat
from core.store.database import transaction
from core.store.memories import cards, reader
from core.store.memories import topics as stored
from core.store.memories.model import Card, Change
from core.store.memories.reader import Reader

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
    merged = stored.merges(scope)
    by_name, names = defaultdict(list), dict[str, str]()
    for key, name, id in stored.entries(scope):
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
    touched = [chats.get(id) for id in stored.chats_behind(latest, scope, _CHATS)]
    # An edit's earlier wording is left out, since it is no longer in force.
    changes = [
        Change(change.at, f"“{one_line(texts[change.memory_id], 80)}” · {change.what}")
        for change in cards.changes(latest, _CHANGES)
    ]
    return Page(topic, memories, related[:20], [(chat, summary_of(chat)) for chat in touched], changes)


def of_chat(chat: Chat) -> list[str]:
    said = (card.id for card in cards.resting_on(chats.message_ids(chat.id or 0)))
    return stored.names_of([card.id for card in reader.among(Reader(chat.world_ids), said)])


def merge(scope: int, name: str, into: str) -> Topic:
    source, target = find(scope, name), find(scope, into)
    if source == target:
        raise HeedfulError("Those are the same page already. Name two different ones.")
    with transaction():
        stored.merge(scope, map(fingerprint, (source.name, *source.also, *target.also)), fingerprint(target.name))
    return find(scope, into)


def unmerge(scope: int, name: str) -> Topic:
    topic = find(scope, name)
    stored.unmerge(scope, [fingerprint(each) for each in topic.also])
    return find(scope, topic.name)
