"""The examples in `assets/training/` can all be read, and hold every label."""

from pathlib import Path

import pytest

from learners.reading.labels import ACTS, DETAILS, RELATIONS, REQUESTS
from learners.text.styles import STYLES
from learners.training import corpus
from learners.training.marks import blocks, faults, parse_chat


@pytest.fixture(autouse=True)
def _from_the_top(monkeypatch):
    monkeypatch.chdir(Path(__file__).parents[2])


def test_a_mark_gives_its_words_their_place_and_its_links():
    (message,) = parse_chat("U: great, {fact|[it|she] runs payroll|ref=dana} now")
    (act,), (detail,) = message.acts, message.details
    assert (message.text[act.start : act.end], act.links) == ("she runs payroll", {"ref": "dana"})
    assert message.text[detail.start : detail.end] == "she"


@pytest.mark.parametrize(
    "block", ["U: {fact|she is in|ref=Dana}", "U: {fakt|x}", "U: {fact|x", "U: {amend|9}", "hello"]
)
def test_a_faulty_chat_is_named(block):
    assert list(faults(block))


def test_the_examples_have_no_fault_and_teach_every_label():
    written = [block for path in (corpus.FOLDER / "conversations").glob("*.txt") for block in blocks(path)]
    assert [block for block in written if any(faults(block))] == []
    marks = [mark for block in written for message in parse_chat(block) for mark in (*message.acts, *message.details)]
    assert {label for mark in marks for label in mark.labels} == {*ACTS, *DETAILS, *STYLES} - {"", "correction"}
    assert {row[0] for row in corpus.columns("pairs", 3)} == set(RELATIONS)
    assert {row[0] for row in corpus.columns("requests", 2)} == set(REQUESTS)
