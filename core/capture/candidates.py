"""Turns the clauses of a text into statements that can be understood alone."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date

from core.base.secrets import find_secrets, has_secret, is_masked
from core.memory import dates
from learners.encoders.encoder import Encoder
from learners.pretrained import facts
from learners.pretrained.clauses import MAX_SENTENCES, Clause, Cutter, Span, sentence_spans
from learners.text.calendar_words import is_date_word
from learners.text.stopwords import COMMON

FLOOR = 0.08
_LEAD_IN = re.compile(
    r"(?:(?:and|but|so|since|because|as|given(?: that)?|also|plus|oh|ok|okay|well|btw|fyi|anyway|actually|note that"
    r"|for (?:context|reference)|by the way|heads up|just so you know|just to confirm"
    r"|reminder|update|correction)\b(?! (?:of|from|a|an)\b)[,:]?\s+)+",
    re.IGNORECASE,
)
_TAIL = re.compile(r",? (?:btw|fyi|by the way|actually|tho|though|lol)$", re.IGNORECASE)
_MAKE_BELIEVE = re.compile(
    r"\W*(?:(?:ok|okay|so|now|just|let['’]?s)\W+)*(?:what if|suppose|supposing|imagine|pretend|hypothetically|role-?play|(?<=s )say)\b",
    re.IGNORECASE,
)
_POINTER = re.compile(
    r"(?:he|she|they|it|his|her|their|its|who|which|whose|that(?=['’]s| is| was)|this(?= is| was))\b", re.I
)
_ASKING = re.compile(
    r"(?:who|whose|what|when|where|which|why|how|is|are|was|were|do|does|did|can|could|should)\b", re.I
)
_SURELY_ASKING = re.compile(
    r"(?-i:[Ww]ho)\b|whose\b|why\b|(?:what|when|where)(?:['’]?s| is| are| do| does| did)\b", re.I
)
_REASON = re.compile(r"\W*(?:mainly |mostly )?(?:because|since|as|cos|coz|due to)\b", re.IGNORECASE)
_JOINT = re.compile(r"[^\w\s]|\n|\b(?:and|but|so|while|plus|also)\b", re.IGNORECASE)
_NAME = re.compile(r"(?<![.!?]\s)(?<!^)\b[A-Z][^\W\d_]+(?: [A-Z][^\W\d_]+)*")
_THING = re.compile(
    r"\b(?:the|our|my) (?:(?!(?:the|our|my|for|to|of|in|on|about|with|and)\b)[\w-]+ ?){1,3}", re.IGNORECASE
)


@dataclass(frozen=True)
class Candidate:
    text: str
    quote: str
    span: Span
    kind: str
    personal: bool
    confidence: float
    clear: bool
    explicit: bool = False
    naming: str = ""  # the earlier words that its name was taken from


def find_candidates(
    text: str, clauses: Sequence[Clause], said: date, encoder: Encoder, previous: str = ""
) -> list[Candidate]:
    """`previous` is the message before, which may name who "she" is."""
    secrets = [Span(*found) for found in find_secrets(text)]
    fantasy = next((c.sentence.span.start for c in clauses if _MAKE_BELIEVE.match(c.sentence.span.of(text))), len(text))
    found: list[Candidate] = []
    for clause, judgement in zip(clauses, facts.judge(text, clauses, encoder), strict=True):
        sentence = clause.sentence.span
        # A secret's edges are uncertain, so its whole sentence stays out.
        if sentence.start >= fantasy or is_masked(sentence.of(text)) or any(map(sentence.overlap, secrets)):
            continue
        if _is_question(text, clause, judgement.confidence):
            continue
        lead = _LEAD_IN.match(clause.text)
        start = lead.end() if lead else 0
        tail = _TAIL.search(clause.text, start + 1)
        span = Span(clause.span.start + start, clause.span.start + tail.start() if tail else clause.span.end)
        quote, clear = span.of(text), facts.in_depth(clause)
        candidate = Candidate(quote, quote, span, judgement.kind, judgement.personal, judgement.confidence, clear)
        if found and _continues(text, found[-1], candidate):
            found[-1] = _joined(text, found[-1], candidate)
        elif judgement.confidence >= FLOOR and (len(quote.split()) > 1 or not clear):
            found.append(
                resolved(text[: span.start] if re.search(r"\w\W+\w", text[: span.start]) else previous, candidate)
            )
    return [finished(candidate, said) for candidate in found if not has_secret(candidate.text)]


def _is_question(text: str, clause: Clause, confidence: float) -> bool:
    """A question can share every word with a memory, so even a slight doubt must not let it count as a repeat."""
    ends_in_a_question_mark = text[clause.span.end : clause.sentence.span.end].lstrip(" )\"'”’").startswith("?")
    asks = clause.first == 0 and bool(_ASKING.match(clause.text))
    is_whole = clause.first == 0 and clause.last == len(clause.sentence.offsets) and len(clause.text.split()) <= 10
    if clause.first == 0 and _SURELY_ASKING.match(clause.text):
        return True
    return ((asks or is_whole) and ends_in_a_question_mark) or ((asks or ends_in_a_question_mark) and confidence < 0.6)


def find_in_long_text(text: str, said: date, encoder: Encoder) -> Iterator[Candidate]:
    """Reads a few sentences at a time, so that nothing past a message's usual length is missed."""
    cutter, spans, step = Cutter(encoder), sentence_spans(text), MAX_SENTENCES // 4
    secrets = [Span(*found) for found in find_secrets(text)]
    for first in range(0, len(spans), step):
        start = spans[first].start
        piece = text[start : spans[min(first + step, len(spans)) - 1].end]
        for found in find_candidates(piece, cutter.cut(piece), said, encoder):
            span = Span(found.span.start + start, found.span.end + start)
            if not any(map(span.overlap, secrets)):
                yield replace(found, span=span)


def has_pointer(text: str) -> bool:
    return bool(re.search(r"\b(?:he|she|him|her|his|they|them|their|it|its)\b", text, re.IGNORECASE))


def finished(candidate: Candidate, said: date) -> Candidate:
    text = dates.anchor(candidate.text, said, is_deadline=candidate.kind == "deadline")
    if not candidate.explicit and re.match(r"[a-z]+(?:['’][a-z]+)?(?:\s|$)", text):
        text = text[0].upper() + text[1:]
    return replace(candidate, text=text)


def _continues(text: str, before: Candidate, after: Candidate) -> bool:
    """Whether the second is part of the first: its reason, its other half, or more on its subject."""
    between = text[before.span.end : after.span.start]
    if before.confidence < 0.3 or len(between.split()) > 2 or "\n" in between:
        return False
    if _REASON.match(between) and before.kind in ("decision", "rule") and "?" not in text[after.span.end :][:1]:
        return True
    if between.strip() == "and" and " " not in after.quote and not re.search(r"thanks|why|how", after.quote, re.I):
        return True  # the last of a list, as in "the colours are navy and cream"
    if after.confidence < 0.3:
        return False
    if (
        after.kind == "rule"
        and not re.search(r"[.!?]", between)
        and (re.search(r"\bso\b", between) or has_pointer(after.quote))
    ):
        return True  # "Dana is away on Fridays, so never copy her then" is one rule, with its reason
    if not _JOINT.search(between) and after.quote.split()[:1] not in (["I"], ["i"], ["we"]):
        return True
    is_fragment = len(after.quote.split()) <= 3 and between.strip() == "," and not re.search(r"\d| is ", after.quote)
    return is_fragment or (
        bool(_POINTER.match(after.quote)) and not _antecedent(before.quote, after.quote, subject=True)
    )


def _joined(text: str, before: Candidate, after: Candidate) -> Candidate:
    span = Span(before.span.start, after.span.end)
    takes_over = (after.confidence >= 0.3 and after.kind == "rule") or (after.kind, before.kind) == ("deadline", "fact")
    kind = after.kind if takes_over else before.kind
    words = before.text + text[before.span.end : span.end]
    return replace(
        before,
        text=words,
        quote=span.of(text),
        span=span,
        kind=kind,
        confidence=max(before.confidence, after.confidence),
    )


def resolved(before: str, candidate: Candidate) -> Candidate:
    """Puts the name in place of an opening "she" or "which", when the message leaves no doubt."""
    pointer = _POINTER.match(candidate.text)
    if not pointer:
        return candidate
    name = _antecedent(before := before[-300:].strip(), candidate.text)
    if not name:
        return replace(candidate, clear=False)
    owns = pointer[0].lower() in ("his", "her", "its", "their", "whose")
    rest = re.sub(r"^['’]re\b", " are", re.sub(r"^['’]ve\b", " have", candidate.text[pointer.end() :]))
    return replace(candidate, text=name + ("'s" if owns else "") + rest, naming=before)


def _antecedent(before: str, statement: str, *, subject: bool = False) -> str:
    pointer = re.split(r"\W", statement.lower())[0]
    before = before.rstrip(" ,(—-")
    names = [match for match in _NAME.finditer(before) if match[0].lower() not in COMMON and not is_date_word(match[0])]
    # "Our CFO", "in Leeds" and "at Acme" are not who "she" is.
    people = [
        match
        for match in names
        if not match[0].isupper() and not re.search(r"\b(?:in|at|the|our|near) $", before[: match.start()])
    ]
    opener = re.match(r"[A-Z][^\W\d_]+(?= (?:is|has|was|[a-z]+s)\b)", before)
    openers = [opener] if opener and opener[0].lower() not in COMMON else []
    names, people = names + openers, people + openers
    things = list(_THING.finditer(before))
    if pointer in ("who", "which", "whose"):
        return next((match[0].strip() for match in [*things, *names] if match.end() == len(before)), "")
    if pointer in ("he", "she", "his", "her"):
        return people[0][0] if len({person[0] for person in people}) == 1 else ""
    options = [] if subject or pointer in ("this", "that") else things or names
    return options[0][0].strip() if len(options) == 1 and len(before) - options[0].end() <= 2 else ""
