"""Places in a text, and its sentences by rule. The rule serves search and long texts; it decides no meaning."""

import re
from dataclasses import dataclass
from itertools import pairwise

_BREAK = re.compile(r"[.!?…][\"'”’)\]]*(?=\s)|[。！？]|\n")
_SHORTENED = re.compile(
    r"(?:\b(?:mrs?|ms|mx|dr|prof|st|sr|jr|vs|approx|dept|fig|ext|ref|rev|[a-z]\.[a-z])|(?-i:\b[A-HJ-Z]))\.$", re.I
)
_SHORTENED_MID_SENTENCE = re.compile(
    r"\b(?:no|etc|inc|ltd|co|corp|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec|min|max|incl|excl)\. (?-i:[a-z\d])",
    re.I,
)
_BULLET = re.compile(r"\s*(?:[-*•]\s+|\d{1,2}[.)]\s+)?")


@dataclass(frozen=True)
class Span:
    start: int
    end: int

    def of(self, text: str) -> str:
        return text[self.start : self.end]

    def overlap(self, other: "Span") -> int:
        return max(0, min(self.end, other.end) - max(self.start, other.start))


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
    is_ordinal = re.search(r"(?i:\b(?:am|zum|vom|bis|den|dem|der|ab)) \d\d?\.$", before)  # German: "am 3. Mai"
    return not (_SHORTENED.search(before) or numbered or is_ordinal or (shortened and shortened.end() > len(before)))
