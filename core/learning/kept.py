"""What this user keeps: taught by Remember, Not now, Undo, Keep and Set aside."""

from collections.abc import Sequence

import numpy as np

from core.home import Home
from core.memory.matching import compare
from core.memory.reconcile import Relation
from core.store import examples
from core.store.chats.notes import Note
from core.store.memories import cards
from core.store.memories.model import Card, Pane, State
from core.store.memories.reader import Reader
from learners.online.base import Features
from learners.online.kept import DROPPED, KEPT, KeptLearner

_ALIKE_FROM = 0.85


def _example(home: Home, text: str, kind: str, confidence: float) -> Features:
    return {"text": text, "vector": home.encoder.vector(text), "kind": kind, "confidence": confidence}


def wanted(home: Home, text: str, kind: str, confidence: float) -> float:
    if home.settings.is_on("learn"):
        with home.trainer.guarded(KeptLearner):
            x = _example(home, text, kind, confidence)
            return home.trainer.model(KeptLearner).predict_proba_one(x)[KEPT]
    return confidence


def teach_about_memory(home: Home, card: Card, *, kept: bool) -> None:
    x, earlier = _example(home, card.text, card.kind, card.confidence), {"memory_id": card.id}
    home.trainer.teach(KeptLearner, x, KEPT if kept else DROPPED, instead_of=earlier, memory_id=card.id)
    home.trainer.catch_up(KeptLearner)


def teach_about_question(home: Home, note: Note, card: Card | None) -> None:
    x = _example(home, note.text, note.data["kind"], note.data["confidence"])
    earlier = {"message_id": note.message_id, "text": note.text}
    home.trainer.teach(
        KeptLearner,
        x,
        KEPT if card else DROPPED,
        instead_of=earlier,
        message_id=note.message_id,
        memory_id=card and card.id,
    )


def review_order(home: Home, scopes: Sequence[int] | None, search: str = "") -> list[int]:
    """The cards in Review, with those that the user is likeliest to keep first."""
    ids = cards.pane_ids(scopes, Pane.REVIEW, search)
    if len(ids) > 1 and home.settings.is_on("learn") and examples.count(KeptLearner.name):
        with home.trainer.guarded(KeptLearner):
            found, kinds, confidences = zip(*cards.confidences(ids), strict=True)
            home.index.sync()
            chances = home.trainer.model(KeptLearner).chances(home.index.matrix[list(found)], kinds, confidences)
            return [found[n] for n in np.argsort(-chances, kind="stable")]
    return ids


def review_groups(home: Home, scope: int) -> list[list[int]]:
    """Review in its order, with the cards that say the same together."""
    ids, index = review_order(home, [scope], ""), home.index
    index.view(Reader((scope,), state=State.REVIEW))
    texts, vectors = {card.id: card.text for card in cards.many(ids)}, index.matrix[ids]
    groups, taken = [], set[int]()
    for id, vector in zip(ids, vectors, strict=True):
        if id not in taken:
            near = (
                ids[n] for n in (vectors @ vector >= _ALIKE_FROM).nonzero()[0] if ids[n] not in taken and ids[n] != id
            )
            groups.append(
                [id, *(other for other in near if compare(home, texts[id], texts[other])[0] is Relation.SAME)]
            )
            taken.update(groups[-1])
    return groups
