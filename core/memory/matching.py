"""Finds the memories near a statement, and has the pair judge compare it with each."""

from collections.abc import Sequence

from core.home import Home
from core.memory import verdict
from core.memory.dates import unanchored
from core.memory.foreign_dates import with_english_names
from core.memory.reconcile import Outcome, Relation, Rival, reconcile
from core.recall.search import closeness, search
from core.store import keywords
from core.store.memories import cards, reader, writer
from core.store.memories.model import Card, Moment, State
from core.store.memories.reader import Reader

_RIVALS = 4
_NEAR_FROM, _NEAR_THE_BEST = 0.15, 0.3
_MAX_WORDS = 60  # a long memory holds more than one statement can replace


def meet(home: Home, readable: Reader, text: str, said: Moment, ignoring: Sequence[int] = ()) -> Outcome:
    """What a statement does to the memory that a reader has."""
    twins = [id for id in cards.with_words(text) if id not in ignoring]
    if twins and (same := reader.among(readable, twins)):
        return reconcile(said, [rival(same[0], Relation.SAME)])
    judged = [(*compare(home, card.text, text), card) for card in _near(home, readable, unanchored(text), ignoring)]
    likeliest_first = sorted(judged, key=lambda each: -each[1])
    return reconcile(
        said, (rival(card, relation, sure=chance >= verdict.SURE_FROM) for relation, chance, card in likeliest_first)
    )


def link_rivals(home: Home, card: Card, scopes: Sequence[int] = ()) -> None:
    """Records what a suggestion is at odds with, which remembering it then sets aside."""
    readable = Reader(tuple(scopes or card.scope_ids(State.REVIEW)))
    found = meet(home, readable, card.text, cards.first_said(card.id), [card.id])
    if found.sure:
        writer.outdate(card.id, [other.id for other in found.clashes], [])


def rival(card: Card, relation: Relation = Relation.REPLACES, *, sure: bool = True) -> Rival:
    return Rival(card, cards.first_said(card.id), relation, sure)


def compare(home: Home, memory: str, statement: str) -> verdict.Verdict:
    """The judge's word and how sure it is, held to exact guards for numbers, signs, units and roles."""
    old, new = set(keywords.words(memory)), set(keywords.words(statement))
    if min(len(old), len(new)) == 1 and old.isdisjoint(new):  # the judge takes any two bare words for related
        return verdict.UNRELATED
    pair = (
        verdict.Pair(memory, statement)
        if home.encoder.is_english(memory, statement)
        else verdict.Pair(with_english_names(memory), with_english_names(statement), is_english=False)
    )
    if max(keywords.length(memory), keywords.length(statement)) > _MAX_WORDS:
        return verdict.of_long(pair)
    texts = unanchored(memory), unanchored(statement)
    if not (chances := home.local.judge(*texts)) or not verdict.is_hinted(chances):
        return verdict.UNRELATED
    return verdict.of_judged(pair, chances, float(home.encoder.vector(texts[0]) @ home.encoder.vector(texts[1])))


def _near(home: Home, readable: Reader, text: str, ignoring: Sequence[int]) -> list[Card]:
    hits = [hit for hit in search(home.index, readable, text, _RIVALS + len(ignoring)) if hit.id not in ignoring]
    close = {hit.id: closeness(hit.similarity, hit.coverage) for hit in hits[:_RIVALS]}
    return cards.many(
        id for id, figure in close.items() if figure >= max(_NEAR_FROM, max(close.values()) - _NEAR_THE_BEST)
    )
