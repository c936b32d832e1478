"""Recognises a correction of an answer's form. The shipped model judges first; the user's own marks adjust it."""

from itertools import pairwise
from typing import Any

import numpy as np

from learners.online.base import Features, Learner
from learners.reading.understanding import Remark
from learners.text.stopwords import COMMON
from learners.text.styles import AXES, STYLES
from learners.text.words import Floats, Slots, slot, softmax, stem, tokens

NOTHING = "nothing"
LABELS = (NOTHING, *STYLES)
CORRECTION_FROM = 0.65

_WORD_SLOTS = 2**13
_MEANING = 0.5  # how far a mark carries to other words of like meaning
_MARGIN = 8.0
_LARGEST_STEP = 9.0
_FILLERS = COMMON | {"ok", "okay", "hmm", "one", "again", "let's", "pls", "thanks", "yes"}


def first_opinion(text: str, remark: Remark, vector: Floats) -> Features:
    """What the reader made of a remark, as an example for CorrectionLearner."""
    chances = np.array([1 - remark.chance, *(remark.chance * remark.styles[style] for style in STYLES)])
    return {"text": text, "vector": vector, "prior": np.log(chances.clip(1e-5)).round(3).tolist()}


def first_chances(x: Features) -> dict[str, float]:
    return dict(zip(LABELS, softmax(np.array(x["prior"], np.float32)).tolist(), strict=True))


def kinds_from(chances: dict[str, float]) -> list[str]:
    """The likeliest kind, and a close second if it lies on another axis."""
    if 1 - chances[NOTHING] < CORRECTION_FROM:
        return []
    first, second = sorted(STYLES, key=lambda kind: -chances[kind])[:2]
    apart = not any(first in axis and second in axis for axis in AXES)
    return [first, second] if apart and chances[second] >= 0.6 * chances[first] else [first]


class CorrectionLearner(Learner):
    """Passive-aggressive: each mark moves the weights just far enough to get that example right."""

    name = "corrections"
    version = 1

    def __init__(self, size: int) -> None:
        super().__init__(size)
        self._words = np.zeros((_WORD_SLOTS, len(LABELS)), np.float32)
        self._meaning = np.zeros((size, len(LABELS)), np.float32)

    def predict_proba_one(self, x: Features, **kwargs: Any) -> dict[Any, float]:
        return dict(zip(LABELS, softmax(self._logits(x)).tolist(), strict=True))

    def learn_one(self, x: Features, y: Any) -> None:
        right, (slots, weight) = LABELS.index(y), _word_slots(x["text"])
        for _ in range(3):  # against each of the strongest wrong labels in turn
            logits = self._logits(x)
            rival = int(np.where(np.arange(len(LABELS)) == right, -np.inf, logits).argmax())
            step = min(_LARGEST_STEP, max(0.0, _MARGIN - logits[right] + logits[rival]) / (2 + 2 * _MEANING**2))
            for label, sign in ((right, step), (rival, -step)):
                self._words[slots, label] += sign * weight
                self._meaning[:, label] += sign * _MEANING * x["vector"]

    def _logits(self, x: Features) -> Floats:
        slots, weight = _word_slots(x["text"])
        learned = self._words[slots].sum(axis=0) * weight + _MEANING * x["vector"] @ self._meaning
        return np.asarray(np.array(x["prior"]) + learned, np.float32)

    def numbers(self) -> dict[str, Any]:
        return {"words": self._words, "meaning": self._meaning}

    def restore(self, numbers: dict[str, Any]) -> None:
        self._words, self._meaning = numbers["words"], numbers["meaning"]


def _word_slots(text: str) -> tuple[Slots, float]:
    words = [word for word in tokens(text) if word[0].isalnum()]
    telling = [stem(word) for word in words if word not in _FILLERS] or words
    found = {slot(feature, _WORD_SLOTS) for feature in [*telling, *map(" ".join, pairwise(telling))]}
    return np.array(sorted(found), np.int64), max(len(found), 1) ** -0.5
