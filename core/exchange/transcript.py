"""A chat as a document."""

import json
from pathlib import Path
from textwrap import indent

from core.base import clock
from core.base.files import new_file, write_atomically
from core.exchange import json_forms
from core.store import worlds
from core.store.chats.conversation import Conversation


def as_markdown(conversation: Conversation) -> str:
    chat = conversation.chat
    parts = [f"# {chat.title or 'Chat'}", f"{worlds.names(chat.world_ids)} · {clock.spell(chat.created_at)}"]
    for message in conversation.messages():
        parts += [f"## {'You' if message.role == 'user' else message.model or 'Assistant'}", message.text]
        parts += [f"Attached: {file.name}" for file in message.attachments]
        parts += [
            f"Called {c['tool']} with {c['arguments']} ({c['status']}):\n\n{indent(c['result'], '    ')}"
            for c in message.calls
        ]
        parts += [f"Source: {each['source']}, {each['place']}" for each in message.sources]
    return "\n\n".join(parts) + "\n"


def as_json(conversation: Conversation) -> str:
    return (
        json.dumps(
            {"chat": json_forms.chat_in_full(conversation.chat, conversation.messages())}, ensure_ascii=False, indent=2
        )
        + "\n"
    )


def save(conversation: Conversation, path: Path) -> Path:
    """JSON if the name ends in .json, and otherwise Markdown."""
    path = new_file(path)
    write_atomically(path, (as_json if path.suffix.lower() == ".json" else as_markdown)(conversation))
    return path
