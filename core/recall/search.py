"""Ranks memories, or passages, by their words and their meaning together."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.recall.index import VectorIndex, View, numbers
from core.store import keywords
from core.store.memories.reader import Reader
from learners.encoders.encoder import Reading
from learners.text.words import Floats, Slots, unit

KEYWORD_WEIGHT = 0.8
_SHORTLIST = 100
_LENGTH_PENALTY = 0.1  # BM25's b: memories are short, and a longer one is seldom padding
_RARE_WORD_PULL = 0.5
_FEEDBACK_WEIGHT = 0.3
_CENTRING = 0.5
_FADING = 0.6


@dataclass(frozen=True)
class Hit:
    id: int
    score: float
    similarity: float
    coverage: float  # the share of the query's words that it holds, rare words counting for more
    words: tuple[str, ...]
    relevant: bool


@dataclass(frozen=True)
class _Matches:
    terms: list[str]
    held: Floats  # a row for each term, a column for each memory
    rarity: Floats

    @property
    def coverage(self) -> Floats:
        return np.asarray(self.rarity @ self.held / max(float(self.rarity.sum()), 1e-9), np.float32)


def search(
    index: VectorIndex,
    reader: Reader,
    text: str,
    limit: int,
    *,
    earlier: Sequence[str] = (),
    by_words: bool = True,
    by_meaning: bool = True,
) -> list[Hit]:
    """`earlier` is the conversation so far, latest first. Each message counts for less than the one after it."""
    view = index.view(reader)
    if not len(view.ids) or not text.strip():
        return []
    matches = _match(index, keywords.terms(text) if by_words else [], view, keywords.literals(text))
    coverage = matches.coverage
    relative_length = 1 - _LENGTH_PENALTY + _LENGTH_PENALTY * view.lengths / view.lengths.mean()
    word_scores = KEYWORD_WEIGHT * coverage * 2.2 / (1 + 1.2 * relative_length)
    if not (by_meaning and index.encoder.size):
        best = [n for n in _top(word_scores, limit) if coverage[n]]
        return [_hit(view, matches, n, word_scores[n], 0, coverage[n], relevant=coverage[n] >= 0.1) for n in best]
    reading = index.encoder.read(_ends(text))
    query = _query_vector(reading, matches)
    if earlier:
        index.encoder.read_ahead(map(_ends, earlier))
        query = unit(
            query + sum(_FADING**age * index.encoder.vector(_ends(said)) for age, said in enumerate(earlier, 1))
        )
        word_scores = (
            word_scores + _FADING * KEYWORD_WEIGHT * _match(index, keywords.terms(earlier[0])[-8:], view).coverage
        )
    shortlist = _top(
        (index.matrix[: view.ids[-1] + 1] @ query)[view.ids] + word_scores, max(limit, min(10 * limit, _SHORTLIST))
    )
    scores, similarity = _rescore(index, view, view.ids[shortlist], query, reading.vector, word_scores[shortlist])
    return [
        _hit(view, matches, n, scores[m], similarity[m], coverage[n], relevant=_is_relevant(similarity[m], coverage[n]))
        for m in _top(scores, limit)
        for n in [shortlist[m]]
    ]


def closeness(similarity: float, coverage: float) -> float:
    """Meaning and words as one figure which, unlike a score, can be held against a fixed line."""
    return similarity + 0.4 * coverage


def _is_relevant(similarity: float, coverage: float) -> bool:
    return bool(closeness(similarity, coverage) >= 0.32)


def _ends(text: str) -> str:
    words = text.split() if len(text) < 20_000 else text[:2000].split() + text[-2000:].split()
    return " ".join(words if len(words) <= 80 else words[:40] + words[-40:])


def _match(index: VectorIndex, terms: list[str], view: View, literals: Sequence[str] = ()) -> _Matches:
    """Rarity is counted within the reader's own memories: a name in every one of them tells nothing."""
    terms = [*terms, *literals]
    held = np.zeros((len(terms), len(view.ids)), np.float32)
    for row, term in zip(held, terms, strict=True):
        found = numbers(index.shelf.ids_holding(term, literally=term in literals))
        places = np.minimum(np.searchsorted(view.ids, found), len(view.ids) - 1)
        row[places[view.ids[places] == found]] = 1
    counts = held.sum(axis=1)
    return _Matches(terms, held, np.log(1 + (len(view.ids) + 2 - counts) / (counts + 1)).astype(np.float32))


def _query_vector(reading: Reading, matches: _Matches) -> Floats:
    """Leans towards the query's rare words."""
    rarity = dict(zip(matches.terms, matches.rarity.tolist(), strict=True))
    weights = [max((rarity.get(part, 0) for part in keywords.words(word)), default=0) for word in reading.words]
    return unit(reading.vector + _RARE_WORD_PULL * unit(np.array(weights, np.float32) @ reading.word_vectors))


def _rescore(
    index: VectorIndex, view: View, ids: Slots, query: Floats, plain: Floats, word_scores: Floats
) -> tuple[Floats, Floats]:
    """Discounts what all the memories share, credits the best sentence, then leans towards the best three."""
    centre = view.centre * _CENTRING
    vectors, query = unit(index.matrix[ids] - centre), unit(query - centre)
    meaning, similarity = vectors @ query, index.matrix[ids] @ plain
    owners, sentences = index.sentence_vectors(ids)
    order = np.argsort(ids)
    places, best = order[np.searchsorted(ids[order], owners)], np.full(len(ids), -np.inf, np.float32)
    np.maximum.at(best, places, unit(sentences - centre) @ query)
    np.maximum.at(similarity, places, sentences @ plain)
    meaning = np.where(best > -np.inf, (meaning + best) / 2, meaning)
    scores = meaning + word_scores
    if len(ids) > 10:
        scores += _FEEDBACK_WEIGHT * vectors @ unit(vectors[_top(scores, 3)].mean(axis=0))
    return scores, similarity


def _top(scores: Floats, count: int) -> Slots:
    best = np.argpartition(-scores, count)[:count] if count < len(scores) else np.arange(len(scores))
    return best[np.lexsort((-best, -scores[best]))]  # of two equals, the newer comes first


def _hit(
    view: View, matches: _Matches, n: int, score: float, similarity: float, coverage: float, *, relevant: bool
) -> Hit:
    words = tuple(term.replace(" ", "") for term, held in zip(matches.terms, matches.held[:, n], strict=True) if held)
    return Hit(int(view.ids[n]), float(score), float(similarity), float(coverage), words, bool(relevant))
