"""Compares a new statement with the memory that its chat reads."""

import re
from collections.abc import Sequence

from core.home import Home
from core.memory.dates import unanchored
from core.memory.reconcile import Outcome, Relation, Rival, reconcile
from core.recall.index import VectorIndex
from core.recall.search import closeness, search
from core.store.memories import cards, reader, writer
from core.store.memories.model import Card, Moment, State
from core.store.memories.reader import Reader
from learners.encoders.encoder import Encoder
from learners.pretrained import replacement
from learners.pretrained.facts import is_latin

RELATED_FROM = 0.73
REPLACES_FROM = 0.88
SURE_FROM = 0.93
_BY_HOW_MUCH = re.compile(
    r"\b(?:back|forward|up|down|delayed|extended|slipped) (?:by )?(?:an?|one|two|three|\d+%?) ?(?:day|week|month|hour|$)",
    re.I,
)
_RIVALS = 3
_SHORT_WORDS = 12
_MAX_WORDS = 60  # a long memory holds more than one statement can replace


def meet(home: Home, readable: Reader, text: str, said: Moment, ignoring: Sequence[int] = ()) -> Outcome:
    """What a statement does to the memory that a reader has."""
    return reconcile(said, _rivals(home.index, readable, text, ignoring))


def link_rivals(home: Home, card: Card, scopes: Sequence[int] = ()) -> None:
    """Records what a suggestion is at odds with, which remembering it then sets aside."""
    readable = Reader(tuple(scopes or card.scope_ids(State.REVIEW)))
    found = meet(home, readable, card.text, cards.first_said(card.id), [card.id])
    if found.sure:
        writer.outdate(card.id, [rival.id for rival in found.clashes], [])


def rival(card: Card, relation: Relation = Relation.REPLACES, *, sure: bool = True) -> Rival:
    return Rival(card, cards.first_said(card.id), relation, sure)


def _rivals(index: VectorIndex, readable: Reader, text: str, ignoring: Sequence[int]) -> list[Rival]:
    twins = [id for id in cards.with_words(text) if id not in ignoring]
    if twins and (same := reader.among(readable, twins)):
        return [rival(same[0], Relation.SAME)]
    hits = [hit for hit in search(index, readable, text, _RIVALS + len(ignoring)) if hit.id not in ignoring]
    close = {hit.id: closeness(hit.similarity, hit.coverage) for hit in hits[:_RIVALS]}
    near = [id for id, figure in close.items() if figure >= max(0.22, max(close.values()) - 0.25)]
    coverage = {hit.id: hit.coverage for hit in hits}
    rivals = [card for card in cards.many(near) if _is_near_enough(index, card, text, coverage[card.id])]
    # Each costs a run of the encoder, and a third is seldom the one unless it is close.
    return _compare(text, [c for n, c in enumerate(rivals) if n < 2 or close[c.id] >= 0.7], index.encoder)


def _is_near_enough(index: VectorIndex, card: Card, text: str, coverage: float) -> bool:
    """The model learned from short memories. The more a longer one says, the more of it a statement must share."""
    extra = len(unanchored(card.text).split()) - _SHORT_WORDS
    if extra <= 0 or not index.encoder.size:
        return True
    as_a_whole = float(index.matrix[card.id] @ index.encoder.vector(text))
    return closeness(as_a_whole, coverage) >= min(0.22 + 0.04 * extra, 0.8)


def _compare(text: str, rivals: Sequence[Card], encoder: Encoder) -> list[Rival]:
    if _BY_HOW_MUCH.search(text) and not re.search(r"\bto\b", text):  # the old value is needed to understand it
        return []
    scored = []
    rivals = [c for c in rivals if all(is_latin(side) and len(side.split()) <= _MAX_WORDS for side in (text, c.text))]
    encoder.read_ahead(map(unanchored, [text, *(card.text for card in rivals)] if rivals else []))
    for card in rivals:
        chances = replacement.compare(unanchored(card.text), unanchored(text), encoder)
        if 1 - chances["both"] < RELATED_FROM:
            continue
        difference = replacement.difference(card.text, text, encoder)
        # With no new value, a replacement is a plain reversal, which leaves the model in no doubt.
        if difference == "none" and chances["same"] >= 0.15:
            return [rival(card, Relation.SAME)]
        if 1 - chances["both"] < REPLACES_FROM:
            continue
        if chances["replace"] >= chances["same"]:
            scored.append((chances["replace"], card))
        elif difference == "changed":  # it reads like a repeat, but a value differs
            scored.append((RELATED_FROM, card))
    scored.sort(key=lambda pair: -pair[0])
    return [
        rival(card, sure=chance >= SURE_FROM and encoder.size > 0 and not _says_two_things(card, text))
        for chance, card in scored
    ]


def _says_two_things(card: Card, text: str) -> bool:
    """Replacing "tests run on pytest and CI is on Jenkins" for one half would lose the other, so the user is asked."""
    halves = re.split(r",? and ", re.split(r"\b(?:because|since)\b", unanchored(card.text))[0])
    return len(halves) > 1 and all(len(half.split()) >= 3 for half in halves) and " and " not in text
