"""Learns which World a chat belongs to: ridge regression over its vector and its words, updated exactly."""

from typing import Any

import numpy as np

from learners.base import Learner
from learners.network import Features
from learners.stopwords import COMMON
from learners.words import Floats, slot, stem, tokens, unit

_WORD_SLOTS = 768
_WORD_WEIGHT = 0.6
_RIDGE = 0.5


class RoutingLearner(Learner):
    """Recursive least squares. One inverse serves every World, so an event costs the same however many there are."""

    name = "routing"
    version = 1

    def __init__(self, size: int) -> None:
        super().__init__(size)
        self._inverse = np.eye(size + _WORD_SLOTS, dtype=np.float32) / _RIDGE
        self._weights = np.zeros((0, size + _WORD_SLOTS), np.float32)
        self._worlds: list[str] = []
        self.seen: dict[str, int] = {}

    def scores(self, x: Features) -> dict[str, float]:
        """Near 1 for a World whose chats are like this one, and near 0 for every World if none are."""
        return dict(zip(self._worlds, (self._weights @ self._features(x)).tolist(), strict=True))

    def predict_proba_one(self, x: Features, **kwargs: Any) -> dict[Any, float]:
        raised = {world: float(np.exp(8 * score)) for world, score in self.scores(x).items()}
        return {world: value / sum(raised.values()) for world, value in raised.items()}

    def learn_one(self, x: Features, y: Any) -> None:
        if y not in self.seen:
            self._worlds.append(y)
            self._weights = np.vstack([self._weights, np.zeros(self._weights.shape[1], np.float32)])
        self.seen[y] = self.seen.get(y, 0) + 1
        features = self._features(x)
        pull = self._inverse @ features
        gain = pull / (1 + features @ pull)
        errors = np.array([world == y for world in self._worlds], np.float32) - self._weights @ features
        self._weights += np.outer(errors, gain)
        self._inverse -= np.outer(gain, pull)

    def _features(self, x: Features) -> Floats:
        words = np.zeros(_WORD_SLOTS, np.float32)
        for word in {word for word in tokens(x["text"]) if word[0].isalnum()}:
            # Each word takes two signed slots, so that words which share one are still told apart.
            for salt in "ab":
                place = slot(salt + stem(word), 2 * _WORD_SLOTS)
                words[place // 2] += (0.4 if word in COMMON else 1) * (1 if place % 2 else -1)
        return np.concatenate([x["vector"], unit(words) * (_WORD_WEIGHT if self.size else 1)], dtype=np.float32)

    def numbers(self) -> dict[str, Any]:
        counts = np.array([self.seen[world] for world in self._worlds], np.int64)
        return {
            "inverse": self._inverse,
            "weights": self._weights,
            "worlds": np.array(self._worlds, str),
            "counts": counts,
        }

    def restore(self, numbers: dict[str, Any]) -> None:
        self._inverse, self._weights, self._worlds = numbers["inverse"], numbers["weights"], numbers["worlds"].tolist()
        self.seen = dict(zip(self._worlds, numbers["counts"].tolist(), strict=True))
