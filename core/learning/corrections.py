"""Notices corrections of an answer's form, and takes the user's word when it was wrong about one."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.base.errors import HeedfulError
from core.base.secrets import mask
from core.base.text import fingerprint
from core.home import Home
from core.learning import preferences
from core.memory import styles
from core.store import corrections as stored
from core.store import examples
from core.store.chats import notes
from core.store.chats.conversation import Conversation
from core.store.chats.model import Message
from core.store.chats.notes import Note, NoteType
from core.store.corrections import Correction
from learners.online.base import Features
from learners.online.corrections import NOTHING, CorrectionLearner, first_chances, first_opinion, kinds_from
from learners.reading.understanding import Remark
from learners.reading.window import Said
from learners.text.sentences import Span
from learners.text.styles import STYLES

_SAME_MEANING = 0.55
NOT_A_CORRECTION = "One of its corrections was not one"
_REQUEST_FROM = 0.2  # low, since it counts only when three corrections agree on the type


@dataclass(frozen=True)
class Noticed:
    kind: str
    quote: str
    span: Span


def recognise(
    home: Home, conversation: Conversation, message: Message, text: str, remarks: Sequence[Remark]
) -> list[Noticed]:
    if conversation.last("assistant", before=message.id) is None:
        return []
    found = []
    for remark in remarks:
        found += [Noticed(kind, remark.span.of(text), remark.span) for kind in kinds_from(_chances(home, text, remark))]
    return found


def _chances(home: Home, text: str, remark: Remark) -> dict[str, float]:
    if home.settings.is_on("learn") and examples.count(CorrectionLearner.name):
        with home.trainer.guarded(CorrectionLearner):
            return home.trainer.model(CorrectionLearner).predict_proba_one(_example(home, text, remark))
    return first_chances(first_opinion("", remark, np.zeros(0, np.float32)))


def _example(home: Home, text: str, remark: Remark) -> Features:
    return first_opinion(words := remark.span.of(text), remark, home.encoder.vector(words))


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
    chances = home.local.read(asked.text).requests
    request = max(styles.REQUESTS, key=lambda name: chances.get(name, 0))
    return request if chances.get(request, 0) >= _REQUEST_FROM else ""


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
    offered = _examples(home, conversation, message)
    with home.change():
        uncount(message_id, NOT_A_CORRECTION)
    for x in [x for x in offered if x["text"] in quotes] or offered[:1]:
        _teach(home, message_id, x, NOTHING)


def mark(home: Home, conversation: Conversation, message_id: int, kind: str) -> list[Note]:
    """The user says that the message was a correction of this kind."""
    message = conversation.message(message_id)
    if kind not in STYLES:
        raise HeedfulError(f"There is no kind of correction called {kind!r}. Use one of: {', '.join(STYLES)}.")
    if not (conversation.chat.contributes and home.settings.is_on("learn")):
        raise HeedfulError("Nothing is learned from this chat. Turn on Learn from how I work, and Add to memory.")
    offered = _examples(home, conversation, message)
    if message.role != "user" or not offered or conversation.last("assistant", before=message_id) is None:
        raise HeedfulError("Only a message of yours that follows an answer can be a correction.")
    x = min(offered, key=lambda example: first_chances(example)[NOTHING])
    _teach(home, message_id, x, kind)
    with home.change():
        uncount(message_id, NOT_A_CORRECTION)
        return notes.store(message_id, count(home, conversation, message, [Noticed(kind, x["text"], Span(0, 0))]))


def _examples(home: Home, conversation: Conversation, message: Message) -> list[Features]:
    answer, text = conversation.last("assistant", before=message.id), mask(message.text[:2000])
    read = home.local.understand([Said(False, answer.text if answer else ""), Said(True, text)])
    return [_example(home, text, remark) for remark in read.remarks]


def _teach(home: Home, message_id: int, x: Features, label: str) -> None:
    earlier = {"message_id": message_id, "text": x["text"]}
    home.trainer.teach(CorrectionLearner, x, label, instead_of=earlier, message_id=message_id)
