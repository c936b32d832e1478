"""What a chat was about: in a line, as a running summary, and where it left off. Each holds only what may be disclosed."""

from dataclasses import replace

from core.base import clock
from core.base.secrets import mask
from core.base.text import one_line
from core.store import keywords, worlds
from core.store.chats import chats, disclosure, tokens
from core.store.chats.conversation import Conversation
from core.store.chats.model import Chat, Message
from core.store.memories.reader import Reader

LENGTH = 160
_LOOKED_BACK = 50
_EARLIER = "Earlier in this chat, the user said:"


def sayable(conversation: Conversation, reader: Reader, before: int | None = None) -> list[Message]:
    """The user's messages that may be used outside their chat, with secrets masked."""
    ids = disclosure.sayable_ids(conversation.chat.id or 0, reader)
    return [replace(m, text=mask(m.text)) for m in conversation.messages(before=before, role="user") if m.id in ids]


def summary_of(chat: Chat, reader: Reader | None = None) -> str:
    """A model's, unless the chat holds something that has since been set aside. Otherwise the user's own words."""
    conversation = Conversation(chat)
    said = sayable(conversation, reader or Reader((*chat.world_ids, worlds.ABOUT_YOU)))
    if chat.summary and len(said) == sum(entry.role == "user" for entry in conversation.outline()):
        return chat.summary
    longest = sorted(sorted(said, key=lambda message: -min(len(message.text), 80))[:2], key=lambda message: message.id)
    return " · ".join(one_line(message.text, LENGTH // len(longest)) for message in longest)


def running(conversation: Conversation, reader: Reader, before: int, room: int) -> str:
    """Of the messages that have left the window: the user's opening, then the latest that say enough, in their own words."""
    hiding = disclosure.hiding_ids(conversation.chat.id or 0, reader)
    gone = conversation.messages(before=before, role="user")
    said = [message for message in gone if message.id not in hiding and len(keywords.terms(message.text[:400])) >= 2]
    lines, room = {}, room - tokens.estimate(_EARLIER)
    for message in said[:1] + said[:0:-1]:
        line = f"- {one_line(mask(message.text[:2000]), LENGTH)}"
        if (room := room - tokens.estimate(line) - 1) < 0:
            break
        lines[message.id] = line
    return "\n".join([_EARLIER, *(lines[id] for id in sorted(lines))]) if lines else ""


def of_last_chat(chat: Chat, reader: Reader) -> str:
    """The World's latest other chat that has something to tell: what it was about, and how it ended."""
    for other in chats.recent(_LOOKED_BACK):
        if (
            other.id != chat.id
            and set(other.world_ids) & set(chat.world_ids)
            and (said := sayable(Conversation(other), reader))
        ):
            about, last = summary_of(other, reader), one_line(said[-1].text, LENGTH)
            return f"{about if last[:40] in about else f'{about} · {last}'} ({clock.spell(other.updated_at)})"
    return ""
