"""What of a transcript must stay on this machine when its chat turns to a cloud model."""

from collections.abc import Sequence
from dataclasses import replace

from core.base.secrets import mask
from core.store import library
from core.store.chats import disclosure
from core.store.chats.conversation import Conversation
from core.store.chats.model import Message


def local_only_among(conversation: Conversation, messages: Sequence[Message]) -> set[int]:
    """Those that gave or were given Local only text, and every later answer of a model that had those before it."""
    marked = disclosure.local_only_ids(conversation.chat.id) if conversation.chat.id else set()
    cited = library.passages({each["id"] for message in messages for each in message.sources})
    private = {passage.id for passage in cited if passage.local_only}
    marked |= {m.id for m in messages if m.local_only or any(each["id"] in private for each in m.sources)}
    first = min(marked, default=None)
    later = {
        m.id
        for m in messages
        if first is not None and m.id > first and m.role == "assistant" and not m.stats.get("remote")
    }
    return marked | later


def with_files_masked(message: Message) -> Message:
    """The user has read what they typed. They may not have read all of a file."""
    files = (file if file.is_image else replace(file, content=mask(file.content)) for file in message.attachments)
    return replace(message, attachments=tuple(files))
