"""Finds the passages that bear on a question, in the Library or in a file too long for the window."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from math import log

from core.home import Home
from core.library.sections import Section, passages_of
from core.recall import search as ranking
from core.store import keywords, library
from core.store.chats.model import Attachment
from core.store.library import Passage
from core.store.memories.reader import Reader
from learners.text.words import stem

_BEARS_FROM = 0.36  # for the best passage. Below it, the message is about something else.
_WORDS_ALONE_FROM = 0.34  # of its words, for a passage that has no vector yet
_ENCODED_AT_ONCE = 2
_ENCODED = 40  # passages of an attachment


def search(home: Home, reader: Reader, text: str, limit: int, earlier: Sequence[str] = ()) -> list[Passage]:
    if not library.has_any(reader):
        return []
    hits = ranking.search(home.local.index_of(library.PASSAGES), reader, text, limit, earlier=earlier)
    bears = any(
        ranking.closeness(hit.similarity or _likeness(home, hit, text, n), hit.coverage) >= _BEARS_FROM
        or (not hit.similarity and hit.coverage >= _WORDS_ALONE_FROM)
        for n, hit in enumerate(hits)
    )
    return library.passages([hit.id for hit in hits if hit.words or hit.similarity >= 0.2], reader) if bears else []


def _likeness(home: Home, hit: ranking.Hit, text: str, place: int) -> float:
    """A file that was just added has no vectors yet, so its best passages are encoded here."""
    found = library.passages([hit.id]) if hit.words and place < _ENCODED_AT_ONCE else []
    return sum(float(home.encoder.vector(passage.text) @ home.encoder.vector(text)) for passage in found)


def in_attachments(home: Home, files: Sequence[Attachment], text: str) -> list[Passage]:
    """Best first. Words choose the few that there is time to encode; with no word in common, they are spread evenly."""
    cut = [each for file in files for each in _cut(file)]
    terms = {stem(term) for term in keywords.terms(text)}
    rarity = {term: log(1 + len(cut) / (1 + sum(term in words for _, words in cut))) for term in terms}
    shares = [sum(rarity[term] for term in terms & words) / (sum(rarity.values()) or 1) for _, words in cut]
    step = len(cut) // _ENCODED + 1
    chosen = sorted(range(len(cut)), key=lambda n: (-shares[n], n % step))[:_ENCODED]
    encoder = home.encoder
    encoder.read_ahead(cut[n][0].text for n in chosen)
    query = encoder.vector(text)
    chosen.sort(key=lambda n: -float(encoder.vector(cut[n][0].text) @ query) - ranking.KEYWORD_WEIGHT * shares[n])
    return [cut[n][0] for n in chosen]


@lru_cache(maxsize=256)
def _cut(file: Attachment) -> list[tuple[Passage, set[str]]]:
    """A form feed parts the pages of a PDF."""
    pages = file.content.split("\f")
    sections = [Section(text, f"page {n}" if len(pages) > 1 else "", "line") for n, text in enumerate(pages, 1)]
    return [
        (replace(each, source=file.name), set(map(stem, keywords.words(each.text)))) for each in passages_of(sections)
    ]
