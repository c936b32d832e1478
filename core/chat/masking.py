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
    values = secrets_in(message.text)
    with transaction():
        conversation.save(replace(message, text=mask(message.text)))
        for later in conversation.messages(first=message_id + 1):
            text, thinking = later.text, later.thinking
            for value in values:
                text, thinking = text.replace(value, MASK), thinking.replace(value, MASK)
            if (text, thinking) != (later.text, later.thinking):
                conversation.save(replace(later, text=text, thinking=thinking))
        if not conversation.chat.temporary:
            for note in notes.of_messages([message_id])[message_id]:
                if note.type is NoteType.SECRET:
                    notes.close(note.id)
    scrub()
