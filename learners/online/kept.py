"""Learns what this user keeps, as a shift of the reader's confidence: river's logistic regression, started from that."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from learners.online.base import Features, Learner, logistic_regression
from learners.text.words import Floats

KEPT, DROPPED = "kept", "dropped"
_KINDS = ("fact", "deadline", "decision", "preference", "rule", "relationship")
_RATE = 5.0
_KIND_WORTH = 0.15  # beside the subject's vector, whose length is one
_WARM_UP = 15  # choices; one stray Undo must not change what is remembered
_SUREST = 0.88  # the reader is sure that something is a fact, not that this user wants it


class KeptLearner(Learner):
    name = "kept"
    version = 2
    loads_river_models = True

    def __init__(self, size: int) -> None:
        super().__init__(size)
        self._weights = np.zeros(size + len(_KINDS), np.float32)
        self._choices = 0

    def chances(self, vectors: Floats, kinds: Sequence[str], confidences: Sequence[float]) -> Floats:
        """For many at once: the chance that the user wants each."""
        trust = min(1, 1.15 * self._choices / (self._choices + _WARM_UP))
        log_odds = _log_odds(np.array(confidences)) + trust * _features(vectors, kinds) @ self._weights
        return np.asarray(1 / (1 + np.exp(-log_odds.clip(-30, 30))), np.float32)

    def predict_proba_one(self, x: Features, **kwargs: Any) -> dict[Any, float]:
        chance = float(self.chances(x["vector"][None], [x["kind"]], [x["confidence"]])[0])
        return {KEPT: chance, DROPPED: 1 - chance}

    def learn_one(self, x: Features, y: Any) -> None:
        model = logistic_regression(_RATE, dict(enumerate(self._weights.tolist())), float(_log_odds(x["confidence"])))
        model.learn_one(dict(enumerate(_features(x["vector"][None], [x["kind"]])[0].tolist())), y == KEPT)
        learned = model.weights
        self._weights = np.array([learned[place] for place in range(len(self._weights))], np.float32)
        self._choices += 1

    def numbers(self) -> dict[str, Any]:
        return {"weights": self._weights, "choices": np.array(self._choices)}

    def restore(self, numbers: dict[str, Any]) -> None:
        self._weights, self._choices = numbers["weights"], int(numbers["choices"])


def _features(vectors: Floats, kinds: Sequence[str]) -> Floats:
    return np.hstack([vectors, _KIND_WORTH * np.equal.outer(np.array(kinds, str), _KINDS)], dtype=np.float32)


def _log_odds(chance: Any) -> Any:
    chance = np.clip(chance, 0.01, _SUREST)
    return np.log(chance / (1 - chance))
