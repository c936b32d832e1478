"""The people, clients, projects and things that a memory is about."""

import re

from core.base.text import fold
from core.store.tables import MemoryRow, TopicEntryRow, db
from learners.text.calendar_words import is_date_word
from learners.text.patterns import lazy
from learners.text.stopwords import COMMON

_MOST = 8
_NAME = lazy(r"\b[A-ZÀ-ÖØ-Þ][\w&-]*(?: [A-ZÀ-ÖØ-Þ][\w&-]*){0,3}")
_PHRASE = r"((?:(?!(?:is|are|was|were|has|have|will|can|must|now|for|of|to|in|on|at|and|with)\b)[^\W\d_][\w-]* ){0,2}?[^\W\d_][\w-]*)"
_SUBJECT = lazy(
    rf"^(?:the|our|my) {_PHRASE}(?= (?:is|are|was|were|has|have|will|can|must|now|for|of|[a-z]{{2,}}(?:s|ed))\b|['’]s|:)",
    re.I,
)
_OBJECT = lazy(rf"\b(?:on|by|until|of|for|needs|blocks|requires) (?:the|our|my) {_PHRASE}(?= is\b| has\b|\W*$)", re.I)
_NOT_NAMES = {
    "always",
    "never",
    "all",
    "every",
    "each",
    "no",
    "not",
    "only",
    "most",
    "both",
    "after",
    "before",
    "use",
    "dr",
    "mr",
    "ms",
    "mrs",
}


def find(text: str, kind: str) -> list[str]:
    text = text[:2000]
    things = [
        match[1]
        for pattern in (_SUBJECT, *([_OBJECT] if kind == "relationship" else []))
        if (match := pattern.search(text))
    ]
    names = (" ".join(word for word in match[0].split() if _is_name(word)) for match in _NAME.finditer(text))
    found = {fold(name): name[0].upper() + name[1:] for name in [*things, *names] if len(name) > 1}
    return list(found.values())[:_MOST]


def _is_name(word: str) -> bool:
    return (
        word.lower() not in COMMON and word.lower() not in _NOT_NAMES and word != "Prefers" and not is_date_word(word)
    )


def store(memory_id: int, text: str, kind: str) -> None:
    """Touches this memory's entries and no others."""
    db.execute_sql("DELETE FROM topic_entry WHERE memory_id = ?", [memory_id])
    for name in find(text, kind):
        TopicEntryRow.add(memory_id=memory_id, name=name, name_key=fold(name))


def add(memory_id: int, name: str) -> None:
    memory = MemoryRow.get_or_none(MemoryRow.id == memory_id)
    if memory and fold(name) in fold(memory.text):
        TopicEntryRow.insert(
            memory_id=memory_id, name=name.capitalize(), name_key=fold(name)
        ).on_conflict_ignore().execute()
