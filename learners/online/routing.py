"""Learns which World a chat belongs to: kernel ridge regression over its vector and its words, updated exactly."""

from typing import Any

import numpy as np

from learners.online.base import Features, Learner
from learners.text.stopwords import COMMON
from learners.text.words import Floats, letter_grams, slot, tokens, unit

CAPACITY = 1000  # chats held; beyond it, the World with the most gives up its oldest
_WORD_SLOTS = 1024
_WORD_WEIGHT = 0.15
_RIDGE = 0.25


class RoutingLearner(Learner):
    """One inverse serves every World, so an event costs the same however many there are."""

    name = "routing"
    version = 1

    def __init__(self, size: int) -> None:
        super().__init__(size)
        self._chats = np.zeros((CAPACITY, size + _WORD_SLOTS), np.float32)
        self._inverse = np.zeros((CAPACITY, CAPACITY), np.float32)
        self._worlds = np.zeros(0, np.int64)
        self._arrivals = np.zeros(0, np.int64)

    def chats_in(self, world: str) -> int:
        return int((self._worlds == int(world)).sum())

    def scores(self, x: Features) -> dict[str, float]:
        """Near 1 for a World whose chats are like this one, and near 0 for every World if none are."""
        held = len(self._worlds)
        shares = self._inverse[:held, :held] @ self._likeness(self._chats[:held], self._features(x))
        worlds, which = np.unique(self._worlds, return_inverse=True)
        return dict(zip(map(str, worlds), np.bincount(which, shares).tolist(), strict=True))

    def predict_proba_one(self, x: Features, **kwargs: Any) -> dict[Any, float]:
        raised = {world: float(np.exp(8 * score)) for world, score in self.scores(x).items()}
        total = sum(raised.values())
        return {world: value / total for world, value in raised.items()}

    def learn_one(self, x: Features, y: Any) -> None:
        place, arrival = self._place(), self._arrivals.max(initial=0) + 1
        if place == len(self._worlds):
            self._worlds, self._arrivals = np.append(self._worlds, 0), np.append(self._arrivals, 0)
        self._worlds[place], self._arrivals[place], self._chats[place] = int(y), arrival, self._features(x)
        held = len(self._worlds)
        inverse, likeness = self._inverse[:held, :held], self._likeness(self._chats[:held], self._chats[place])
        # The chat that had this place leaves the inverse and the new one enters it, in one pass over the matrix.
        leaving = inverse[place] / np.sqrt(inverse[place, place] or np.float32(1))
        own, likeness[place] = likeness[place] + _RIDGE, 0
        entering = inverse @ likeness - leaving * (leaving @ likeness)
        entering[place] = -1
        entering /= np.sqrt(own - likeness @ entering)
        inverse += np.stack([entering, -leaving], axis=1) @ np.stack([entering, leaving])

    def _place(self) -> int:
        if len(self._worlds) < CAPACITY:
            return len(self._worlds)
        worlds, counts = np.unique(self._worlds, return_counts=True)
        return int(np.where(self._worlds == worlds[counts.argmax()], self._arrivals, np.inf).argmin())

    def _likeness(self, chats: Floats, chat: Floats) -> Floats:
        meaning, words = chats[:, : self.size] @ chat[: self.size], chats[:, self.size :] @ chat[self.size :]
        return np.asarray(np.exp(2 * meaning - 2) - np.exp(-2) + words * (_WORD_WEIGHT if self.size else 1), np.float32)

    def _features(self, x: Features) -> Floats:
        words = [word for word in tokens(x["text"]) if word[0].isalnum() and word not in COMMON]
        places = np.array([slot(gram, 2 * _WORD_SLOTS) for gram in {*words, *letter_grams(words)}], np.int64)
        signed = np.bincount(places // 2, places % 2 * 2 - 1, _WORD_SLOTS).astype(np.float32)  # so that clashes cancel
        return np.concatenate([x["vector"], unit(signed)], dtype=np.float32)

    def numbers(self) -> dict[str, Any]:
        held = len(self._worlds)
        return {
            "chats": self._chats[:held],
            "inverse": self._inverse[:held, :held],
            "worlds": self._worlds,
            "arrivals": self._arrivals,
        }

    def restore(self, numbers: dict[str, Any]) -> None:
        self._worlds, self._arrivals, held = numbers["worlds"], numbers["arrivals"], len(numbers["worlds"])
        self._chats[:held], self._inverse[:held, :held] = numbers["chats"], numbers["inverse"]
