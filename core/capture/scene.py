"""One message, read as part of its conversation. A live turn, an import and a deep review all start here."""

from collections.abc import Sequence
from dataclasses import dataclass

from core.base.secrets import find_secrets, is_masked
from core.capture import pasted
from core.home import Home
from core.store.chats import messages, notes
from core.store.chats.conversation import Conversation
from core.store.chats.model import Message
from core.store.chats.notes import Note, NoteType
from learners.reading.understanding import Statement, Understanding
from learners.reading.window import EARLIER_MESSAGES, Said
from learners.text.sentences import Span, sentence_spans

_LONGEST_READ = 20_000


@dataclass(frozen=True)
class Scene:
    dialogue: tuple[Message, ...]  # the message itself comes last
    own_words: str  # with pasted material blank and secrets covered, each other word in its place
    read: Understanding
    pause: Note | None  # the game, or the talk off the record, that was open before it

    @property
    def message(self) -> Message:
        return self.dialogue[-1]

    @property
    def earlier(self) -> list[Message]:
        """The user's own, latest first."""
        return [message for message in reversed(self.dialogue[:-1]) if message.role == "user"]

    def counts(self, span: Span) -> bool:
        """Whether these words are the user's own, meant in earnest, and not to be left out."""
        if self.read.order("private"):
            return False
        switch = next(
            (
                o
                for o in reversed(self.read.orders)
                if o.verb in ("play", "pause", "real") and o.span.start <= span.start
            ),
            None,
        )
        if switch:
            return switch.verb == "real"
        return not self.read.order("pause") and (not self.pause or self.read.order("real") is not None)

    def statements(self) -> list[Statement]:
        return [each for each in self.read.statements if self.counts(each.span) and self.is_safe(each.span)]

    def is_safe(self, span: Span) -> bool:
        """A secret's edges are uncertain, so its whole sentence stays out."""
        secrets = [*self.read.secrets, *(Span(*found) for found in find_secrets(self.message.text))]
        around = [each for each in sentence_spans(self.own_words[:_LONGEST_READ]) if each.overlap(span)]
        return not any(
            is_masked(each.of(self.own_words)) or any(map(each.overlap, secrets)) for each in [span, *around]
        )

    @property
    def stays_in_its_chat(self) -> bool:
        """Whether any of it is a secret, a game, or not to be kept."""
        return bool(self.read.secrets or self.pause or self.read.order("private", "pause", "play"))

    def switches(self) -> list[Note]:
        """What it opens or ends, to be stored with it."""
        found = [Note(NoteType.PRIVATE)] if self.read.order("private") else []
        last = self.read.order("play", "pause", "real")
        if last and last.verb == "real":
            return [*found, Note(NoteType.RESUMED)] if self.pause else found
        return [*found, Note(NoteType.PAUSED, reason=last.verb)] if last and not self.pause else found


def set_scene(
    home: Home, conversation: Conversation, message: Message, ranges: Sequence[pasted.Range], most_parts: int = 12
) -> Scene:
    chat = conversation.chat
    before = conversation.messages(before=message.id, limit=EARLIER_MESSAGES)
    pause = notes.open_pause(chat.id, message.id) if chat.id else None
    if pause and pause.message_id < before[0].id:
        before.insert(0, conversation.message(pause.message_id))
    stored = [each.id for each in before] if chat.id else []
    noted = notes.of_messages(stored)
    # What was not to be kept, and the answer to it, must not come back as the name behind a later "she".
    withheld, is_hidden, said = messages.withheld_among(stored), False, []
    for each in before:
        if each.role == "user":
            is_private = any(note.type in (NoteType.PRIVATE, NoteType.SECRET) for note in noted[each.id])
            is_hidden = is_private or (each.id in withheld and not pause)
        said.append(Said(each.role == "user", "" if is_hidden else _as_context(each, noted[each.id])))
    own_words = pasted.without(message.text, ranges)
    last = Said(True, own_words[:_LONGEST_READ].rstrip())
    read = home.local.understand([*said, last], most_parts)
    if pause and (back := read.order("real")):  # with the game in view, the reader doubts what follows its end
        read = home.local.understand([Said(True, last.text[back.span.end :].rjust(len(last.text)))], most_parts)
        read.orders.insert(0, back)
    return Scene((*before, message), own_words, read, pause)


def _as_context(message: Message, noted: Sequence[Note]) -> str:
    text = message.text[:_LONGEST_READ]
    return pasted.without(text, pasted.find_pasted(text, notes.pastes(text, noted))) if message.role == "user" else text
