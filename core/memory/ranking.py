"""Finds the memories that answer a question: a search, and then a closer look at its best hits."""

from dataclasses import replace

from core.home import Home
from core.recall.search import Hit, search
from core.store.memories import cards
from core.store.memories.reader import Reader

_RERANKED = 16  # each costs a run of the ranker
_FLOOR, _WEIGHT = -10.0, 0.04  # below the floor, the ranker's order of texts that do not answer is noise


def best_matches(home: Home, readable: Reader, text: str, limit: int) -> list[Hit]:
    hits = search(home.index, readable, text, max(limit, _RERANKED))
    if len(hits) < 2 or not home.encoder.is_english(text):
        return hits[:limit]
    best = cards.many(hit.id for hit in hits[:_RERANKED])
    odds = home.local.relevance(text[-400:], [card.text for card in best]) or ()
    gains = {card.id: _WEIGHT * max(0, each - _FLOOR) for card, each in zip(best, odds, strict=False)}
    raised = (replace(hit, score=hit.score + gains.get(hit.id, 0)) for hit in hits)
    return sorted(raised, key=lambda hit: -hit.score)[:limit]
