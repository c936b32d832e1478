"""Whether a message's words may leave their chat. They must not carry out what the reader may not see in Memory."""

from typing import Any

from peewee import SQL, fn

from core.store.memories.reader import Reader, can_see
from core.store.tables import ChatRow, ChatScopeRow, EvidenceRow, MemoryRow, MessageRow, NoteRow, UsageRow, db


def may_disclose(reader: Reader) -> Any:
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
    if reader.remote:
        hides |= MessageRow.local_only == 1
    for link in (EvidenceRow, UsageRow):
        hides |= fn.EXISTS(
            link.select(SQL("1")).where(link.message_id == MessageRow.id, ~can_see(reader, link.memory_id))
        )
    return hides


def local_only_ids(chat_id: int) -> set[int]:
    """The messages of a chat that gave, or were given, a memory that is Local only now."""
    marked = "SELECT message_id FROM {} WHERE memory_id IN (SELECT id FROM memory WHERE local_only = 1)"
    query = f"SELECT id FROM message WHERE chat_id = ? AND id IN ({marked.format('usage')} UNION {marked.format('evidence')})"
    return {id for (id,) in db.execute_sql(query, [chat_id])}


def sayable_ids(chat_id: int, reader: Reader) -> set[int]:
    """The user's messages in a chat that may be used outside it."""
    own = MessageRow.chat_id == chat_id, MessageRow.role == "user"
    return {row.id for row in MessageRow.select(MessageRow.id).where(*own, may_disclose(reader))}


def hiding_ids(chat_id: int, reader: Reader) -> set[int]:
    """Its messages that gave, or were given, something that this reader may not see."""
    return {
        row.id
        for row in MessageRow.select(MessageRow.id).where(MessageRow.chat_id == chat_id, _hides_something(reader))
    }


def recent_prompts(reader: Reader, limit: int, length: int) -> list[tuple[int, int, str, bool]]:
    """Latest first: each message's id, chat and opening, and whether it stated no fact."""
    row = MessageRow
    stated = NoteRow.select().where(NoteRow.message_id == row.id, NoteRow.type.in_(["question", "set-aside", "secret"]))
    said = MemoryRow.select().where(MemoryRow.id == EvidenceRow.memory_id, MemoryRow.origin != "learned")
    supports = EvidenceRow.select().where(EvidenceRow.message_id == row.id, fn.EXISTS(said))
    newest = row.select(fn.MAX(row.id)).scalar() or 0
    query = row.select(row.id, row.chat_id, fn.substr(row.text, 1, length), ~fn.EXISTS(stated) & ~fn.EXISTS(supports))
    query = query.where(row.role == "user", row.id > newest - 4 * limit, may_disclose(reader))
    return list(db.execute(query.order_by(row.id.desc()).limit(limit)))
