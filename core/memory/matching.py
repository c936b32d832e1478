"""Finds the memories near a statement, and has the pair judge compare it with each."""

import re
from collections.abc import Sequence

from core.home import Home
from core.memory import values
from core.memory.dates import unanchored
from core.memory.foreign_dates import with_english_names
from core.memory.reconcile import Outcome, Relation, Rival, reconcile
from core.recall.search import closeness, search
from core.store import keywords
from core.store.memories import cards, reader, writer
from core.store.memories.model import Card, Moment, State
from core.store.memories.reader import Reader

RELATED_FROM, OUTDATES_FROM, SURE_FROM = 0.5, 0.75, 0.9
_REPEATS_FROM = 1.1  # a false repeat loses a fact unseen, so the less sure the judge, the nearer the two must be
_AKIN_FROM = 0.33  # 96 related pairs in 100 are nearer in meaning. Of the others, nothing is changed unasked.
_UNRELATED_BELOW = 0.25  # there even a decided judge is wrong as often as right
_VARIANT_FROM = 0.6  # for "the same, with other figures"; two dates alone bring texts nearly this close
_HINTED_FROM, _CLOSE_FROM = 0.3, 0.45  # between texts so close, two in three such hints are changes
_RIVALS, _FEW_WORDS = 4, 4
_SMALL_WORD = 4  # letters. A longer word in both texts shows one subject, whatever their vectors say.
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
        said, (rival(card, relation, sure=chance >= SURE_FROM) for relation, chance, card in likeliest_first)
    )


def link_rivals(home: Home, card: Card, scopes: Sequence[int] = ()) -> None:
    """Records what a suggestion is at odds with, which remembering it then sets aside."""
    readable = Reader(tuple(scopes or card.scope_ids(State.REVIEW)))
    found = meet(home, readable, card.text, cards.first_said(card.id), [card.id])
    if found.sure:
        writer.outdate(card.id, [other.id for other in found.clashes], [])


def rival(card: Card, relation: Relation = Relation.REPLACES, *, sure: bool = True) -> Rival:
    return Rival(card, cards.first_said(card.id), relation, sure)


def compare(home: Home, memory: str, statement: str) -> tuple[Relation, float]:
    """The judge's word and how sure it is, held to exact guards for numbers, signs, units and roles."""
    old, new = set(keywords.words(memory)), set(keywords.words(statement))
    if min(len(old), len(new)) == 1 and old.isdisjoint(new):  # the judge takes any two bare words for related
        return Relation.BOTH, 0
    is_judged = max(keywords.length(memory), keywords.length(statement)) <= _MAX_WORDS
    texts = unanchored(memory), unanchored(statement)
    chances = home.local.judge(*texts) if is_judged else None
    if not (is_english := home.encoder.is_english(memory, statement)):
        memory, statement = with_english_names(memory), with_english_names(statement)
    if not is_judged and values.difference(memory, statement) == "changed" and _are_alike(memory, statement):
        return Relation.REPLACES, RELATED_FROM
    if not chances or 1 - chances["both"] < _HINTED_FROM:
        return Relation.BOTH, 0
    outdates = chances["replace"] + chances["ends"]
    nearness = float(home.encoder.vector(texts[0]) @ home.encoder.vector(texts[1]))
    # The reader, which judges other languages, is less decided than the judge.
    least = OUTDATES_FROM if is_english else _HINTED_FROM if nearness >= _CLOSE_FROM else RELATED_FROM
    if 1 - chances["both"] < min(least, RELATED_FROM):
        return Relation.BOTH, 0
    is_decided = outdates >= (OUTDATES_FROM if is_english else SURE_FROM)
    is_mostly_a_name = len(old) <= _FEW_WORDS  # "we use Asana" is far from "we moved to ClickUp"
    floor = (0 if is_mostly_a_name else _UNRELATED_BELOW) if is_decided else _AKIN_FROM
    if nearness < floor and not any(len(word) > _SMALL_WORD for word in old & new):
        return Relation.BOTH, 0
    if chances["same"] > outdates:
        if values.difference(memory, statement) != "none":
            return (Relation.REPLACES, RELATED_FROM) if nearness >= _VARIANT_FROM else (Relation.BOTH, 0)
        return (Relation.SAME, chances["same"]) if chances["same"] + nearness >= _REPEATS_FROM else (Relation.BOTH, 0)
    if outdates < least:
        return Relation.BOTH, 0
    relation = Relation.ENDS if chances["ends"] > chances["replace"] else Relation.REPLACES
    return relation, RELATED_FROM if nearness < _AKIN_FROM or _says_two_things(memory, statement) else outdates


def _are_alike(memory: str, statement: str) -> bool:
    old, new = ({word for word in keywords.words(text) if not word.isdigit()} for text in (memory, statement))
    return 2 * len(old & new) >= len(old | new) > 0


def _near(home: Home, readable: Reader, text: str, ignoring: Sequence[int]) -> list[Card]:
    hits = [hit for hit in search(home.index, readable, text, _RIVALS + len(ignoring)) if hit.id not in ignoring]
    close = {hit.id: closeness(hit.similarity, hit.coverage) for hit in hits[:_RIVALS]}
    return cards.many(
        id for id, figure in close.items() if figure >= max(_NEAR_FROM, max(close.values()) - _NEAR_THE_BEST)
    )


def _says_two_things(memory: str, statement: str) -> bool:
    """Replacing "tests run on pytest and CI is on Jenkins" for one half would lose the other, so the user is asked."""
    halves = re.split(r",? and ", re.split(r"\b(?:because|since)\b", unanchored(memory))[0])
    return len(halves) > 1 and all(len(half.split()) >= 3 for half in halves) and " and " not in statement
