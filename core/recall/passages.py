"""Search of stored chats."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from peewee import SQL, Table, fn

from core.memory.reader import Reader, can_see
from core.recall import keywords
from core.secrets import mask
from core.store.tables import ChatRow, ChatScopeRow, EvidenceRow, MessageRow, UsageRow
from core.text import one_line

_WORDS: Any = Table("message_words", ("rowid", "rank"), alias="message_words")
_LENGTH = 320


@dataclass(frozen=True)
class Passage:
    chat_id: int
    message_id: int
    title: str
    role: str
    text: str
    at: datetime


def search_chats(text: str, limit: int = 20) -> list[Passage]:
    """For the screen: every stored chat. Messages with all the words come first."""
    return _find(keywords.all_of(text), text, limit) or _find(keywords.any_of(text), text, limit)


def earlier_passages(reader: Reader, text: str, other_than: int | None, limit: int = 3) -> list[Passage]:
    """Those that may be offered to a chat, from other chats in its Worlds."""
    conditions = [may_travel(reader), MessageRow.chat_id != (other_than or 0)]
    return _find(keywords.any_of(text), text, limit, *conditions)


def passages_of(reader: Reader, message_ids: list[int], text: str) -> list[Passage]:
    return _find(keywords.any_of(text), text, len(message_ids), may_travel(reader), MessageRow.id.in_(message_ids))


def may_travel(reader: Reader) -> Any:
    """Whether a message's words may reach another chat: not if they carry a memory that the reader may not see."""
    in_chat = ChatScopeRow.select(SQL("1")).where(ChatScopeRow.chat_id == MessageRow.chat_id)
    private = ChatRow.select(ChatRow.id).where((ChatRow.scenario == 1) | (ChatRow.add_memory == 0))
    condition = (MessageRow.withheld == 0) & (MessageRow.copied == 0) & MessageRow.chat_id.not_in(private)
    condition &= fn.EXISTS(in_chat) & ~fn.EXISTS(in_chat.where(ChatScopeRow.scope_id.not_in(reader.scopes)))
    # An answer tends to repeat the message before it, and the memories that it was given.
    before = MessageRow.alias()
    asked = before.select(fn.MAX(before.id)).where(
        before.chat_id == MessageRow.chat_id, before.id <= MessageRow.id, before.role == "user"
    )
    for link, message in ((EvidenceRow, asked), (UsageRow, MessageRow.id)):
        condition &= ~fn.EXISTS(
            link.select(SQL("1")).where(link.message_id == message, ~can_see(reader, link.memory_id))
        )
    source = MessageRow.alias()
    return condition & ~fn.EXISTS(source.select(SQL("1")).where(source.id == asked, source.withheld == 1))


def _find(match: str, text: str, limit: int, *conditions: Any) -> list[Passage]:
    row = MessageRow
    query = (
        row.select(row.chat_id, row.id, ChatRow.title, row.role, row.text, row.created_at)
        .join(_WORDS, on=_WORDS.rowid == row.id)
        .join_from(row, ChatRow, on=ChatRow.id == row.chat_id)
        .where(SQL("message_words MATCH ?", [match]), *conditions)
        .order_by(_WORDS.rank)
        .limit(limit)
    )
    terms = keywords.terms(text)
    return [
        Passage(chat, id, title, role, _excerpt(body, terms), at) for chat, id, title, role, body, at in query.tuples()
    ]


def _excerpt(text: str, terms: list[str]) -> str:
    text = mask(text)
    lowered = text.lower()
    places = [place for term in terms if (place := lowered.find(term.replace(" ", "")[:6])) >= 0]
    start = 0 if len(text) <= _LENGTH else max(0, min(places, default=0) - _LENGTH // 4)
    return ("…" if start else "") + one_line(text[start:], _LENGTH)
