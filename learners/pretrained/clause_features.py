"""What the fact and correction models see of a clause: its meaning, its words and what stands around it."""

from collections.abc import Sequence

import numpy as np

from learners.pretrained.clauses import Clause
from learners.pretrained.network import Features
from learners.text.stopwords import COMMON
from learners.text.words import Floats, grams, letter_grams, shape, slots, tokens

_POINTING_BACK = frozenset(["it", "that", "this", "these", "those", "them", "your", "above", "again", "instead"])
_NEAR = 10  # words of context on each side


def clause_features(text: str, clauses: Sequence[Clause], *, spelling: bool = False) -> list[Features]:
    sentences = list({clause.sentence.span: clause.sentence for clause in clauses}.values())
    rows = []
    for clause in clauses:
        states = clause.sentence.reading.word_states
        inside = states[clause.first : clause.last]
        earlier = [other for other in sentences if other.span.start < clause.sentence.span.start]
        zones = [inside, states[: clause.first][:_NEAR], states[clause.last :][-_NEAR:]]
        zones += [earlier[0].reading.word_states[:_NEAR] if earlier else states[:0]]
        flags = np.repeat(np.eye(len(zones), dtype=np.float32), [len(zone) for zone in zones], axis=0)
        words = tokens(clause.text)
        features = grams(words) + _surroundings(text, clause, words) + (letter_grams(words) if spelling else [])
        dense = np.concatenate([inside.mean(axis=0), inside[0, states.shape[1] // 2 :], _measures(words, len(clauses))])
        rows.append({"dense": dense, "sequence": (np.concatenate(zones), flags), "slots": slots(features)})
    return rows


def _measures(words: list[str], clauses: int) -> Floats:
    """A remark about the last answer points back at it, and brings few new words."""
    telling = sum(word.isalnum() and word not in COMMON for word in words)
    measures = [
        np.log1p(telling),
        not _POINTING_BACK.isdisjoint(words),
        not {"a", "an", "some"}.isdisjoint(words),
        np.log(clauses),
    ]
    return np.repeat(np.array(measures, np.float32), 8)  # repeated, to be heard among hundreds of other inputs


def _surroundings(text: str, clause: Clause, words: list[str]) -> list[str]:
    sentence = clause.sentence.span
    before = tokens(text[sentence.start : clause.span.start])
    after = tokens(text[clause.span.end : sentence.end])
    earlier = tokens(text[max(0, sentence.start - 400) : sentence.start])
    later = tokens(text[sentence.end : sentence.end + 200])
    asks = sentence.of(text).rstrip("\"'”’) ").endswith("?")
    quoted = text.count('"', 0, clause.span.start + 1) % 2 or text.rfind("“", 0, clause.span.end) > text.rfind(
        "”", 0, clause.span.start
    )
    features = [f"first{n}:{' '.join(words[:n])}" for n in (1, 2, 3)]
    features += [f"before{n}:{' '.join(before[-n:])}" for n in (1, 2, 3)]
    features += [f"after{n}:{' '.join(after[:n])}" for n in (1, 2, 3)]
    features += [f"opens{n}:{' '.join((earlier + before)[:n])}" for n in (1, 2, 3)]
    features += [f"sentence:{word}" for word in before] + [f"rest:{word}" for word in after]
    features += [f"earlier:{word}" for word in earlier] + [f"later:{word}" for word in later]
    features += [f"asks:{asks} {len(after) <= 1}", f"quoted:{bool(quoted)}", f"length:{min(len(words), 14)}"]
    return features + grams([shape(word) for word in clause.text.split()], "shape:")
