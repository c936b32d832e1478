"""Notices corrections of an answer's form, and takes the user's word when it was wrong about one."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from core.base.errors import HeedfulError
from core.base.secrets import has_secret, is_masked, mask
from core.base.text import fingerprint
from core.home import Home
from core.learning import preferences
from core.memory import styles
from core.store import corrections as stored
from core.store.chats import notes
from core.store.chats.conversation import Conversation
from core.store.chats.model import Message
from core.store.chats.notes import Note, NoteType
from core.store.corrections import Correction
from learners.online.corrections import CorrectionLearner, first_chances, first_opinions, kinds_from
from learners.pretrained.clauses import Clause, Cutter, Span
from learners.pretrained.facts import NOTHING
from learners.pretrained.network import Features
from learners.pretrained.requests import request_type
from learners.text.styles import KINDS

_STANDING = re.compile(
    r"\b(?:always|never|from now|in (?:the )?future|going forward|every time|whenever|by default)\b", re.I
)
_SAME_MEANING = 0.55
NOT_A_CORRECTION = "One of its corrections was not one"


@dataclass(frozen=True)
class Noticed:
    kind: str
    quote: str
    span: Span


def recognise(
    home: Home,
    conversation: Conversation,
    message: Message,
    text: str,
    clauses: Sequence[Clause],
    facts: dict[Span, float],
) -> list[Noticed]:
    if conversation.last("assistant", before=message.id) is None:
        return []
    found = []
    for clause, chances in zip(clauses, _chances(home, first_opinions(text, clauses, home.encoder)), strict=True):
        # "The report must be shorter than ten pages" is a fact, unless this model is the surer of the two.
        rival = max(
            (confidence for span, confidence in facts.items() if span.overlap(clause.span)),
            default=0,
        )
        sentence = clause.sentence.span.of(text)
        if 1 - chances[NOTHING] > rival and not has_secret(sentence) and not is_masked(sentence):
            found += [Noticed(kind, clause.text, clause.span) for kind in kinds_from(chances, text)]
    return found


def _chances(home: Home, examples: list[Features]) -> list[dict[str, float]]:
    if home.settings.is_on("learn"):
        with home.trainer.guarded(CorrectionLearner):
            return list(map(home.trainer.model(CorrectionLearner).predict_proba_one, examples))
    return list(map(first_chances, examples))


def covers(noticed: Sequence[Noticed], kind: str, quote: str, span: Span) -> bool:
    """A correcting clause is not also a fact. "Always use tables" is still a rule to ask about."""
    is_standing = kind == "rule" and _STANDING.search(quote)
    return not is_standing and any(correction.span.overlap(span) for correction in noticed)


def count(home: Home, conversation: Conversation, message: Message, noticed: Sequence[Noticed]) -> list[Note]:
    answer = conversation.last("assistant", before=message.id) if noticed else None
    if answer is None or not home.settings.is_on("learn"):
        return []
    request, found, axes = _request(home, conversation, answer), [], set()
    for correction in noticed:
        style = _style(home, correction)
        if styles.axis(style) not in axes:
            axes.add(styles.axis(style))
            row = stored.add(Correction(message.id, answer.id, style, request, correction.quote, message.created_at))
            found += preferences.tally(home, conversation.chat, row)
    return found


def _request(home: Home, conversation: Conversation, answer: Message) -> str:
    asked = conversation.last("user", before=answer.id)
    if asked is None:
        return ""
    if earlier := stored.of_message(asked.id):  # a second try at the same request
        return earlier[0].request
    request = request_type(asked.text, home.encoder)
    return request if request in styles.REQUESTS else ""


def _style(home: Home, correction: Noticed) -> str:
    if correction.kind != "other":
        return correction.kind
    if regular := styles.regular_other(correction.quote):
        return regular
    vector = home.encoder.vector(correction.quote)
    earlier = stored.latest_with_style("other:like", 30)
    likeness = {
        row.style: 1 if row.quote == correction.quote else float(home.encoder.vector(row.quote) @ vector)
        for row in earlier
    }
    closest = max(likeness, key=likeness.__getitem__, default="")
    return closest if likeness.get(closest, 0) >= _SAME_MEANING else f"other:like-{fingerprint(correction.quote)}:it"


def uncount(message_id: int, reason: str) -> None:
    """Takes back this message's corrections, and any preference that needed one of them."""
    for note in notes.of_messages([message_id])[message_id]:
        if note.memory and note.memory.origin == "learned":
            notes.remove(note.id)
    for row in stored.of_message(message_id):
        preferences.retract(row, reason)
    notes.clear(message_id, NoteType.CORRECTION)


def deny(home: Home, conversation: Conversation, message_id: int) -> None:
    """The user says that the message was no correction."""
    message = conversation.message(message_id)
    quotes = {row.quote for row in stored.of_message(message_id)}
    if not quotes:
        raise HeedfulError("That message was not counted as a correction.")
    examples = _examples(home, message)
    with home.change():
        uncount(message_id, NOT_A_CORRECTION)
    for x in [x for x in examples if x["text"] in quotes] or examples[:1]:
        _teach(home, message_id, x, NOTHING)


def mark(home: Home, conversation: Conversation, message_id: int, kind: str) -> list[Note]:
    """The user says that the message was a correction of this kind."""
    message = conversation.message(message_id)
    if kind not in KINDS:
        raise HeedfulError(f"There is no kind of correction called {kind!r}. Use one of: {', '.join(KINDS)}.")
    if not (conversation.chat.contributes and home.settings.is_on("learn")):
        raise HeedfulError("Nothing is learned from this chat. Turn on Learn from how I work, and Add to memory.")
    examples = _examples(home, message)
    if message.role != "user" or not examples or conversation.last("assistant", before=message_id) is None:
        raise HeedfulError("Only a message of yours that follows an answer can be a correction.")
    x = min(examples, key=lambda example: first_chances(example)[NOTHING])
    _teach(home, message_id, x, kind)
    with home.change():
        uncount(message_id, NOT_A_CORRECTION)
        return notes.store(message_id, count(home, conversation, message, [Noticed(kind, x["text"], Span(0, 0))]))


def _examples(home: Home, message: Message) -> list[Features]:
    text = mask(message.text)
    return first_opinions(text, Cutter(home.encoder).cut(text), home.encoder)


def _teach(home: Home, message_id: int, x: Features, label: str) -> None:
    earlier = {"message_id": message_id, "text": x["text"]}
    home.trainer.teach(CorrectionLearner, x, label, instead_of=earlier, message_id=message_id)
