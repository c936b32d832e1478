"""Takes a secret out of the chat where it was typed."""

from dataclasses import replace

from core.base.secrets import MASK, mask, secrets_in
from core.store.chats import notes
from core.store.chats.conversation import Conversation
from core.store.chats.notes import NoteType
from core.store.database import scrub, transaction


def mask_secret(conversation: Conversation, message_id: int) -> None:
    """Also in the answers, which may have repeated it."""
    message = conversation.message(message_id)
    noted = [] if conversation.chat.temporary else notes.of_messages([message_id])[message_id]
    seen = [message.text[start:end] for note in noted if not note.closed for start, end in note.data.get("secrets", [])]
    values = [*secrets_in(message.text), *seen]
    with transaction():
        conversation.save(replace(message, text=mask(message.text)))
        for later in conversation.messages(first=message_id):
            text, thinking = later.text, later.thinking
            for value in values:
                text, thinking = text.replace(value, MASK), thinking.replace(value, MASK)
            if (text, thinking) != (later.text, later.thinking):
                conversation.save(replace(later, text=text, thinking=thinking))
        notes.close_all([note.message_id for note in noted], NoteType.SECRET)
    scrub()
