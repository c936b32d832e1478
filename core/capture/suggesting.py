"""Files facts from other people's or older text in Review, where they wait for the user."""

from collections.abc import Sequence

from core.capture.candidates import Candidate
from core.capture.filing import with_naming
from core.capture.matching import match
from core.home import Home
from core.memory import actions, writer
from core.memory.model import Draft, Evidence, State
from core.memory.reader import Reader
from core.memory.wording import describe

LATER = "A later statement replaces it"


def suggest(home: Home, candidate: Candidate, scopes: Sequence[int], origin: str, evidence: Evidence) -> int | None:
    """The new card, or None if these scopes already hold it in some state."""
    if actions.stored_copy(candidate.text, scopes, list(State)):
        return None
    wording = describe(candidate.text, evidence.at.date(), home.encoder, candidate.kind)
    found = match(home.index, Reader(tuple(scopes)), candidate.text)
    if found.repeats:
        return None
    rivals = match(home.index, Reader(tuple(scopes), state=State.REVIEW), candidate.text)
    if rivals.repeats:
        writer.add_evidence(rivals.repeats.id, evidence)
        return None
    # Of two suggestions, only the later reaches Review. An old statement does not outdate what was said after it.
    earlier = [
        card.id
        for card in rivals.replaces
        if rivals.sure and card.created_at < evidence.at and origin == card.origin != "filed"
    ]
    is_stale = any(other.sure and card.created_at > evidence.at for other in (rivals, found) for card in other.replaces)
    outdated = [card.id for card in found.replaces if card.created_at <= evidence.at]
    draft = Draft(wording, origin, with_naming(evidence, candidate.naming), promise=candidate.confidence)
    if is_stale:
        writer.create(draft, dict.fromkeys(scopes, State.SET_ASIDE), reason=LATER)
        return None
    for id in earlier:
        writer.set_aside(id, scopes, LATER)
    return writer.create(draft, dict.fromkeys(scopes, State.REVIEW), outdated)
