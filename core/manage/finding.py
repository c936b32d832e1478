"""Search on screen: every stored chat, and every World's Library."""

import numpy as np

from core.home import Home
from core.library import searching
from core.memory import vectors
from core.store import library, worlds
from core.store.chats import passages
from core.store.chats.passages import Passage
from core.store.memories.reader import Reader

_ALIKE_FROM = 0.42
_CAUGHT_UP = 30  # messages; older ones get their vectors in quiet time


def in_chats(home: Home, text: str, limit: int) -> list[Passage]:
    """Those with its words, then the user's messages that mean the same, in whatever language."""
    found = passages.search_chats(text, limit)
    if len(found) < limit and home.encoder.size and len(text.strip()) > 1:
        vectors.of_messages(home, _CAUGHT_UP)
        index = home.local.index_of(passages.MESSAGES)
        index.sync()
        likeness = index.matrix @ home.encoder.vector(text)
        known = {passage.message_id for passage in found}
        alike = [int(id) for id in np.argsort(-likeness)[:limit] if likeness[id] >= _ALIKE_FROM and id not in known]
        found += passages.with_vectors(alike)
    return found[:limit]


def in_libraries(home: Home, text: str, limit: int) -> list[library.Passage]:
    return searching.search(home, Reader(tuple(world.id for world in worlds.all_worlds())), text, limit)
