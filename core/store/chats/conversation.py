"""An open chat and its messages. A temporary one offers the same, and never touches the store."""

import sys
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import fields, replace
from typing import Any, NamedTuple

from core.base.errors import NotFoundError
from core.base.secrets import mask, secrets_in
from core.store import keywords, worlds
from core.store.chats import chats, tokens
from core.store.chats.model import Attachment, Chat, Message
from core.store.chats.titles import title_for
from core.store.database import transaction
from core.store.tables import AdvisorRow, AttachmentRow, MessageRow, UsageRow, db, listed

_COLUMNS = [column.name for column in fields(Message) if column.name != "attachments"]


class Entry(NamedTuple):
    id: int
    role: str
    tokens: int


def searchable(role: str, text: str, copied: bool, has_secret: bool) -> str:
    """A secret stays in its own chat, and out of the index. An answer that repeats one is left out whole, since the
    words that gave it away are in another message."""
    return "" if copied or (has_secret and role != "user") else mask(text) if has_secret else text


class Conversation:
    def __init__(self, chat: Chat) -> None:
        self.chat = chat

    def copy(self) -> "Conversation":
        return Conversation(self.chat)

    def refresh(self) -> None:
        """Takes up what another process changed."""
        if self.chat.id is not None:
            self.chat = replace(chats.get(self.chat.id), picked=self.chat.picked)

    def drop_missing(self) -> None:
        """A chat that is not stored yet has no keys to tell it that its World or its advisor has gone."""
        if self.chat.id is None:
            advisor_id = self.chat.advisor_id if AdvisorRow.where("id = ?", self.chat.advisor_id) else None
            self.chat = replace(self.chat, world_ids=worlds.still_open(self.chat.world_ids), advisor_id=advisor_id)

    def change(self, **changes: Any) -> None:
        if self.chat.id is not None:
            chats.update(self.chat.id, **changes)
        self.chat = replace(self.chat, **changes)

    def add(self, message: Message) -> Message:
        return replace(message, id=self.add_all([message])[0])

    def add_all(self, messages: Sequence[Message]) -> list[int]:
        if not messages:
            return []
        at, ids = messages[-1].created_at, []
        with transaction():
            self.refresh()  # another process may have renamed or deleted it
            chat = self.chat
            title = chat.title or next((title_for(message.text) for message in messages if message.role == "user"), "")
            secrets = self._secrets()
            chat = replace(chat, title=title, updated_at=at)
            if chat.id is None:
                chat = chats.create(replace(chat, created_at=messages[0].created_at))
            else:
                chats.update(chat.id, title=title, updated_at=at)
            for message in messages:
                values = self._values(message, secrets)
                ids.append(MessageRow.add(chat_id=chat.id, **values))
                self._store_parts(replace(message, id=ids[-1]), values["has_secret"])
        self.chat = chat
        return ids

    def save(self, message: Message) -> None:
        with transaction():
            values = self._values(message, self._secrets())
            if MessageRow.update(**values).where(MessageRow.id == message.id).execute():
                AttachmentRow.delete().where(AttachmentRow.message_id == message.id).execute()
                self._store_parts(message, values["has_secret"])

    def record_usage(self, answer_id: int, memory_ids: Sequence[int]) -> None:
        statement = f"INSERT OR IGNORE INTO {UsageRow._meta.table_name} (message_id, memory_id) SELECT ?, id FROM memory WHERE id = ?"
        with transaction():
            for memory_id in memory_ids:
                db.execute_sql(statement, (answer_id, memory_id))

    def remove(self, ids: Sequence[int]) -> None:
        MessageRow.delete().where(MessageRow.chat_id == self.chat.id, MessageRow.id.in_(ids)).execute()

    def outline(self) -> list[Entry]:
        query = "SELECT id, role, tokens FROM message WHERE chat_id = ? ORDER BY id"
        return list(map(Entry._make, db.execute_sql(query, [self.chat.id or 0])))

    def messages(
        self, *, first: int = 0, before: int | None = None, limit: int | None = None, role: str = ""
    ) -> list[Message]:
        """In order. With a limit, the last ones."""
        rows = MessageRow.where(
            "chat_id = ? AND id >= ? AND id < ? AND ? IN ('', role) ORDER BY id DESC LIMIT ?",
            *(self.chat.id or 0, first, sys.maxsize if before is None else before, role, limit or -1),
        )
        files = defaultdict(list)
        for file in AttachmentRow.where(f"message_id IN {listed(row['id'] for row in rows)} ORDER BY id"):
            files[file["message_id"]].append(Attachment(file["name"], file["content"], file["is_image"]))
        return [
            Message(**{name: row[name] for name in _COLUMNS}, attachments=tuple(files[row["id"]]))
            for row in reversed(rows)
        ]

    def last(self, role: str = "", before: int | None = None) -> Message | None:
        return next(iter(self.messages(before=before, limit=1, role=role)), None)

    def message(self, id: int) -> Message:
        if found := self.messages(first=id, before=id + 1):
            return found[0]
        raise NotFoundError(f"Message {id} is no longer in this chat. Reopen the chat.")

    def _secrets(self) -> list[str]:
        """Those that the user has given in this chat."""
        if self.chat.id is None:
            return []
        giving = MessageRow.where("chat_id = ? AND has_secret = 1 AND role = 'user'", self.chat.id)
        return [secret for row in giving for secret in secrets_in(row["text"])]

    @staticmethod
    def _values(message: Message, secrets: list[str]) -> dict[str, Any]:
        """Adds the message's own secrets to `secrets`. Answers are too many and long to scan for new ones."""
        own = secrets_in(message.text) if message.role == "user" else []
        secrets += own
        has_secret = bool(own) if message.role == "user" else any(secret in message.text for secret in secrets)
        stored = {name: getattr(message, name) for name in _COLUMNS if name != "id"}
        return stored | {"tokens": tokens.of_message(message), "has_secret": has_secret}

    @staticmethod
    def _store_parts(message: Message, has_secret: bool) -> None:
        keywords.store("message_words", message.id, searchable(message.role, message.text, message.copied, has_secret))
        for file in message.attachments:
            AttachmentRow.add(message_id=message.id, name=file.name, is_image=file.is_image, content=file.content)


class TemporaryConversation(Conversation):
    def __init__(self, chat: Chat) -> None:
        super().__init__(chat)
        self._held: dict[int, Message] = {}
        self._last_id = 0

    def copy(self) -> Conversation:
        twin = TemporaryConversation(self.chat)
        twin._held, twin._last_id = dict(self._held), self._last_id
        return twin

    def add_all(self, messages: Sequence[Message]) -> list[int]:
        ids = list(range(self._last_id + 1, self._last_id + 1 + len(messages)))
        self._held |= {id: replace(message, id=id) for id, message in zip(ids, messages, strict=True)}
        self._last_id += len(messages)
        return ids

    def save(self, message: Message) -> None:
        self._held[message.id] = message

    def record_usage(self, answer_id: int, memory_ids: Sequence[int]) -> None:
        pass

    def remove(self, ids: Sequence[int]) -> None:
        self._held = {id: message for id, message in self._held.items() if id not in ids}

    def outline(self) -> list[Entry]:
        return [Entry(message.id, message.role, tokens.of_message(message)) for message in self.messages()]

    def messages(
        self, *, first: int = 0, before: int | None = None, limit: int | None = None, role: str = ""
    ) -> list[Message]:
        end = self._last_id + 1 if before is None else before
        found = [
            message for message in list(self._held.values()) if first <= message.id < end and role in ("", message.role)
        ]
        return found[-limit:] if limit else found


def converse(chat: Chat) -> Conversation:
    return TemporaryConversation(chat) if chat.temporary else Conversation(chat)
