"""Search of stored chats."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import islice
from typing import Any

from peewee import SQL, Table, fn

from core.base.secrets import mask
from core.base.text import one_line
from core.store import keywords
from core.store.chats.disclosure import follows_hidden, may_disclose
from core.store.memories.reader import Reader
from core.store.shelves import Shelf
from core.store.tables import ChatRow, MessageRow, db, listed

_WORDS: Any = Table("message_words", ("rowid", "rank"), alias="message_words")
_LENGTH = 320
_LOOKED_AT, _OFFERED = 12, 3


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


MESSAGES = Shelf("message", lambda _: ("SELECT message_id AS id FROM message_vector", ()))


def without_vectors(encoder: str, limit: int) -> list[tuple[int, str]]:
    """The user's own messages, latest first. One that holds a secret gets none."""
    query = """SELECT id, substr(text, 1, 1000) FROM message WHERE role = 'user' AND NOT copied AND NOT has_secret
        AND NOT EXISTS (SELECT 1 FROM message_vector WHERE message_id = message.id AND encoder = ?) ORDER BY id DESC LIMIT ?"""
    return list(db.execute_sql(query, [encoder, limit]))


def with_vectors(ids: Sequence[int]) -> list[Passage]:
    """In the order given, without any that has been edited or deleted since its vector was made."""
    row = MessageRow
    query = row.select(row.chat_id, row.id, ChatRow.title, row.role, row.text, row.created_at).join(
        ChatRow, on=ChatRow.id == row.chat_id
    )
    current = SQL(f"t1.id IN (SELECT message_id FROM message_vector WHERE message_id IN {listed(ids)})")
    found = [
        Passage(chat, id, title, role, _excerpt(body, []), at)
        for chat, id, title, role, body, at in query.where(current).tuples()
    ]
    return sorted(found, key=lambda passage: ids.index(passage.message_id))


def earlier_passages(
    reader: Reader, text: str, other_than: int | None, is_lookup: Callable[[str], bool]
) -> list[Passage]:
    """Those that may be offered to a chat, from other chats in its Worlds, the user's own words first. An earlier try
    at such a question tells nothing, and a model's answer to one may be a guess."""
    found = disclosable(reader, text, _LOOKED_AT, MessageRow.chat_id != (other_than or 0))
    telling = (p for p in sorted(found, key=lambda p: p.role != "user") if not is_lookup(_asked(p)))
    return list(islice(telling, _OFFERED))


def _asked(passage: Passage) -> str:
    latest = "chat_id = ? AND id <= ? AND role = 'user' ORDER BY id DESC LIMIT 1"
    return next((row["text"] for row in MessageRow.where(latest, passage.chat_id, passage.message_id)), "")


def passages_of(reader: Reader, message_ids: list[int], text: str) -> list[Passage]:
    return disclosable(reader, text, len(message_ids), MessageRow.id.in_(message_ids))


def disclosable(reader: Reader, text: str, limit: int, *conditions: Any) -> list[Passage]:
    found = _find(keywords.any_of(text), text, limit, may_disclose(reader), *conditions)
    return [p for p in found if p.role == "user" or not follows_hidden(reader, p.chat_id, p.message_id)]


def _find(match: str, text: str, limit: int, *conditions: Any) -> list[Passage]:
    row = MessageRow
    query = (
        row.select(row.chat_id, row.id, ChatRow.title, row.role, row.text, row.created_at)
        .join(_WORDS, on=_WORDS.rowid == row.id)
        .join_from(row, ChatRow, on=ChatRow.id == row.chat_id)
        .where(SQL("message_words MATCH ?", [match]), *conditions)
        .order_by(*(fn.instr(fn.lower(row.text), name) == 0 for name in keywords.literals(text)), _WORDS.rank)
        .limit(limit)
    )
    terms = keywords.literals(text) or keywords.terms(text)
    return [
        Passage(chat, id, title, role, _excerpt(body, terms), at) for chat, id, title, role, body, at in query.tuples()
    ]


def _excerpt(text: str, terms: list[str]) -> str:
    text = mask(text)
    lowered = text.lower()
    places = [place for term in terms if (place := lowered.find(term.replace(" ", "")[:6])) >= 0]
    start = 0 if len(text) <= _LENGTH else max(0, min(places, default=0) - _LENGTH // 4)
    return ("…" if start else "") + one_line(text[start:], _LENGTH)
