"""Whether a message's words may leave their chat. They must not carry out what the reader may not see in Memory."""

from typing import Any

from peewee import SQL, fn

from core.memory.reader import Reader, can_see
from core.store.tables import ChatRow, ChatScopeRow, EvidenceRow, MessageRow, UsageRow


def may_travel(reader: Reader) -> Any:
    """A condition on a message. An answer must also pass `follows_hidden`, which is too slow for every match."""
    in_chat = ChatScopeRow.select(SQL("1")).where(ChatScopeRow.chat_id == MessageRow.chat_id)
    private = ChatRow.select(ChatRow.id).where((ChatRow.scenario == 1) | (ChatRow.add_memory == 0))
    in_scope = fn.EXISTS(in_chat) & ~fn.EXISTS(in_chat.where(ChatScopeRow.scope_id.not_in(reader.scopes)))
    return (MessageRow.copied == 0) & MessageRow.chat_id.not_in(private) & in_scope & ~_hides_something(reader)


def follows_hidden(reader: Reader, chat_id: int, answer_id: int) -> bool:
    """An answer may repeat anything that came before it in its chat."""
    earlier = MessageRow.select().where(MessageRow.chat_id == chat_id, MessageRow.id < answer_id)
    return bool(earlier.where(_hides_something(reader)).exists())


def _hides_something(reader: Reader) -> Any:
    hides = MessageRow.withheld == 1
    for link in (EvidenceRow, UsageRow):
        hides |= fn.EXISTS(
            link.select(SQL("1")).where(link.message_id == MessageRow.id, ~can_see(reader, link.memory_id))
        )
    return hides
