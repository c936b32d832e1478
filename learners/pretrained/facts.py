"""Tells which clauses of a message are lasting facts, and of what kind."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from learners.encoders.encoder import Encoder
from learners.pretrained.clause_features import clause_features
from learners.pretrained.clauses import Clause, Sentence, Span
from learners.pretrained.network import shipped
from learners.text.stopwords import COMMON

NOTHING = "nothing"
LABELS = (NOTHING, "fact", "deadline", "decision", "preference", "relationship", "rule", "me", "taste")
# Saving a rule or a personal fact unasked is the worse mistake, so both are given the benefit of the doubt.
RULE_FROM, PERSONAL_FROM = 0.1, 0.25
_SURE = 0.8
_PERSONAL_KINDS = {"me": "fact", "taste": "preference"}


@dataclass(frozen=True)
class Judgement:
    confidence: float
    kind: str
    personal: bool


def judge(text: str, clauses: Sequence[Clause], encoder: Encoder) -> list[Judgement]:
    """A run of statements reads like pasted prose. Once one is surely the user's own, the rest get a hearing alone."""
    network = shipped(encoder.name, "facts")
    found = [_judgement(network.predict_proba_one(row)) for row in clause_features(text, clauses)]
    if len({clause.sentence.span for clause in clauses}) == 1 or all(each.confidence < _SURE for each in found):
        return found
    for span, group in groupby(enumerate(clauses), lambda pair: pair[1].sentence.span):
        places, own = zip(*group, strict=True)
        if any(found[place].confidence < _SURE for place in places):
            for place, row in zip(places, clause_features(span.of(text).rjust(span.end), own), strict=True):
                alone, before = _judgement(network.predict_proba_one(row)), found[place].confidence
                if alone.confidence > before:
                    found[place] = replace(alone, confidence=0.7 * alone.confidence + 0.3 * before)
    return found


def _judgement(chances: dict[str, float]) -> Judgement:
    confidence = 1 - chances.pop(NOTHING)
    if chances["rule"] > RULE_FROM * confidence:
        return Judgement(confidence, "rule", False)
    personal = chances["me"] + chances["taste"] > PERSONAL_FROM * confidence
    label = max((name for name in chances if (name in _PERSONAL_KINDS) == personal), key=chances.__getitem__)
    return Judgement(confidence, _PERSONAL_KINDS.get(label, label), personal)


def whole_clause(text: str, encoder: Encoder) -> Clause:
    """A text taken as one statement, however many sentences it has."""
    span, reading = Span(0, len(text)), encoder.read(text)
    return Clause(span, text, Sentence(span, reading, []), 0, len(reading.words))


def is_latin(text: str) -> bool:
    letters = [] if text.isascii() else [character for character in text if character.isalpha()]
    return sum(unicodedata.name(letter, "").startswith("LATIN") for letter in letters) >= 0.6 * len(letters)


def in_depth(clause: Clause) -> bool:
    """False for text unlike the English that the models know: another script, or words that they must spell out."""
    reading = clause.sentence.reading
    is_english = not COMMON.isdisjoint(
        word.lower() for word in reading.words if len(word) > 2 or word.lower() in ("we", "my", "is")
    )
    return is_latin(clause.text) and reading.pieces_per_word < (2.2 if is_english else 1.55)
