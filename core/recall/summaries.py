"""A line on what each chat was about."""

from dataclasses import replace

from core.base.secrets import mask
from core.base.text import one_line
from core.store import worlds
from core.store.chats import disclosure
from core.store.chats.conversation import Conversation
from core.store.chats.model import Chat, Message
from core.store.memories.reader import Reader

LENGTH = 160


def sayable(conversation: Conversation, reader: Reader, before: int | None = None) -> list[Message]:
    """The user's messages that may be used outside their chat, with secrets masked."""
    ids = disclosure.sayable_ids(conversation.chat.id or 0, reader)
    return [replace(m, text=mask(m.text)) for m in conversation.messages(before=before, role="user") if m.id in ids]


def summary_of(chat: Chat) -> str:
    """A model's, unless the chat holds something that has since been set aside. Otherwise the user's own words."""
    conversation = Conversation(chat)
    said = sayable(conversation, Reader((*chat.world_ids, worlds.ABOUT_YOU)))
    if chat.summary and len(said) == sum(entry.role == "user" for entry in conversation.outline()):
        return chat.summary
    longest = sorted(sorted(said, key=lambda message: -min(len(message.text), 80))[:2], key=lambda message: message.id)
    return " · ".join(one_line(message.text, LENGTH // len(longest)) for message in longest)
