"""Local only passes from a memory to the messages that hold its words, and from those to what is made of them."""

from collections.abc import Iterable

from core.store.memories.model import Evidence, Role
from core.store.tables import db

_LINKED = " OR ".join(
    f"EXISTS (SELECT 1 FROM {link} JOIN memory ON memory.id = memory_id WHERE message_id = held.id AND memory.local_only)"
    for link in ("usage", "evidence")
)
# A local model's answer may repeat anything that came before it in its chat.
_CARRIES = f"""SELECT 1 FROM message own JOIN message held ON held.chat_id = own.chat_id AND held.id <= own.id
    WHERE own.id = ? AND (held.id = own.id OR own.role = 'assistant' AND json_extract(own.stats, '$.remote') IS NOT 1)
    AND (held.local_only OR {_LINKED}) LIMIT 1"""
_IS_MARKED = "SELECT 1 FROM message WHERE id = ? AND local_only"


def is_inherited(support: Iterable[Evidence]) -> bool:
    """Whether a new memory is made of such words. Another fact that shares their message is not."""
    return any(
        db.execute_sql(_CARRIES if each.role is Role.CONTEXT else _IS_MARKED, [each.message_id]).fetchone()
        for each in support
        if each.message_id
    )


def mark_before_unlinking(message_id: int) -> None:
    """A message that is edited or deleted loses the links which show what it, and the answers after it, hold."""
    if db.execute_sql(_CARRIES, [message_id]).fetchone():
        marking = """UPDATE message SET local_only = 1 WHERE chat_id = (SELECT chat_id FROM message WHERE id = ?1)
            AND (id = ?1 OR id > ?1 AND role = 'assistant' AND json_extract(stats, '$.remote') IS NOT 1)"""
        db.execute_sql(marking, [message_id])
