"""Going back in a chat: answering again, resending an edited message, and forking."""

from dataclasses import replace

from core.base import clock
from core.base.errors import HeedfulError
from core.chat import turn
from core.chat.events import Heard
from core.home import Home
from core.store.chats import messages, notes
from core.store.chats.conversation import Conversation, converse
from core.store.chats.notes import NoteType
from core.store.database import transaction

_SWITCHES = (NoteType.PRIVATE, NoteType.PAUSED, NoteType.RESUMED, NoteType.SECRET)


def rewind(conversation: Conversation) -> Heard:
    """The last message, to be answered again."""
    message = conversation.last("user")
    if message is None:
        raise HeedfulError("There is nothing to answer again yet.")
    said = () if conversation.chat.temporary else tuple(notes.of_messages([message.id])[message.id])
    return Heard(message, said, tuple(answer.id for answer in conversation.messages(first=message.id + 1)))


def resend(home: Home, conversation: Conversation, message_id: int, text: str) -> Heard:
    """Later turns are not lost: they carry on in a chat of their own, with what was remembered from them."""
    later = [entry for entry in conversation.outline() if entry.id > message_id]
    with home.change():
        if any(entry.role == "user" for entry in later) and not conversation.chat.temporary:
            old = fork(conversation, message_id, f"{conversation.chat.title} (before the edit)")
            _hand_over(conversation, old, [entry.id for entry in later])
        conversation.remove([entry.id for entry in later])
        return turn.edit(home, conversation, message_id, text)


def _hand_over(source: Conversation, target: Conversation, ids: list[int]) -> None:
    """Order is by id, so each message takes a new one, and all that hangs from it follows."""
    for id in ids:
        moved = target.add(source.message(id)).id
        messages.hand_over(id, moved)
        notes.clear(moved, notes.NoteType.DRAFT)  # it names its answer by id


def fork(conversation: Conversation, up_to: int | None = None, title: str = "") -> Conversation:
    """A new chat with copies of the messages, which contribute nothing again."""
    chat = conversation.chat
    said = conversation.messages(before=None if up_to is None else up_to + 1)
    if not said:
        raise HeedfulError("There is nothing to fork yet.")
    twin = converse(
        replace(chat, id=None, title=title or f"{chat.title} (fork)", draft="", picked=False, pinned=False, agent="")
    )
    with transaction():
        copies = twin.add_all([replace(message, copied=True) for message in said])
        noted = notes.of_messages(message.id for message in said) if chat.id else {}
        for message, copy in zip(said, copies, strict=True):  # a game or an opt-out holds in the fork too
            if chat.id:
                messages.pass_on_links(message.id, copy)
            notes.store(
                copy, [note for note in noted.get(message.id, []) if note.type in _SWITCHES and not note.closed]
            )
        twin.change(updated_at=clock.now())
    return twin
