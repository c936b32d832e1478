"""A line on what each chat was about."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from core import worlds
from core.chat import chats
from core.chat.conversation import Conversation
from core.chat.model import Chat, Message
from core.home import Home
from core.memory.reader import Reader
from core.recall.travel import may_travel
from core.secrets import mask
from core.store.tables import MessageRow
from core.text import one_line

if TYPE_CHECKING:
    from core.quiet.proposals import Proposer

_LENGTH = 160


def sayable(conversation: Conversation, reader: Reader, before: int | None = None) -> list[Message]:
    """The user's messages that may be used outside their chat, with secrets masked."""
    allowed = chats.message_ids(conversation.chat.id or 0).where(may_travel(reader))
    ids = {row.id for row in allowed.where(MessageRow.role == "user")}
    return [replace(m, text=mask(m.text)) for m in conversation.messages(before=before, role="user") if m.id in ids]


def summary_of(chat: Chat) -> str:
    """A model's, unless the chat holds something that has since been set aside. Otherwise the user's own words."""
    conversation = Conversation(chat)
    said = sayable(conversation, Reader((*chat.world_ids, worlds.ABOUT_YOU)))
    if chat.summary and len(said) == sum(entry.role == "user" for entry in conversation.outline()):
        return chat.summary
    longest = sorted(sorted(said, key=lambda message: -min(len(message.text), 80))[:2], key=lambda message: message.id)
    return " · ".join(one_line(message.text, _LENGTH // len(longest)) for message in longest)


async def prepare(home: Home, chat_id: int, proposer: "Proposer") -> list[Callable[[], object]]:
    chat = chats.get(chat_id)
    said = await home.call(sayable, Conversation(chat), proposer.reader(chat.world_ids, personal=chat.personal))
    text = "\n".join(message.text[:2000] for message in said)
    proposals = await proposer.propose("gist", text) if len(text) > _LENGTH else []
    return [
        partial(chats.update, chat_id, summary=one_line(". ".join(proposal.text for proposal in proposals), _LENGTH))
    ]
