"""Chooses the memories for one request, and says why."""

import re
from dataclasses import dataclass
from datetime import date, timedelta

from core.base import clock
from core.home import Home
from core.recall.search import Hit, search
from core.store import keywords
from core.store.memories import cards, reader
from core.store.memories.model import Card
from core.store.memories.reader import Reader
from learners.pretrained.requests import request_type

MOST_RELEVANT = 12
_LINK_WORDS = frozenset(
    ["depend", "depends", "need", "needs", "before", "after", "until", "start", "part", "not", "get", "make"]
)
_NEAR_MISSES = 10
_FOR_AN_OVERVIEW = 6
_RECENT_DECISIONS = timedelta(days=60)
_LEANS_ON_PREVIOUS = re.compile(
    r"^(?:and|what about|how about)\b|\b(?:it|its|that|they|them|their|he|she|him|her|his|then|there)\b", re.I
)
_ASKS_FOR_ALL = re.compile(r"\bwhat (?:do )?you (?:remember|know)(?: about (?:me|us|this \w+))?\W*$", re.IGNORECASE)


@dataclass(frozen=True)
class Pick:
    card: Card
    why: str
    standing: bool = False  # an instruction to follow, rather than background


@dataclass(frozen=True)
class Picks:
    wanted: list[Pick]
    passed_over: list[Pick]
    request: str = "other"
    matched: bool = False


def pick(home: Home, readable: Reader, text: str, previous: str = "") -> Picks:
    """In order of need, so that a tight budget drops from the end."""
    request = request_type(text, home.encoder)
    hits = search(home.index, readable, text, MOST_RELEVANT + _NEAR_MISSES)
    if previous and len(keywords.terms(text)) <= 4 and _LEANS_ON_PREVIOUS.search(text[:400]):
        leaning = [hit for hit in search(home.index, readable, f"{previous[:400]} {text}", 4) if hit.relevant]
        hits = [*(hit for hit in hits if hit.relevant), *leaning, *hits]
    found = {card.id: card for card in cards.many(hit.id for hit in hits)}
    relevant = [Pick(found[hit.id], _why(hit)) for hit in hits if hit.relevant and hit.id in found]
    # A request that names either end of a link needs it, however little else the two have in common.
    links = [Pick(card, "Links to something named here") for card in _links(readable, text)]
    broad = _overview(readable) if request == "overview" or _ASKS_FOR_ALL.search(text[-80:]) else []
    wanted: dict[int, Pick] = {}
    for candidate in [*_always(readable), *relevant[:3], *links, *broad, *relevant[3:MOST_RELEVANT]]:
        wanted.setdefault(candidate.card.id, candidate)
    others = [
        Pick(card, "Less relevant than those sent" if relevant else "Not relevant")
        for card in found.values()
        if card.id not in wanted
    ]
    return Picks(list(wanted.values()), others, request, bool(relevant))


def _always(readable: Reader) -> list[Pick]:
    found = reader.standing(readable)
    return [
        *(Pick(card, "A rule", standing=True) for card in found if card.kind == "rule"),
        *(Pick(card, "How you like answers", standing=True) for card in found if card.style),
        *(Pick(card, "Pinned") for card in found if card.pinned),
    ]


def _links(readable: Reader, text: str) -> list[Card]:
    return reader.links_naming(
        readable, [term for term in keywords.terms(text) if len(term) > 2 and term not in _LINK_WORDS], 3
    )


def _overview(readable: Reader) -> list[Pick]:
    most, since = _FOR_AN_OVERVIEW, clock.now() - _RECENT_DECISIONS
    coming = reader.due(readable, clock.today(), date.max, most) + reader.lately_said(
        readable, "deadline", since, most // 2
    )
    decided = reader.lately_said(readable, "decision", since, most)
    latest = reader.lately_said(readable, "fact", clock.EARLIEST, max(0, most - len(coming) - len(decided)))
    whys = ((coming, "A coming deadline"), (decided, "A recent decision"), (latest, "Recent"))
    return [Pick(card, f"{why}, for a broad request") for group, why in whys for card in group]


def _why(hit: Hit) -> str:
    reasons = [f"Matches “{', '.join(hit.words[:4])}”"] if hit.words else []
    return (
        "; ".join(reasons + (["close in meaning"] if hit.similarity >= 0.4 else [])) if reasons else "Close in meaning"
    )
