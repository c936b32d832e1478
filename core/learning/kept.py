"""What this user keeps: taught by Remember, Not now, Undo, Keep and Set aside."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from core.chat.notes import Note
from core.home import Home
from core.memory import cards
from core.memory.model import Card, Pane
from core.store.tables import ExampleRow, MemoryRow, db, listed
from learners.kept import DROPPED, KEPT, KeptLearner
from learners.network import Features

if TYPE_CHECKING:
    from core.capture.candidates import Candidate


def _example(home: Home, text: str, kind: str, confidence: float) -> Features:
    return {"text": text, "vector": home.encoder.vector(text), "kind": kind, "confidence": confidence}


def wanted(home: Home, candidate: "Candidate") -> float:
    if home.settings.is_on("learn"):
        with home.trainer.guarded(KeptLearner):
            x = _example(home, candidate.text, candidate.kind, candidate.confidence)
            return home.trainer.model(KeptLearner).predict_proba_one(x)[KEPT]
    return candidate.confidence


def teach_about_memory(home: Home, card: Card, *, kept: bool) -> None:
    confidence = MemoryRow.select(MemoryRow.promise).where(MemoryRow.id == card.id).scalar()
    x, earlier = _example(home, card.text, card.kind, confidence), ExampleRow.memory_id == card.id
    home.trainer.teach(KeptLearner, x, KEPT if kept else DROPPED, instead_of=earlier, memory_id=card.id)


def teach_about_question(home: Home, note: Note, card: Card | None) -> None:
    x = _example(home, note.text, note.data["kind"], note.data["confidence"])
    earlier = (ExampleRow.message_id == note.message_id) & (ExampleRow.text == note.text)
    owners = {"message_id": note.message_id, "memory_id": card.id if card else None}
    home.trainer.teach(KeptLearner, x, KEPT if card else DROPPED, instead_of=earlier, **owners)


def review_order(home: Home, scopes: Sequence[int] | None, search: str = "") -> list[int]:
    """The cards in Review, with those that the user is likeliest to keep first."""
    ids = cards.pane_ids(scopes, Pane.REVIEW, search)
    if (
        len(ids) > 1
        and home.settings.is_on("learn")
        and ExampleRow.select().where(ExampleRow.learner == KeptLearner.name).exists()
    ):
        with home.trainer.guarded(KeptLearner):
            query = f"SELECT id, kind, promise FROM memory WHERE id IN {listed(ids)} ORDER BY id DESC"
            found, kinds, confidences = zip(*db.execute_sql(query), strict=True)
            home.index.sync()
            chances = home.trainer.model(KeptLearner).chances(home.index.matrix[list(found)], kinds, confidences)
            return [found[n] for n in np.argsort(-chances, kind="stable")]
    return ids
