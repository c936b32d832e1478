"""What was typed and not sent, and what was sent before."""

from core.base.secrets import mask
from core.store.chats import notes
from core.store.chats.conversation import Conversation
from core.store.chats.model import Attachment, Unsent
from core.store.database import get_state, set_state, transaction
from core.store.tables import DraftPartRow, MessageRow, db

_PROMPTS = 200
_LONGEST = 8000


def load(conversation: Conversation) -> Unsent:
    chat = conversation.chat
    if chat.temporary:
        return Unsent()
    parts = DraftPartRow.where("chat_id IS ? ORDER BY id", chat.id)
    return Unsent(
        get_state("draft", "") if chat.id is None else chat.draft,
        tuple(part["content"] for part in parts if part["kind"] == "paste"),
        tuple(part["content"] for part in parts if part["kind"] == "long-paste"),
        tuple(Attachment(part["name"], part["content"], part["kind"] == "image") for part in parts if part["name"]),
    )


def save(conversation: Conversation, unsent: Unsent) -> None:
    """What was typed or pasted is kept with its secrets masked."""
    if conversation.chat.temporary:
        return
    pastes = tuple(mask(paste) for paste in unsent.pastes if paste in unsent.text)
    new = Unsent(mask(unsent.text), pastes, tuple(map(mask, unsent.long_pastes)), unsent.files)
    if new == (old := load(conversation)):
        return
    with transaction():
        conversation.refresh()
        if (id := conversation.chat.id) is None:
            set_state("draft", new.text)
        else:
            conversation.change(draft=new.text)
        if _parts(new) != _parts(old):
            db.execute_sql("DELETE FROM draft_part WHERE chat_id IS ?", [id])
            for kind, name, content in _parts(new):
                DraftPartRow.add(chat_id=id, kind=kind, name=name, content=content)


def _parts(unsent: Unsent) -> list[tuple[str, str, str]]:
    return [
        *(("paste", "", paste) for paste in unsent.pastes),
        *(("long-paste", "", paste) for paste in unsent.long_pastes),
        *(("image" if file.is_image else "file", file.name, file.content) for file in unsent.files),
    ]


def earlier_prompts() -> list[Unsent]:
    """Latest first. A secret stays in its own chat."""
    own = "role = 'user' AND NOT has_secret AND NOT copied AND length(text) <= ? ORDER BY id DESC LIMIT ?"
    rows = MessageRow.where(own, _LONGEST, _PROMPTS)
    noted = notes.of_messages(row["id"] for row in rows)
    prompts: dict[str, Unsent] = {}
    for row in rows:
        prompts.setdefault(row["text"], Unsent(row["text"], notes.pastes(row["text"], noted[row["id"]])))
    return list(prompts.values())
