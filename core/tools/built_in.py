"""The model's own read-only tools. Each reads through the chat's one reader."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from core.base import clock
from core.home import Home
from core.library import searching
from core.memory.ranking import best_matches
from core.store import library
from core.store.chats.passages import earlier_passages
from core.store.library import Passage
from core.store.memories import cards, reader
from core.store.memories.model import Card
from core.store.memories.reader import Reader

_FOUND = 6


@dataclass(frozen=True)
class Output:
    text: str
    memories: list[Card] = field(default_factory=list)
    passages: list[Passage] = field(default_factory=list)
    local_only: bool = False


@dataclass(frozen=True)
class BuiltIn:
    name: str
    description: str
    parameter: str  # query, or id
    run: Callable[[Home, Reader, Any], Output]
    needs_approval: bool = False

    @property
    def schema(self) -> dict[str, Any]:
        kind = "integer" if self.parameter == "id" else "string"
        return {"type": "object", "properties": {self.parameter: {"type": kind}}, "required": [self.parameter]}


def _of_memories(found: list[Card], *, quoted: bool = False) -> Output:
    lines = [
        f"{card.id}: [{card.created_at.date()}] {card.text}" + (f" (said as: {card.quote})" if quoted else "")
        for card in found
    ]
    return Output("\n".join(lines), found, local_only=any(card.local_only for card in found))


def _of_passages(found: list[Passage]) -> Output:
    lines = [f"{passage.id}: [{passage.source}, {passage.place}] {passage.text}" for passage in found]
    return Output("\n\n".join(lines), passages=found, local_only=any(passage.local_only for passage in found))


def _search_memory(home: Home, readable: Reader, query: str) -> Output:
    return _of_memories(cards.many(hit.id for hit in best_matches(home, readable, query, 2 * _FOUND)))


def _read_memory(_: Home, readable: Reader, id: int) -> Output:
    return _of_memories(reader.among(readable, [id]), quoted=True)


def _search_library(home: Home, readable: Reader, query: str) -> Output:
    return _of_passages(searching.search(home, readable, query, _FOUND))


def _read_passage(_: Home, readable: Reader, id: int) -> Output:
    return _of_passages(library.passages((each.id for each in library.around(id)), readable))


def _search_chats(_: Home, readable: Reader, query: str) -> Output:
    """As a cloud reader, since nothing records which Local only memories another chat's words hold."""
    found = earlier_passages(Reader(readable.scopes, remote=True), query, None, lambda _: False)
    return Output("\n".join(f"[{clock.spell(passage.at)}, {passage.role}] {passage.text}" for passage in found))


FOR_MEMORY = [
    BuiltIn("search_memory", "Search the user's notes.", "query", _search_memory),
    BuiltIn("read_memory", "Open one note, with the words that it came from.", "id", _read_memory),
]
FOR_THE_LIBRARY = [
    BuiltIn("search_library", "Search the user's documents.", "query", _search_library),
    BuiltIn("read_passage", "Open a passage with the text around it.", "id", _read_passage),
]
FOR_CHATS = [BuiltIn("search_chats", "Search the user's earlier chats.", "query", _search_chats, needs_approval=True)]
