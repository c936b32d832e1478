"""What the four learners that train on this machine have in common."""

from abc import abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar

from river import base

Features = dict[Any, Any]


class Learner(base.Classifier):
    """A river classifier whose whole state is plain numbers.

    An example's `x` holds its `text`, its `vector` (of length `size`, zero if another encoder made it) and whatever
    else that learner stored with it. Learning has no randomness, so replaying the same examples gives the same model.
    """

    name: ClassVar[str]
    version: ClassVar[int]  # raised when the numbers change their meaning, which discards old snapshots
    loads_river_models: ClassVar[bool] = False  # to learn; so it is worth a snapshot after every example

    def __init__(self, size: int) -> None:
        self.size = size

    @property
    def _multiclass(self) -> bool:
        return True

    @abstractmethod
    def numbers(self) -> dict[str, Any]: ...

    @abstractmethod
    def restore(self, numbers: dict[str, Any]) -> None: ...

    def is_right(self, x: Features, y: str) -> bool:
        """Whether it would have got this example right, asked before it learns from it."""
        return bool(self.predict_one(x) == y)


def logistic_regression(rate: float, weights: Mapping[Any, float], intercept: float = 0) -> Any:
    """river's, from these weights. Its models take a second to load, so they are used only to learn, and loaded here."""
    from river import linear_model, optim

    model = linear_model.LogisticRegression(optim.SGD(rate), intercept_init=intercept, intercept_lr=0)
    model._weights.update(dict(weights))
    return model
