"""The passages that go with a request: from attachments that are too long for the window, and from the Library."""

from collections.abc import Sequence
from dataclasses import replace

from core.context import prompt
from core.home import Home
from core.library import searching
from core.store.chats import tokens
from core.store.chats.model import Attachment, Message
from core.store.library import Passage
from core.store.memories.reader import Reader

CHARACTERS = 3000
_RANKED = 16


def without_long_files(message: Message, room: int) -> tuple[Message, list[Attachment]]:
    """Takes out the longest files until the rest fits."""
    taken: list[Attachment] = []
    over = tokens.of_message(message) - room if message.attachments else 0
    for file in sorted(
        (file for file in message.attachments if not file.is_image), key=lambda file: -len(file.content)
    ):
        if over > 0:
            taken.append(file)
            over -= tokens.estimate(file.content)
    return replace(message, attachments=tuple(file for file in message.attachments if file not in taken)), taken


def passages(
    home: Home, reader: Reader, text: str, earlier: Sequence[str], files: Sequence[Attachment], room: int, share: int
) -> list[Passage]:
    """The user's own attachments may take most of the room, and the Library its share."""
    attached = _within(searching.in_attachments(home, files, text), room * 2 // 3, 4 * CHARACTERS) if files else []
    left = min(share, room - sum(map(_cost, attached)))
    return attached + _within(searching.search(home, reader, text, _RANKED, earlier), left, CHARACTERS)


def _cost(passage: Passage) -> int:
    return tokens.estimate(prompt.excerpt(passage)) + 2


def _within(ranked: Sequence[Passage], room: int, characters: int) -> list[Passage]:
    fitted = []
    for passage in ranked:
        if _cost(passage) <= room and len(passage.text) <= characters:
            fitted.append(passage)
            room, characters = room - _cost(passage), characters - len(passage.text)
    return fitted
