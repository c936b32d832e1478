"""Stored chats."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import fields, replace
from typing import Any

from core.base.errors import NotFoundError
from core.base.text import fold, one_line
from core.store import worlds
from core.store.chats.model import Chat
from core.store.database import scrub, transaction
from core.store.memories import writer
from core.store.tables import ChatRow, ChatScopeRow, MessageRow, listed

_COLUMNS = [column.name for column in fields(Chat) if hasattr(ChatRow, column.name)]
_TITLE_CHARACTERS = 200


def get(id: int) -> Chat:
    if found := _load("id = ?", id):
        return found[0]
    raise NotFoundError(f"There is no chat {id}. `heedful chat list` shows them.")


def of_message(message_id: int) -> Chat:
    row = MessageRow.select(MessageRow.chat_id).where(MessageRow.id == message_id).first()
    if row is None:
        raise NotFoundError(f"There is no message {message_id}. `heedful chat show ID` lists a chat's messages.")
    return get(row.chat_id)


def recent(limit: int | None = None, search: str = "", *, pinned_first: bool = False) -> list[Chat]:
    holds = "(?1 = '' OR instr(fold(title), ?1))"
    order = f"{'pinned DESC, ' if pinned_first else ''}updated_at DESC, id DESC"
    return _load(f"{holds} ORDER BY {order} LIMIT ?2", fold(search), -1 if limit is None else limit)


def last(world_ids: Iterable[int] = ()) -> Chat:
    """The user's own chat that was last written to, in one of these Worlds if any are named."""
    within = f"AND id IN (SELECT chat_id FROM chat_scope WHERE scope_id IN {listed(world_ids)})" if world_ids else ""
    if found := _load(
        f"agent = '' {within} ORDER BY (SELECT max(id) FROM message WHERE chat_id = chat.id) DESC LIMIT 1"
    ):
        return found[0]
    raise NotFoundError("There is no chat to continue yet. Leave out -c to start one.")


def _load(clause: str, *values: Any) -> list[Chat]:
    rows, scopes = ChatRow.where(clause, *values), defaultdict(list)
    for link in ChatScopeRow.where(f"chat_id IN {listed(row['id'] for row in rows)} ORDER BY id"):
        scopes[link["chat_id"]].append(link["scope_id"])
    return [Chat(tuple(scopes[row["id"]]), **{name: row[name] for name in _COLUMNS}) for row in rows]


def create(chat: Chat) -> Chat:
    with transaction():
        id = ChatRow.add(**{name: getattr(chat, name) for name in _COLUMNS if name != "id"})
        _link(id, chat.world_ids)
    return replace(chat, id=id)


def update(id: int, **changes: Any) -> None:
    with transaction():
        if "world_ids" in changes:
            ChatScopeRow.delete().where(ChatScopeRow.chat_id == id).execute()
            _link(id, changes["world_ids"])
        if columns := {name: value for name, value in changes.items() if name in _COLUMNS}:
            ChatRow.update(**columns).where(ChatRow.id == id).execute()


def _link(id: int, world_ids: Iterable[int]) -> None:
    for world_id in world_ids:
        ChatScopeRow.add(chat_id=id, scope_id=worlds.get(world_id).id)


def tidy_title(title: str) -> str:
    return one_line(title, _TITLE_CHARACTERS)


def message_ids(id: int) -> list[int]:
    return [row.id for row in MessageRow.select(MessageRow.id).where(MessageRow.chat_id == id)]


def delete(id: int) -> None:
    """Its memories stay, with a note of where they came from. Its cards still in Review go with it."""
    with transaction():
        get(id)
        writer.orphan(chat_id=id)
        ChatRow.delete().where(ChatRow.id == id).execute()
    scrub()


def source_name(chat: Chat) -> str:
    """A title is made of the user's words, which must not outlive the chat in a memory's source."""
    return f"Chat {chat.id} in {worlds.names(chat.world_ids)}"
