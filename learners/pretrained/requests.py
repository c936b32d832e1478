"""Tells what type of thing a message asks for."""

from learners.encoders.encoder import Encoder
from learners.pretrained.clause_features import clause_features
from learners.pretrained.facts import whole_clause
from learners.pretrained.network import Features, shipped

LABELS = ("other", "comparison", "howto", "code", "summary", "explanation", "writing", "ideas", "overview", "earlier")


def request_features(text: str, encoder: Encoder) -> Features:
    return clause_features(text, [whole_clause(text, encoder)])[0]


def request_type(text: str, encoder: Encoder, least: float = 0.6) -> str:
    """One of LABELS: `other` unless it is fairly sure."""
    text = " ".join(text[:1000].split()[:80])
    if not text:
        return "other"
    chances = shipped(encoder.name, "requests").predict_proba_one(request_features(text, encoder))
    best = max(LABELS, key=chances.__getitem__)
    return best if chances[best] >= least else "other"
