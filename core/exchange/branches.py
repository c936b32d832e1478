"""Stores an imported chat. A later export may hold more of it, or another branch after a message was edited."""

from collections.abc import Sequence
from dataclasses import replace

from core.base.secrets import is_masked
from core.base.text import fingerprint
from core.exchange.formats import FoundChat
from core.store import imports, queue
from core.store.chats import chats, messages
from core.store.chats.conversation import Conversation
from core.store.chats.model import Chat, Message
from core.store.chats.titles import as_given
from core.store.database import transaction
from core.store.imports import Imported
from core.store.memories import writer

_EDITED = "Its message was edited"


def store(found: FoundChat, world_id: int) -> bool:
    """Whether the chat is new."""
    with transaction():
        if imports.find(whole := _key_of(found, found.messages)):
            return False
        # Each branch is recorded with the number of times that the chat had parted, so a former one is known as such.
        partings = imports.find(f"{found.key}:partings") or Imported(f"{found.key}:partings")
        earlier, fresh = imports.find(found.key), Chat((world_id,), title=as_given(found.title))
        conversation = Conversation(chats.get(earlier.chat_id) if earlier and earlier.chat_id else fresh)
        held = earlier.messages if earlier else 0
        # The stored messages alone cannot tell, since the user may have changed them here.
        start = imports.find(_key_of(found, found.messages[:held])) if len(found.messages) > held else None
        if conversation.chat.id and not (start and start.messages == partings.messages):
            stored = conversation.messages()
            parting = next(
                (n for n, pair in enumerate(zip(stored[:held], found.messages, strict=False)) if _differ(*pair)), None
            )
            if parting is not None:
                imports.record(partings := replace(partings, messages=partings.messages + 1))
            if parting is not None and len(stored) > held:  # it was carried on here, so both branches stay
                conversation, held = Conversation(fresh), 0
            elif parting is not None:
                for message in stored[parting:]:
                    writer.withdraw(message.id, _EDITED)
                conversation.remove([message.id for message in stored[parting:]])
                held = parting
        imports.record(Imported(whole, messages=partings.messages))
        added = conversation.add_all(found.messages[held:])
        imports.record(Imported(found.key, conversation.chat.id, held + len(added)))
        if added:
            messages.mark_unread(conversation.chat.id or 0, added[0])
            queue.add("backlog")
    return not earlier


def _key_of(found: FoundChat, branch: Sequence[Message]) -> str:
    return f"{found.key}:{fingerprint(' '.join(message.text for message in branch))}"


def _differ(stored: Message, found: Message) -> bool:
    """An earlier import may have kept ChatGPT's markers."""
    return stored.text != found.text and not is_masked(stored.text) and "\ue200" not in stored.text
