"""What was typed and not sent, and what was sent before."""

from peewee import fn

from core.chat.conversation import Conversation
from core.secrets import mask
from core.store.database import get_state, set_state
from core.store.tables import MessageRow

_PROMPTS = 200
_LONGEST = 8000


def load(conversation: Conversation) -> str:
    chat = conversation.chat
    return "" if chat.temporary else get_state("draft", "") if chat.id is None else chat.draft


def save(conversation: Conversation, text: str) -> None:
    if conversation.chat.temporary or (text := mask(text)) == load(conversation):
        return
    if conversation.chat.id is None:
        set_state("draft", text)
    else:
        conversation.change(draft=text)


def earlier_prompts() -> list[str]:
    query = MessageRow.select(MessageRow.text).where(MessageRow.role == "user", fn.length(MessageRow.text) <= _LONGEST)
    return list(dict.fromkeys(text for (text,) in query.order_by(MessageRow.id.desc()).limit(_PROMPTS).tuples()))
