"""Files facts from other people's or older text in Review, where they wait for the user."""

from collections.abc import Sequence

from core.capture.candidates import Candidate
from core.capture.matching import match
from core.home import Home
from core.memory import actions, writer
from core.memory.model import Draft, Evidence, State
from core.memory.reader import Reader
from core.memory.wording import describe


def suggest(home: Home, candidate: Candidate, scopes: Sequence[int], origin: str, evidence: Evidence) -> int | None:
    """The new card, or None if these scopes already hold it in some state."""
    if actions.stored_copy(candidate.text, scopes, list(State)):
        return None
    wording = describe(candidate.text, evidence.at.date(), home.encoder, candidate.kind)
    found = match(home.index, Reader(tuple(scopes)), candidate.text)
    if found.repeats:
        return None
    # An old statement does not outdate what was said after it.
    outdated = [card.id for card in found.replaces if card.created_at <= evidence.at]
    draft = Draft(wording, origin, (evidence,), promise=candidate.confidence)
    return writer.create(draft, dict.fromkeys(scopes, State.REVIEW), outdated)
