"""Keeps a memory findable: by its words, its vectors and its topics."""

from typing import TYPE_CHECKING

from core.memory import cards, topic_names
from core.memory.model import Wording
from core.recall import keywords
from core.store.database import transaction
from core.store.tables import MemoryVectorRow

if TYPE_CHECKING:
    from learners.encoder import Encoder


def index(id: int, wording: Wording) -> None:
    index_words(id, wording.text, wording.kind)
    set_vectors(id, wording.text, wording.encoder, wording.vectors)


def index_words(id: int, text: str, kind: str) -> None:
    topic_names.store(id, text, kind)
    keywords.store("memory_words", id, text)


def set_vectors(id: int, text: str, encoder: str, vectors: bytes) -> None:
    MemoryVectorRow.replace(memory_id=id, encoder=encoder, length=keywords.length(text), vector=vectors).execute()


def encode_waiting(encoder: "Encoder", limit: int = 50) -> int:
    """Gives vectors to memories that were stored without the encoder. Returns how many it did."""
    from core.memory.wording import vectors

    row = MemoryVectorRow
    stale = row.select(row.memory_id).where((row.encoder < encoder.name) | (row.encoder > encoder.name)).limit(limit)
    waiting = cards.many(found.memory_id for found in stale) if encoder.size else []
    for card, made in [(card, vectors(card.text, encoder)) for card in waiting]:
        with transaction():
            if [now.text for now in cards.many([card.id])] == [card.text]:
                set_vectors(card.id, card.text, encoder.name, made)
    return len(waiting)
