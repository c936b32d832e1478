"""Cuts text into sentences by rule, and sentences into clauses with a trained model."""

import re
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from learners.encoders.encoder import WORD, Encoder, Reading
from learners.pretrained.network import Features, Network, shipped, softmax
from learners.text.words import shape, slots, tokens

MAX_SENTENCES = 40
MAX_SENTENCE_LENGTH = 1000

_BREAK = re.compile(r"[.!?…][\"'”’)\]]*(?=\s)|[。！？]|\n")
_SHORTENED = re.compile(
    r"(?:\b(?:mrs?|ms|mx|dr|prof|st|sr|jr|vs|approx|dept|fig|ext|ref|rev|[a-z]\.[a-z])|(?-i:\b[A-HJ-Z]))\.$", re.I
)
_SHORTENED_MID_SENTENCE = re.compile(
    r"\b(?:no|etc|inc|ltd|co|corp|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec|min|max|incl|excl)\. (?-i:[a-z\d])",
    re.I,
)
_BULLET = re.compile(r"\s*(?:[-*•]\s+|\d{1,2}[.)]\s+)?")
_LOOSE_ENDS = " \t\r,;:.!?…—–-。！？"
_PAIRS = {"(": ")", "[": "]", "“": "”"}


@dataclass(frozen=True)
class Span:
    start: int
    end: int

    def of(self, text: str) -> str:
        return text[self.start : self.end]

    def overlap(self, other: "Span") -> int:
        return max(0, min(self.end, other.end) - max(self.start, other.start))


@dataclass(frozen=True)
class Sentence:
    span: Span
    reading: Reading
    offsets: list[Span]


@dataclass(frozen=True)
class Clause:
    """Words `first` up to `last` of a sentence."""

    span: Span
    text: str
    sentence: Sentence
    first: int
    last: int


def sentence_spans(text: str) -> list[Span]:
    ends = [match.end() for match in _BREAK.finditer(text) if _ends_sentence(text, match.end())]
    spans = []
    for start, end in pairwise([0, *ends, len(text)]):
        bullet = _BULLET.match(text, start, end)
        start = bullet.end() if bullet else start
        body = text[start:end].rstrip()
        if any(character.isalnum() for character in body):
            spans.append(Span(start, start + len(body)))
    return spans


def _ends_sentence(text: str, end: int) -> bool:
    if text[end - 1] != ".":
        return True
    before = text[max(0, end - 8) : end]
    shortened = _SHORTENED_MID_SENTENCE.search(before + text[end : end + 2])
    numbered = re.search(r"\n\d{1,2}\.$", ("\n" if end < 8 else "") + before)
    return not (_SHORTENED.search(before) or numbered or (shortened and shortened.end() > len(before)))


def read_sentences(text: str, encoder: Encoder) -> list[Sentence]:
    sentences = []
    spans = [span for span in sentence_spans(text) if span.end - span.start <= MAX_SENTENCE_LENGTH]
    encoder.read_ahead(span.of(text) for span in spans[:MAX_SENTENCES])
    for span in spans[:MAX_SENTENCES]:
        reading = encoder.read(span.of(text))
        offsets = [Span(*word.span()) for word in WORD.finditer(text, span.start, span.end)]
        sentences.append(Sentence(span, reading, offsets[: len(reading.words)]))
    return sentences


def gap_features(sentence: Sentence) -> list[Features]:
    """One row for each gap between two words."""
    reading = sentence.reading
    words = ["<", "<", "<", *("".join(tokens(word)) for word in reading.words), ">", ">", ">"]
    shapes = ["<", "<", "<", *map(shape, reading.words), ">", ">", ">"]
    edge = np.zeros((1, reading.word_states.shape[1]), np.float32)
    states = np.concatenate([edge, reading.word_states, edge])
    half = states.shape[1] // 2
    rows = []
    for gap in range(1, len(reading.words)):
        near, looks = words[gap : gap + 6], shapes[gap : gap + 6]
        mark = "" if near[2][-1:].isalnum() else near[2][-1:]
        features = [f"w{n}:{word}" for n, word in enumerate(near)] + [f"s{n}:{s}" for n, s in enumerate(looks)]
        features += [f"p{n}:{a} {b}" for n, (a, b) in enumerate(pairwise(near))]
        features += [f"m:{mark} {near[3]}", f"mm:{mark} {near[3]} {near[4]}", f"ms:{mark} {looks[3]} {near[4]}"]
        features += [f"open:{words[3]} {mark}", f"open2:{words[3]} {words[4]} {mark}", f"at:{min(gap, 6)} {mark}"]
        features += [f"left:{min(len(reading.words) - gap, 6)} {mark}", f"close:{words[-4][-1:] == '?'} {mark}"]
        features += [f"verb:{near[3]} {near[5]}", f"next:{near[2]} {near[4]}"]
        rows.append(
            {"dense": np.concatenate([*states[gap : gap + 2], states[gap + 2, half:]]), "slots": slots(features)}
        )
    return rows


def clause_at(text: str, sentence: Sentence, first: int, last: int) -> Clause:
    span = _trim(text, Span(sentence.offsets[first].start, sentence.offsets[last - 1].end))
    return Clause(span, span.of(text), sentence, first, last)


def _trim(text: str, span: Span) -> Span:
    """Drops the punctuation and the unmatched brackets that a cut leaves at either end."""
    body = span.of(text).rstrip(_LOOSE_ENDS)
    start = span.start
    for opening, closing in _PAIRS.items():
        if body.endswith(closing) and (body.rfind(opening) <= 0):
            body = body[:-1].rstrip(_LOOSE_ENDS)
        if body.startswith(opening) and closing not in body:
            start, body = start + 1, body[1:]
    return Span(start, start + len(body))


def cut_at(text: str, sentence: Sentence, gaps: list[int]) -> list[Clause]:
    edges = [0, *gaps, len(sentence.offsets)]
    clauses = (clause_at(text, sentence, first, last) for first, last in pairwise(edges))
    return [clause for clause in clauses if any(character.isalnum() for character in clause.text)]


class Cutter:
    def __init__(self, encoder: Encoder, network: Network | None = None) -> None:
        self.encoder = encoder
        self._network = network or shipped(encoder.name, "clauses")

    def gaps(self, sentence: Sentence) -> list[int]:
        rows = gap_features(sentence)
        chances = softmax(self._network.logits(rows))[:, 1].tolist() if rows else []
        return [gap for gap, chance in enumerate(chances, start=1) if chance >= 0.5]

    def cut(self, text: str) -> list[Clause]:
        sentences = read_sentences(text, self.encoder)
        return [clause for sentence in sentences for clause in cut_at(text, sentence, self.gaps(sentence))]
