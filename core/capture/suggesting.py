"""Files facts from other people's or older text in Review, where they wait for the user."""

import sys
from collections.abc import Sequence
from dataclasses import replace

from core.capture.candidates import Candidate
from core.home import Home
from core.memory.matching import meet
from core.memory.wording import describe
from core.store.memories import cards, writer
from core.store.memories.model import Draft, Evidence, State
from core.store.memories.reader import Reader

LATER = "A later statement replaces it"


def suggest(
    home: Home, candidate: Candidate, scopes: Sequence[int], origin: str, evidence: Evidence, *, at_once: bool = False
) -> int | None:
    """The new card, or None if these scopes already hold it in some state. `at_once` skips Review, unless that would
    replace what the user approved, or might."""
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
        if card.created_at < evidence.at and origin == card.origin and (origin != "filed" or evidence.message_id):
            writer.set_aside(card.id, scopes, LATER)
    at_once = at_once and not in_memory.needs_approval and (in_memory.sure or not in_memory.clashes)
    states = dict.fromkeys(scopes, State.MEMORY if at_once else State.REVIEW)
    return writer.create(replace(draft, unasked=at_once), states, [card.id for card in in_memory.replaces])
