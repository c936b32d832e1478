"""Works out what follows from a memory's text: its kind, due date, style and vectors."""

from dataclasses import replace
from datetime import date

import numpy as np

from core.base import clock, limits
from core.base.errors import RefusedError
from core.base.secrets import has_secret
from core.base.text import storable
from core.home import Home
from core.memory import dates, styles, topic_names
from core.store.database import transaction
from core.store.memories import cards, indexing, writer
from core.store.memories.model import Card, Wording
from learners.encoders.encoder import Encoder
from learners.text.sentences import sentence_spans

_UNREAD = "unread"
_A_SECRET = "That holds a secret, which Heedful never remembers. Keep it in a password manager."


def describe(home: Home, text: str, said: date, kind: str = "") -> Wording:
    check(text := storable(text).strip())
    if holds_secret(home, text):
        raise RefusedError(_A_SECRET)
    return _described(home, text, said, kind)


def holds_secret(home: Home, text: str) -> bool:
    """The guard's rules know few languages, and the reader many."""
    return has_secret(text) or (
        not home.encoder.is_english(text) and bool(home.local.read(dates.unanchored(text)).secrets)
    )


def _described(home: Home, text: str, said: date, kind: str) -> Wording:
    read = home.local.read(dates.unanchored(text))
    best = max(read.statements, key=lambda statement: statement.confidence * len(statement.text), default=None)
    # A rule goes into every request, so a text that is barely a statement, or barely a rule, is not taken for one.
    if not kind and best and best.confidence >= (0.5 if best.kind in ("rule", "relationship") else 0.1):
        kind = best.likelier_kind or best.kind
    style = best.style if best and kind in ("rule", "preference") else ""
    style = (styles.regular_other(text) or style) if style == "other" else style
    due, repeats = dates.due(text, read.dates, said) if kind == "deadline" else (None, "")
    topics = topic_names.find(text, kind, home.local.is_name)
    if not home.local.can_read:  # so that `describe_waiting` finds it
        return Wording(text, kind or "fact", _UNREAD, b"", topics=topics)
    return Wording(text, kind or "fact", home.encoder.name, vectors(text, home.encoder), style, due, repeats, topics)


def describe_edit(home: Home, card: Card, text: str) -> Wording:
    """New words for a rule are still a rule, though they may not read like one alone."""
    if not home.local.can_read:
        return replace(describe(home, text, clock.today(), card.kind), style=card.style)
    if card.origin != "learned" and card.kind != "rule":
        wording = describe(home, text, clock.today())
        if wording.kind != "fact" or card.kind in ("fact", "deadline"):
            return wording
    return describe(home, text, clock.today(), card.kind)


def vectors(text: str, encoder: Encoder, most_sentences: int = 24) -> bytes:
    """The whole text's vector and then, if it has several, each sentence's."""
    sentences = [span.of(text) for span in sentence_spans(text)] if encoder.size else []
    parts = [text, *sentences[:most_sentences]] if len(sentences) > 1 else [text]
    encoder.read_ahead(parts)
    return np.stack([encoder.vector(part) for part in parts]).astype("<f2").tobytes()


def check(text: str) -> None:
    if not text.strip():
        raise RefusedError("A memory cannot be empty. Write what to remember.")
    if len(text) > limits.MEMORY_CHARACTERS:
        raise RefusedError(
            f"That is {len(text):,} characters, and a memory holds {limits.MEMORY_CHARACTERS:,}. Split it into several."
        )
    if has_secret(text):
        raise RefusedError(_A_SECRET)


def describe_waiting(home: Home, limit: int = 50) -> int:
    """Completes memories that were stored without the models, or with another encoder. Returns how many it did."""
    waiting = cards.many(indexing.MEMORIES.made_by_others(home.encoder.name, limit)) if not home.local.lacking() else []
    for card in waiting:
        wording = _described(
            home, card.text, card.created_at.astimezone().date(), "" if card.kind == "fact" else card.kind
        )
        with transaction():
            if [now.text for now in cards.many([card.id])] == [card.text]:
                writer.complete(card.id, wording)
    return len(waiting)
