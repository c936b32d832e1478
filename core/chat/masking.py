"""Takes a secret out of the chat where it was typed."""

from dataclasses import replace
from functools import reduce

from core.base.secrets import MASK, secrets_in
from core.store.chats import chats, messages, notes
from core.store.chats.conversation import Conversation
from core.store.chats.notes import NoteType
from core.store.database import scrub, transaction


def mask_secret(conversation: Conversation, message_id: int) -> None:
    """Also in every fork, and in the answers, which may have repeated it."""
    with transaction():
        for chat_id, id in [] if conversation.chat.temporary else messages.with_copies(message_id):
            if id != message_id:
                _mask_in(Conversation(chats.get(chat_id)), id)
        _mask_in(conversation, message_id)
    scrub()


def _mask_in(conversation: Conversation, message_id: int) -> None:
    message = conversation.message(message_id)
    noted = [] if conversation.chat.temporary else notes.of_messages([message_id])[message_id]
    seen = [message.text[start:end] for note in noted if not note.closed for start, end in note.data.get("secrets", [])]
    values = sorted([*secrets_in(message.text), *seen], key=len, reverse=True)

    def masked(text: str) -> str:
        return reduce(lambda text, value: text.replace(value, MASK), values, text)

    for later in conversation.messages(first=message_id):
        calls = [
            call | {"arguments": masked(call["arguments"]), "result": masked(call["result"])} for call in later.calls
        ]
        if (changed := replace(later, text=masked(later.text), thinking=masked(later.thinking), calls=calls)) != later:
            conversation.save(changed)
    notes.close_all([note.message_id for note in noted], NoteType.SECRET)
