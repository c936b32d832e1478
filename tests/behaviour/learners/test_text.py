import os
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.base import paths
from learners.encoders.encoder import WordsOnly, load
from learners.online import corrections, routing
from learners.pretrained import facts, replacement, requests
from learners.pretrained.clauses import Cutter, sentence_spans
from learners.pretrained.network import Network
from learners.text.words import unit
from learners.training.examples import columns, marked
from learners.training.fit import fit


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


@given(
    st.text(max_size=80)
    | st.lists(st.sampled_from(["We", "ship", ".", ",", "—", "(", ")", "\n", " ", "?", '"', "and"])).map("".join)
)
def test_clauses_are_ordered_parts_of_any_text(text):
    for encoder in (WordsOnly(), load(paths.encoder_folder())):
        clauses = Cutter(encoder).cut(text)
        assert all(clause.text and clause.text == clause.span.of(text) for clause in clauses)
        assert all(a.span.end <= b.span.start for a, b in pairwise(clauses))
        assert all(0 <= judgement.confidence <= 1 for judgement in facts.judge(text, clauses, encoder))


def test_the_encoder_loads_with_its_telemetry_off():
    load.cache_clear()
    load(paths.encoder_folder())
    assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"


def test_every_starter_example_has_a_known_label():
    for folder, known in (("capture", facts.LABELS), ("corrections", corrections.LABELS)):
        assert {label for example in marked(folder) for labels in example.spans.values() for label in labels} == set(
            known[1:]
        )
    assert {row[0] for row in columns("replace", 3)} == set(replacement.LABELS)
    assert {row[0] for row in columns("requests", 2)} >= set(requests.LABELS)


def test_a_network_learns_what_only_a_sequence_shows_and_survives_saving(tmp_path):
    random = np.random.default_rng(0)

    def example(label):
        states = random.normal(size=(5, 8)).astype(np.float32)
        states[random.integers(5), 0] += 8 * (label == "yes")
        return {
            "dense": np.zeros(2, np.float32),
            "sequence": (states, np.zeros((5, 1), np.float32)),
            "slots": np.array([1]),
        }, [label]

    fit(["no", "yes"], [example(label) for label in ["no", "yes"] * 300], dropout=0.05).save(tmp_path / "n.npz")
    network = Network.load(tmp_path / "n.npz")
    assert np.mean([network.predict_one(x) == y[0] for x, y in map(example, ["no", "yes"] * 50)]) > 0.9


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
