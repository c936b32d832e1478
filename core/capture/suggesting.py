"""Files facts from other people's or older text in Review, where they wait for the user."""

import sys
from collections.abc import Sequence

from core.capture.candidates import Candidate
from core.home import Home
from core.memory.matching import meet
from core.memory.wording import describe
from core.store.memories import cards, writer
from core.store.memories.model import Draft, Evidence, State
from core.store.memories.reader import Reader

LATER = "A later statement replaces it"


def suggest(home: Home, candidate: Candidate, scopes: Sequence[int], origin: str, evidence: Evidence) -> int | None:
    """The new card, or None if these scopes already hold it in some state."""
    if cards.stored_copy(candidate.text, scopes, list(State)):
        return None
    wording = describe(home, candidate.text, evidence.at.date(), candidate.kind)
    said = evidence.at, evidence.message_id or sys.maxsize
    in_memory = meet(home, Reader(tuple(scopes)), candidate.text, said)
    if in_memory.repeats:
        return None
    in_review = meet(home, Reader(tuple(scopes), state=State.REVIEW), candidate.text, said)
    if in_review.repeats:
        writer.add_evidence(in_review.repeats.id, evidence)
        return None
    draft = Draft(wording, origin, candidate.support(evidence), confidence=candidate.confidence)
    if any(found.sure and found.newer for found in (in_memory, in_review)):
        writer.create(draft, dict.fromkeys(scopes, State.SET_ASIDE), reason=LATER)
        return None
    # Of two suggestions from one source, only the later reaches Review.
    for card in in_review.replaces if in_review.sure else ():
        if card.created_at < evidence.at and origin == card.origin != "filed":
            writer.set_aside(card.id, scopes, LATER)
    return writer.create(draft, dict.fromkeys(scopes, State.REVIEW), [card.id for card in in_memory.replaces])
