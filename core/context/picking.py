"""Ranks the memories for one request, and says why. A missing fact costs the user far more than a spare one."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from itertools import islice

from core.base import clock
from core.home import Home
from core.memory import dates
from core.recall.search import Hit, search
from core.store import keywords
from core.store.memories import cards, reader
from core.store.memories.model import Card
from core.store.memories.reader import Reader

RANKED = 60  # more than any budget holds
_LINK_WORDS = frozenset(
    ["depend", "depends", "need", "needs", "before", "after", "until", "start", "part", "not", "get", "make"]
)
_FOR_AN_OVERVIEW, _FOR_A_TIME = 6, 12
_BEFORE_NEIGHBOURS, _NEIGHBOURS, _TERMS = 20, 4, 8
_SPARE = "No close match, but it fits"
_RECENT_DECISIONS = timedelta(days=60)


@dataclass(frozen=True)
class Pick:
    card: Card
    why: str
    standing: bool = False  # an instruction to follow, rather than background
    relevant: bool = True  # false when it goes only because there is room


@dataclass(frozen=True)
class Picks:
    ranked: list[Pick] = field(default_factory=list)
    is_all: bool = False  # the reader has no other memory
    request: str = "other"
    matched: bool = False


def pick(home: Home, readable: Reader, text: str, earlier: Sequence[str] = ()) -> Picks:
    """In order of need, so that a tight budget drops from the end."""
    read = home.local.read(text)
    hits = search(home.index, readable, text, RANKED, earlier=earlier)
    found = {card.id: card for card in cards.many(hit.id for hit in hits)}
    best = [Pick(found[hit.id], _why(hit), relevant=hit.relevant) for hit in hits if hit.id in found]
    # A request that names either end of a link needs it, however little else the two have in common.
    links = [Pick(card, "Links to something named here") for card in _links(readable, text)]
    broad = _overview(readable) if read.request() in ("overview", "agenda", "resume") else []
    is_all = len(home.index.view(readable).ids) <= RANKED
    rest = [Pick(card, _SPARE, relevant=False) for card in reader.newest(readable, RANKED)] if is_all else []
    timely = _of_the_time(readable, read.dates, [hit.id for hit in hits])
    ranked: dict[int, Pick] = {}
    for candidate in [
        *_always(readable),
        *timely,
        *(each for each in best[:3] if each.relevant),
        *links,
        *broad,
        *best[:_BEFORE_NEIGHBOURS],
        *_neighbours(readable, text, hits[:_BEFORE_NEIGHBOURS]),
        *best,
        *rest,
    ]:
        ranked.setdefault(candidate.card.id, candidate)
    return Picks(list(ranked.values()), is_all, read.request(), any(hit.relevant for hit in hits))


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


def _neighbours(readable: Reader, text: str, hits: Sequence[Hit]) -> list[Pick]:
    """People say a thing once: "mad about orchids" names neither the gran nor the present that it was said of."""
    asked = reader.led_to_by(readable, keywords.terms(text)[-_TERMS:], _NEIGHBOURS)
    beside = islice((card for hit in hits for card in reader.said_beside(readable, hit.id, 3)), _NEIGHBOURS)
    return [
        *(Pick(card, "Said when this came up", relevant=False) for card in asked),
        *(Pick(card, "Said beside a match", relevant=False) for card in beside),
    ]


def _of_the_time(readable: Reader, details: Sequence[dates.Detail], by_relevance: list[int]) -> list[Pick]:
    """What was said at a time gone by that the message names, and what is due at one to come."""
    found, today, places = [], clock.today(), {id: place for place, id in enumerate(by_relevance)}
    for label, words in details[:2]:
        if when := dates.resolve((label, words), today):
            span = (
                datetime.combine(day, moment).astimezone()
                for day, moment in ((when.first, time.min), (when.last, time.max))
            )
            said = (
                reader.said_between(readable, next(span), next(span), 20 * _FOR_A_TIME)
                if label == "past" and when.first.year > 1970
                else []
            )
            said.sort(key=lambda card: places.get(card.id, RANKED))
            found += [Pick(card, f"Said at that time: {words}") for card in said[:_FOR_A_TIME]]
            found += [
                Pick(card, f"Due at that time: {words}")
                for card in reader.due(readable, when.first, when.last, _FOR_AN_OVERVIEW)
            ]
    return found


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
    if not hit.relevant:
        return _SPARE
    if not hit.words:
        return "Close in meaning"
    return f"Matches “{', '.join(hit.words[:4])}”" + ("; close in meaning" if hit.similarity >= 0.4 else "")
