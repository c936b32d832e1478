"""Works out what follows from a memory's text: its kind, due date, style and vectors."""

from datetime import date

import numpy as np

from core.base import clock, limits
from core.base.errors import RefusedError
from core.base.secrets import has_secret
from core.base.text import storable
from core.memory import styles
from core.memory.dates import due_date
from core.store.database import transaction
from core.store.memories import cards, indexing
from core.store.memories.model import Card, Wording
from learners.encoders.encoder import Encoder
from learners.online.corrections import style_of
from learners.pretrained import facts
from learners.pretrained.clauses import sentence_spans

MAX_SENTENCE_VECTORS = 24


def describe(text: str, said: date, encoder: Encoder, kind: str = "") -> Wording:
    text = storable(text).strip()
    check(text)
    clause = facts.whole_clause(text, encoder)
    if not kind:
        judgement = facts.judge(text, [clause], encoder)[0]
        # A rule goes into every request, so a text that is barely a statement is not taken for one.
        believable = facts.in_depth(clause) and judgement.confidence >= (
            0.5 if judgement.kind in ("rule", "relationship") else 0.1
        )
        kind = judgement.kind if believable else "fact"
    style = style_of(clause, encoder) if kind in ("rule", "preference") else ""
    style = (styles.regular_other(text) or style) if style == "other" else style
    due = due_date(text, said) if kind == "deadline" else None
    return Wording(text, kind, encoder.name, vectors(text, encoder), style, due)


def describe_edit(card: Card, text: str, encoder: Encoder) -> Wording:
    """New words for a rule are still a rule, though they may not read like one alone."""
    if card.origin != "learned" and card.kind != "rule":
        wording = describe(text, clock.today(), encoder)
        if wording.kind != "fact" or card.kind in ("fact", "deadline"):
            return wording
    return describe(text, clock.today(), encoder, card.kind)


def vectors(text: str, encoder: Encoder) -> bytes:
    """The whole text's vector and then, if it has several, each sentence's."""
    sentences = [span.of(text) for span in sentence_spans(text)] if encoder.size else []
    parts = [text, *sentences[:MAX_SENTENCE_VECTORS]] if len(sentences) > 1 else [text]
    return np.stack([encoder.vector(part) for part in parts]).astype("<f2").tobytes()


def check(text: str) -> None:
    if not text.strip():
        raise RefusedError("A memory cannot be empty. Write what to remember.")
    if len(text) > limits.MEMORY_CHARACTERS:
        raise RefusedError(
            f"That is {len(text):,} characters, and a memory holds {limits.MEMORY_CHARACTERS:,}. Split it into several."
        )
    if has_secret(text):
        raise RefusedError("That holds a secret, which Heedful never remembers. Keep it in a password manager.")


def encode_waiting(encoder: Encoder, limit: int = 50) -> int:
    """Gives vectors to memories that were stored without this encoder. Returns how many it did."""
    waiting = indexing.made_by_others(encoder.name, limit) if encoder.size else []
    for card, made in [(card, vectors(card.text, encoder)) for card in waiting]:
        with transaction():
            if [now.text for now in cards.many([card.id])] == [card.text]:
                indexing.set_vectors(card.id, card.text, encoder.name, made)
    return len(waiting)
