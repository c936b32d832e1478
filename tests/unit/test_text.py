import numpy as np
import pytest

from learners.online import routing
from learners.text.sentences import sentence_spans
from learners.text.words import unit


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        ("Dr. Okafor is in. She left at 3.30.", ["Dr. Okafor is in.", "She left at 3.30."]),
        ("We shipped v2.1, e.g. to Acme Inc. in May! Good?", ["We shipped v2.1, e.g. to Acme Inc. in May!", "Good?"]),
        ("- one thing\n2. another", ["one thing", "another"]),
        ("你好。再见。", ["你好。", "再见。"]),
    ],
)
def test_sentences(text, sentences):
    assert [span.of(text) for span in sentence_spans(text)] == sentences


def test_a_full_router_equals_one_that_saw_only_the_chats_that_it_holds(monkeypatch):
    monkeypatch.setattr(routing, "CAPACITY", 12)
    vectors = unit(np.random.default_rng(0).normal(size=(300, 8)).astype(np.float32))
    chats = [
        ({"text": f"word{chr(97 + n % 7)}", "vector": vector}, "1" if n < 3 else "2")
        for n, vector in enumerate(vectors)
    ]
    full, fresh = routing.RoutingLearner(8), routing.RoutingLearner(8)
    for learner, seen in ((full, chats), (fresh, chats[:3] + chats[-9:])):
        for x, y in seen:
            learner.learn_one(x, y)
    assert full.scores(chats[5][0]) == pytest.approx(fresh.scores(chats[5][0]), abs=1e-3)
