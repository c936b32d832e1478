"""What is cancelled, done or taken back leaves Memory, and nothing takes its place."""

from collections.abc import Sequence
from datetime import date

from core.base.text import fold
from core.capture.filing import Filing
from core.capture.policy import Reason
from core.capture.scene import Scene
from core.memory.reconcile import Outcome
from core.recall.search import search
from core.store import keywords, worlds
from core.store.chats import notes
from core.store.chats.notes import Note, NoteType
from core.store.memories import cards, writer
from core.store.memories.model import ENDINGS, Card, Cause
from core.store.memories.reader import Reader
from learners.reading.understanding import Statement

SURE_FROM = 0.6
_CAN_END = ("deadline", "decision")


def end(filing: Filing, scene: Scene, statement: Statement, found: Outcome) -> list[Note]:
    """`found` is what the pair judge made of it."""
    cause, quote = Cause(statement.ending), statement.span.of(scene.own_words)
    ended, sure = filing.changeable(found.replaces), found.sure or len(found.replaces) > 1
    if not ended:  # "it's off" may share no meaning with the plan, and still point straight at it
        ended = tuple(
            card for card in _pointed_at(filing, scene, statement) or _named(filing, statement) if card.kind in _CAN_END
        )
        sure = False
    reviews_first = any(world.review_first for world in worlds.scopes(filing.chat.world_ids))
    names_several = any(" and " in card.text and " and " not in statement.text for card in ended)  # one may still hold
    sure = sure and not names_several and (statement.ends >= SURE_FROM or found.only_ends) and not reviews_first
    return [
        note
        for card in ended
        for note in (
            set_aside(filing, [card], cause, quote) if sure and not card.approved else [_ask(card, statement, quote)]
        )
    ]


def withdraw(filing: Filing, scene: Scene, statement: Statement, found: Outcome) -> list[Note]:
    """Takes back what it names, or else all that the message before it left."""
    quote, named = statement.span.of(scene.own_words), _pointed_at(filing, scene, statement)
    terms = set(keywords.terms(quote))
    just_said = [card for message in scene.earlier for card in filing.left_by(message)]
    for rivals in (found.replaces, just_said):
        named = named or [card for card in filing.changeable(rivals) if terms & set(keywords.terms(card.text))][:1]
    for message in [] if named else scene.earlier[:1]:
        named = list(filing.changeable(filing.left_by(message)))
        for question in filing.asked_by(message) if statement.ends >= SURE_FROM else ():
            notes.close(question.id)
    if statement.ends < SURE_FROM:
        return [_ask(card, statement, quote) for card in named]
    # One that was also said at another time was not only a slip, so the user is asked.
    once = [card for card in named if len({e.message_id for e in cards.evidence(card.id) if e.role == "said"}) <= 1]
    return set_aside(filing, once, Cause.WITHDRAWN, quote) + [
        _ask(card, statement, quote) for card in named if card not in once
    ]


def set_aside(filing: Filing, ended: Sequence[Card], cause: Cause, quote: str) -> list[Note]:
    for card in ended:
        writer.end(card.id, filing.own_scopes, cause)
    return [
        Note(NoteType.SET_ASIDE, card.text, quote, cards.get(card.id), reason=cause.value, data=was_due(card))
        for card in ended
    ]


def was_due(card: Card) -> dict[str, str]:
    """For a note's data. Done only moves a repeating deadline on, and Undo must know from where."""
    return {"was_due": card.due.isoformat()} if card.repeats and card.due else {}


def take_back(note: Note) -> None:
    """Undoes the ending that a note reports, if it reports one."""
    if note.memory and (cause := note.data.get("ends", note.reason)) in ENDINGS:
        writer.bring_back(note.memory.id, Cause(cause))
        if cause == Cause.DONE and "was_due" in note.data:
            writer.set_due(note.memory.id, date.fromisoformat(note.data["was_due"]), "No longer done for")


def _pointed_at(filing: Filing, scene: Scene, statement: Statement) -> list[Card]:
    return [
        card
        for place in statement.leans_on
        if scene.dialogue[place.source] is not scene.message
        for card in filing.changeable(filing.left_by(scene.dialogue[place.source]))
        if fold(place.text) in fold(card.text)
    ]


def _named(filing: Filing, statement: Statement) -> list[Card]:
    """ "Dentist cancelled": the one memory that holds all its words but the one that ends it."""
    least = max(1, len(keywords.terms(statement.text)) - 1)
    hits = (
        search(filing.home.index, Reader(filing.own_scopes), statement.text, 2) if statement.ends >= SURE_FROM else []
    )
    named = [hit.id for hit in hits if len(hit.words) >= least and hit.id not in filing.made]
    return cards.many(named) if len(named) == 1 else []


def _ask(card: Card, statement: Statement, quote: str) -> Note:
    reason = Reason.REPLACES_APPROVED if card.approved else Reason.UNSURE
    return Note(
        NoteType.QUESTION,
        statement.text,
        quote,
        linked=(card,),
        reason=reason.value,
        data={"ends": statement.ending} | was_due(card),
    )
