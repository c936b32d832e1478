"""Learns what this user keeps, as a shift of the shipped model's confidence."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from learners.online.base import Learner
from learners.pretrained.network import Features
from learners.text.words import Floats

KEPT, DROPPED = "kept", "dropped"
_KINDS = ("fact", "deadline", "decision", "preference", "rule", "relationship")
_SUBJECT_VARIANCE = 200.0  # prior variances, in squared log odds
_KIND_VARIANCE = 1.5
_DRIFT = 0.003  # how much of the prior doubt returns with each choice, since tastes change
_WARM_UP = 15  # choices; one stray Undo must not change what is remembered
_SUREST = 0.88  # the shipped model is sure that something is a fact, not that this user wants it


class KeptLearner(Learner):
    """Bayesian logistic regression. Keeping the covariance lets it learn a subject from a few choices."""

    name = "kept"
    version = 1

    def __init__(self, size: int) -> None:
        super().__init__(size)
        self._prior = np.array([_SUBJECT_VARIANCE] * size + [_KIND_VARIANCE] * len(_KINDS), np.float32)
        self._covariance = np.diag(self._prior)
        self._weights = np.zeros(len(self._prior), np.float32)
        self._choices = 0

    def chances(self, vectors: Floats, kinds: Sequence[str], confidences: Sequence[float]) -> Floats:
        """For many at once: the chance that the user wants each."""
        trust = min(1, 1.15 * self._choices / (self._choices + _WARM_UP))
        return _sigmoid(_log_odds(np.array(confidences)) + trust * _features(vectors, kinds) @ self._weights)

    def predict_proba_one(self, x: Features, **kwargs: Any) -> dict[Any, float]:
        chance = float(self.chances(x["vector"][None], [x["kind"]], [x["confidence"]])[0])
        return {KEPT: chance, DROPPED: 1 - chance}

    def learn_one(self, x: Features, y: Any) -> None:
        features = _features(x["vector"][None], [x["kind"]])[0]
        pull = self._covariance @ features
        doubt, before = float(features @ pull), float(_log_odds(np.array(x["confidence"])) + features @ self._weights)
        low, high = -1.0, 1.0
        for _ in range(24):  # bisects for the error that remains after the step, which is the step's own size
            error = (low + high) / 2
            chance = float(_sigmoid(np.array(before + doubt * error)))
            low, high = (error, high) if error < (y == KEPT) - chance else (low, error)
        self._weights += np.float32(error) * pull
        curvature = chance * (1 - chance)
        self._covariance -= np.outer(pull * np.float32(curvature / (1 + curvature * doubt)), pull)
        self._covariance *= 1 - _DRIFT
        self._covariance[np.diag_indices(len(self._prior))] += _DRIFT * self._prior
        self._weights *= 1 - _DRIFT / 2
        self._choices += 1

    def numbers(self) -> dict[str, Any]:
        return {"weights": self._weights, "covariance": self._covariance, "choices": np.array(self._choices)}

    def restore(self, numbers: dict[str, Any]) -> None:
        self._weights, self._covariance = numbers["weights"], numbers["covariance"]
        self._choices = int(numbers["choices"])


def _features(vectors: Floats, kinds: Sequence[str]) -> Floats:
    return np.hstack([vectors, np.equal.outer(np.array(kinds, str), _KINDS)], dtype=np.float32)


def _log_odds(chance: Any) -> Any:
    chance = np.clip(chance, 0.01, _SUREST)
    return np.log(chance / (1 - chance))


def _sigmoid(value: Any) -> Floats:
    return np.asarray(1 / (1 + np.exp(-np.clip(value, -30, 30))), np.float32)
