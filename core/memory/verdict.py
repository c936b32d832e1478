"""Holds the pair judge's opinion of two texts to what can be checked exactly. It is pure."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from core.memory import values
from core.memory.dates import unanchored
from core.memory.reconcile import Relation
from core.store import keywords

RELATED_FROM, OUTDATES_FROM, SURE_FROM = 0.5, 0.75, 0.9
_REPEATS_FROM = 1.1  # a false repeat loses a fact unseen, so the less sure the judge, the nearer the two must be
_AKIN_FROM = 0.33  # 96 related pairs in 100 are nearer in meaning. Of the others, nothing is changed unasked.
_UNRELATED_BELOW = 0.25  # there even a decided judge is wrong as often as right
_VARIANT_FROM = 0.6  # for "the same, with other figures"; two dates alone bring texts nearly this close
_HINTED_FROM, _CLOSE_FROM = 0.3, 0.45  # between texts so close, two in three such hints are changes
_FIGURE_HINTED_FROM = 0.15  # with another figure too, about half of these fainter hints are
_FEW_WORDS = 4
_SMALL_WORD = 4  # letters. A longer word in both texts shows one subject, whatever their vectors say.

Verdict = tuple[Relation, float]  # and how sure it is
UNRELATED: Verdict = Relation.BOTH, 0


@dataclass(frozen=True)
class Pair:
    memory: str
    statement: str
    is_english: bool = True


def is_hinted(chances: Mapping[str, float]) -> bool:
    """If not, no nearness makes the two related, so it need not be worked out."""
    return 1 - chances["both"] >= _FIGURE_HINTED_FROM


def of_judged(pair: Pair, chances: Mapping[str, float], nearness: float) -> Verdict:
    outdates = chances["replace"] + chances["ends"]
    # The reader, which judges other languages, is less decided than the judge.
    least = OUTDATES_FROM if pair.is_english else _HINTED_FROM if nearness >= _CLOSE_FROM else RELATED_FROM
    if least == _HINTED_FROM and values.difference(pair.memory, pair.statement) == "changed":
        least = _FIGURE_HINTED_FROM
    if 1 - chances["both"] < min(least, RELATED_FROM) or not _share_a_subject(pair, outdates, nearness):
        return UNRELATED
    if chances["same"] > outdates:
        if values.difference(pair.memory, pair.statement) != "none":
            return (Relation.REPLACES, RELATED_FROM) if nearness >= _VARIANT_FROM else UNRELATED
        return (Relation.SAME, chances["same"]) if chances["same"] + nearness >= _REPEATS_FROM else UNRELATED
    if outdates < least:
        return UNRELATED
    relation = Relation.ENDS if chances["ends"] > chances["replace"] else Relation.REPLACES
    return relation, RELATED_FROM if nearness < _AKIN_FROM or _says_two_things(pair) else outdates


def of_long(pair: Pair) -> Verdict:
    """For texts that are too long for the judge: the same words with another figure are asked about."""
    old, new = ({word for word in keywords.words(text) if not word.isdigit()} for text in (pair.memory, pair.statement))
    is_changed = (
        2 * len(old & new) >= len(old | new) > 0 and values.difference(pair.memory, pair.statement) == "changed"
    )
    return (Relation.REPLACES, RELATED_FROM) if is_changed else UNRELATED


def _share_a_subject(pair: Pair, outdates: float, nearness: float) -> bool:
    old, new = set(keywords.words(pair.memory)), set(keywords.words(pair.statement))
    is_decided = outdates >= (OUTDATES_FROM if pair.is_english else SURE_FROM)
    is_mostly_a_name = len(old) <= _FEW_WORDS  # "we use Asana" is far from "we moved to ClickUp"
    floor = (0 if is_mostly_a_name else _UNRELATED_BELOW) if is_decided else _AKIN_FROM
    return nearness >= floor or any(len(word) > _SMALL_WORD for word in old & new)


def _says_two_things(pair: Pair) -> bool:
    """Replacing "tests run on pytest and CI is on Jenkins" for one half would lose the other, so the user is asked."""
    halves = re.split(r",? and ", re.split(r"\b(?:because|since)\b", unanchored(pair.memory))[0])
    return len(halves) > 1 and all(len(half.split()) >= 3 for half in halves) and " and " not in pair.statement
