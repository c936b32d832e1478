"""Stored chats."""

from collections import defaultdict
from dataclasses import fields, replace
from typing import Any

from peewee import fn

from core import worlds
from core.chat.model import Chat
from core.errors import NotFoundError
from core.memory import writer
from core.store.database import scrub, transaction
from core.store.tables import ChatRow, ChatScopeRow, EvidenceRow, MessageRow
from core.text import fold

_COLUMNS = [column.name for column in fields(Chat) if hasattr(ChatRow, column.name)]


def get(id: int) -> Chat:
    if found := _load(ChatRow.select().where(ChatRow.id == id)):
        return found[0]
    raise NotFoundError(f"There is no chat {id}. `heedful chat list` shows them.")


def of_message(message_id: int) -> Chat:
    row = MessageRow.select(MessageRow.chat_id).where(MessageRow.id == message_id).first()
    if row is None:
        raise NotFoundError(f"There is no message {message_id}. `heedful chat show ID` lists a chat's messages.")
    return get(row.chat_id)


def recent(limit: int | None = None, search: str = "") -> list[Chat]:
    query = ChatRow.select().order_by(ChatRow.updated_at.desc(), ChatRow.id.desc()).limit(limit)
    if search.strip():
        query = query.where(fn.instr(fn.fold(ChatRow.title), fold(search)) > 0)
    return _load(query)


def _load(query: Any) -> list[Chat]:
    rows, scopes = list(query.dicts()), defaultdict(list)
    links = ChatScopeRow.select().where(ChatScopeRow.chat_id.in_(query.select(ChatRow.id))).order_by(ChatScopeRow.id)
    for link in links.namedtuples():
        scopes[link.chat_id].append(link.scope_id)
    return [Chat(tuple(scopes[row["id"]]), **{name: row[name] for name in _COLUMNS}) for row in rows]


def create(chat: Chat) -> Chat:
    with transaction():
        id = ChatRow.insert(**{name: getattr(chat, name) for name in _COLUMNS if name != "id"}).execute()
        update(id, world_ids=chat.world_ids)
    return replace(chat, id=id)


def update(id: int, **changes: Any) -> None:
    with transaction():
        if "world_ids" in changes:
            ChatScopeRow.delete().where(ChatScopeRow.chat_id == id).execute()
            for world_id in changes["world_ids"]:
                ChatScopeRow.insert(chat_id=id, scope_id=worlds.get(world_id).id).execute()
        if columns := {name: value for name, value in changes.items() if name in _COLUMNS}:
            ChatRow.update(**columns).where(ChatRow.id == id).execute()


def message_ids(id: int) -> Any:
    return MessageRow.select(MessageRow.id).where(MessageRow.chat_id == id)


def delete(id: int) -> None:
    """Its memories stay, with a note of where they came from. Its cards still in Review go with it."""
    with transaction():
        get(id)
        writer.orphan(EvidenceRow.message_id.in_(message_ids(id)), "deleted")
        ChatRow.delete().where(ChatRow.id == id).execute()
    scrub()


def source_name(chat: Chat) -> str:
    """A title is made of the user's words, which must not outlive the chat in a memory's source."""
    return f"Chat {chat.id} in {worlds.names(chat.world_ids)}"
