"""Ranks the composer's suggestions by which ones get used."""

import math
from typing import Any

import numpy as np

from learners.online.base import Features, Learner, logistic_regression

Option = dict[str, float]
_FIRST_GUESS = {"count": 1.0, "recent": 0.6, "follows": 1.5, "same_place": 0.6}


class SuggestionLearner(Learner):
    """An example is one choice: `options` describes what was on offer, and the label is the position of the one taken.

    river's logistic regression learns from the differences between the one taken and each of the others.
    """

    name = "suggestions"
    version = 1
    loads_river_models = True

    def __init__(self, size: int) -> None:
        super().__init__(size)
        self._weights: Option = dict(_FIRST_GUESS)

    def score(self, option: Option) -> float:
        return sum(self._weights.get(feature, 0) * value for feature, value in option.items())

    def predict_proba_one(self, x: Features, **kwargs: Any) -> dict[Any, float]:
        scores = [self.score(option) for option in x["options"]]
        raised = [math.exp(score - max(scores)) for score in scores]
        return {str(position): value / sum(raised) for position, value in enumerate(raised)}

    def learn_one(self, x: Features, y: Any) -> None:
        taken = x["options"][int(y)]
        features = sorted({feature for option in x["options"] for feature in option})
        model = logistic_regression(0.25, {feature: self._weights.get(feature, 0.0) for feature in features})
        for other in x["options"]:
            if other is not taken:
                model.learn_one({name: taken.get(name, 0) - other.get(name, 0) for name in features}, True)
        self._weights |= {str(feature): weight for feature, weight in model.weights.items()}

    def numbers(self) -> dict[str, Any]:
        return {"features": np.array(list(self._weights), str), "weights": np.array(list(self._weights.values()))}

    def restore(self, numbers: dict[str, Any]) -> None:
        self._weights = dict(zip(numbers["features"].tolist(), numbers["weights"].tolist(), strict=True))
