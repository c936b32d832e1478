"""Turns the starter examples into rows for each model."""

from collections.abc import Iterator, Sequence

import numpy as np

from learners.encoders.encoder import Encoder
from learners.pretrained import secret_words
from learners.pretrained.clause_features import clause_features
from learners.pretrained.clauses import Clause, Cutter, Sentence, Span, cut_at, gap_features, read_sentences
from learners.pretrained.facts import NOTHING
from learners.pretrained.network import Features
from learners.text.words import slots
from learners.training.examples import Marked

Labelled = tuple[Features, Sequence[str]]


def marked_gaps(example: Marked, sentence: Sentence) -> list[int]:
    """The gaps at which a marked span starts or ends."""
    owners = [next((span for span in example.spans if span.overlap(word)), None) for word in sentence.offsets]
    return [gap for gap in range(1, len(owners)) if owners[gap] != owners[gap - 1]]


def gap_rows(examples: Sequence[Marked], encoder: Encoder) -> Iterator[Labelled]:
    """Only sentences with a mark say where clauses end."""
    for example in examples:
        for sentence in read_sentences(example.text, encoder) if example.spans else []:
            if any(span.overlap(sentence.span) for span in example.spans):
                gaps = marked_gaps(example, sentence)
                for gap, row in enumerate(gap_features(sentence), start=1):
                    yield row, ["cut" if gap in gaps else "join"]


def labels_of(clause: Clause, example: Marked) -> list[str]:
    size = clause.span.end - clause.span.start
    return [label for span, labels in example.spans.items() if span.overlap(clause.span) * 2 > size for label in labels]


def clause_rows(examples: Sequence[Marked], cutter: Cutter, *, spelling: bool = False) -> Iterator[Labelled]:
    """Marked sentences are cut at their marks, and the rest as the cutter will cut them in use."""
    for example in examples:
        clauses = []
        for sentence in read_sentences(example.text, cutter.encoder):
            has_marks = any(span.overlap(sentence.span) for span in example.spans)
            gaps = marked_gaps(example, sentence) if has_marks else cutter.gaps(sentence)
            clauses += cut_at(example.text, sentence, gaps)
        rows = clause_features(example.text, clauses, spelling=spelling)
        for clause, row in zip(clauses, rows, strict=True):
            yield row, labels_of(clause, example) or [NOTHING]


def secret_rows(examples: Sequence[Marked]) -> Iterator[Labelled]:
    for example in examples:
        for start, end, features in secret_words.candidates(example.text):
            is_secret = any(span.overlap(Span(start, end)) for span in example.spans)
            yield {"dense": np.zeros(0, np.float32), "slots": slots(features)}, ["secret" if is_secret else "plain"]
