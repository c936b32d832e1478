""" "Sorry, I meant Tuesday": a new value for what was just remembered, given with nothing else."""

import re
from datetime import datetime

from core.capture.candidates import Candidate, finished
from core.memory import dates
from core.store.memories.model import Card
from learners.pretrained.clauses import Span

_AMENDS = re.compile(
    r"(?:(?:sorry|oops|no|wait|actually|correction)\W+)*(?:i meant?|make that|(?:that|it) should be|should be)\W+(?:on |at )?(.{1,30}?)\W*$",
    re.IGNORECASE,
)
_VALUES = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        dates.SPELLED_DATE,
        dates.WEEKDAY,
        r"\b\d\d?(?::\d\d)? ?[ap]m\b|\b\d\d?:\d\d\b",
        r"[$€£]?\b\d+(?:[.,]\d+)*[km%]?(?!\w)",
    )
]


def amended(text: str, just_said: list[Card], said: datetime) -> tuple[Candidate, Card] | None:
    """Only when exactly one value of the same sort could be meant."""
    match = _AMENDS.match(text.strip()) if len(text) < 80 else None
    sort = next((pattern for pattern in _VALUES if match and pattern.fullmatch(match[1])), None)
    if not match or not sort:
        return None
    places = [(card, old) for card in just_said for old in sort.finditer(dates.unanchored(card.text))]
    if len(places) != 1:
        return None
    card, old = places[0]
    words = old.string[: old.start()] + match[1] + old.string[old.end() :]
    candidate = Candidate(words, text.strip(), Span(0, len(text)), card.kind, False, 1, False, naming=card.quote)
    is_a_day = sort in _VALUES[:2]  # if not, its "tomorrow" still counts from when it was first said
    return finished(candidate, said.date() if is_a_day else card.created_at.astimezone(said.tzinfo).date()), card
