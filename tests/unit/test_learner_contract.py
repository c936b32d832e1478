"""What every learner promises."""

import copy
import io

import numpy as np
import pytest
from river import base

from learners.online.corrections import LABELS, CorrectionLearner
from learners.online.kept import KeptLearner
from learners.online.routing import RoutingLearner
from learners.online.suggestions import SuggestionLearner
from learners.text.words import unit

LABELS_OF = {
    CorrectionLearner: ["shorter", "nothing"],
    RoutingLearner: ["3", "4"],
    KeptLearner: ["kept", "dropped"],
    SuggestionLearner: ["0", "1"],
}
pytestmark = [pytest.mark.parametrize("kind", LABELS_OF), pytest.mark.parametrize("size", [0, 16])]


def stream(kind, size, count=40):
    random = np.random.default_rng(0)
    for n in range(count):
        side = n % 2
        vector = unit((random.normal(size=size) * 0.3 + np.arange(size) % 2 * (side * 2 - 1)).astype(np.float32))
        options = [{"is:liked": 1.0}, {"is:other": 1.0}][:: 1 - 2 * side]
        x = {
            "text": ["apple pie", "blue train"][side],
            "vector": vector,
            "prior": [0.0] * len(LABELS),
            "options": options,
        }
        yield x | {"kind": ["fact", "deadline"][side], "confidence": 0.5}, LABELS_OF[kind][side]


def trained(kind, size):
    learner = kind(size)
    for x, y in stream(kind, size):
        learner.learn_one(x, y)
    return learner


def test_it_is_a_river_classifier_that_learns(kind, size):
    learner = trained(kind, size)
    assert isinstance(learner, base.Classifier)
    for x, y in stream(kind, size, 6):
        assert learner.is_right(x, y) and sum(learner.predict_proba_one(x).values()) == pytest.approx(1, abs=1e-4)


def test_replay_gives_the_same_numbers_and_predicting_changes_none(kind, size):
    learner = trained(kind, size)
    before = copy.deepcopy(learner.numbers())
    learner.predict_proba_one(next(stream(kind, size))[0])
    np.testing.assert_equal(learner.numbers(), before)
    np.testing.assert_equal(trained(kind, size).numbers(), before)


def test_its_numbers_are_its_whole_state_and_need_no_pickle(kind, size):
    learner, twin, file = trained(kind, size), kind(size), io.BytesIO()
    np.savez(file, **learner.numbers())
    twin.restore(dict(np.load(io.BytesIO(file.getvalue()), allow_pickle=False)))
    for x, y in stream(kind, size, 4):
        assert twin.predict_proba_one(x) == learner.predict_proba_one(x)
        twin.learn_one(x, y), learner.learn_one(x, y)
