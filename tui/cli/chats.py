"""`heedful chat …`"""

from collections.abc import Iterator
from pathlib import Path

import click

from core.base import clock
from core.base.errors import HeedfulError
from core.base.model_options import parse_options
from core.base.settings import parse_choice
from core.exchange import json_forms, transcript
from core.store import worlds
from core.store.chats import chats, notes
from core.store.chats.conversation import Conversation
from core.store.chats.notes import NoteType
from tui.cli import options
from tui.cli.printing import note_lines
from tui.cli.session import COUNT, ID, Result, Session, command
from tui.cli.turns import turn_result

chat = click.Group("chat", help="List, show, export and change stored chats.")
id_argument = click.argument("id", type=ID)
message_argument = click.argument("message", type=ID)
_SWITCHES = ("personal", "use-memory", "add-memory")


def _open(session: Session, id: int) -> Conversation:
    session.open()
    return Conversation(chats.get(id))


def _holding(session: Session, message_id: int) -> Conversation:
    session.open()
    return Conversation(chats.of_message(message_id))


def _brief(conversation: Conversation, said: str) -> Result:
    return Result({"chat": json_forms.chat(conversation.chat)}, [said])


@command(chat)
@click.option("--limit", type=COUNT, metavar="N", help="At most this many.")
def list_(session: Session, limit: int | None) -> Result:
    """List chats, latest first."""
    session.open()
    found = chats.recent(limit)
    lines = (f"{c.id:>5}  {c.title}  ({worlds.names(c.world_ids)} · {clock.spell(c.updated_at)})" for c in found)
    return Result({"chats": [json_forms.chat(each) for each in found]}, lines if found else ["There are none."])


@command(chat)
@id_argument
def show(session: Session, id: int) -> Result:
    """Show a chat, with its message ids and notes."""
    conversation = _open(session, id)
    messages = conversation.messages()

    def lines() -> Iterator[str]:
        noted = notes.of_messages(chats.message_ids(id))
        for message in messages:
            yield f"── {message.role}, message {message.id}\n{message.text}"
            yield from note_lines(
                session, conversation.chat, [n for n in noted[message.id] if n.memory or not n.closed]
            )
            yield ""

    return Result({"chat": json_forms.chat_in_full(conversation.chat, messages)}, lines())


@command(chat)
@id_argument
@click.option("--output", "-o", type=click.Path(path_type=Path), help="Write this file: JSON if it ends in .json.")
def export(session: Session, id: int, output: Path | None) -> Result:
    """Print a chat as Markdown, or with --json as JSON."""
    conversation = _open(session, id)
    said = (
        f"Wrote {transcript.save(conversation, output)}." if output else transcript.as_markdown(conversation).rstrip()
    )
    return Result({"chat": json_forms.chat_in_full(conversation.chat, conversation.messages())}, [said])


@command(chat)
@id_argument
@options.yes_option
def delete(session: Session, id: int, yes: bool) -> Result:
    """Delete a chat. Its memories stay; its cards still in Review go with it."""
    conversation = _open(session, id)
    session.confirm(f"Delete the chat “{conversation.chat.title}”?", yes)
    chats.delete(id)
    return _brief(conversation, "Deleted. Its memories stay.")


@command(chat)
@message_argument
@click.argument("text", nargs=-1, required=True)
def edit(session: Session, message: int, text: tuple[str, ...]) -> Result:
    """Edit one of your messages, with no model call. What came of the old text is undone."""
    from core.chat import turn

    conversation = _holding(session, message)
    return turn_result(session, conversation, turn.edit(session.home, conversation, message, session.text(*text)))


@command(chat)
@message_argument
@options.yes_option
def remove(session: Session, message: int, yes: bool) -> Result:
    """Delete one message. What was remembered from it, or leaned on it, is undone."""
    from core.chat import turn

    conversation = _holding(session, message)
    session.confirm(f"Delete message {message}?", yes)
    turn.delete(session.home, conversation, message)
    return _brief(conversation, "Deleted.")


@command(chat)
@message_argument
def resume(session: Session, message: int) -> Result:
    """End the game, or the talk off the record, that a message began."""
    conversation = _holding(session, message)
    notes.close_all([message], NoteType.PAUSED)
    return _brief(conversation, "Remembering again.")


@command(chat)
@id_argument
@click.argument("key", type=click.Choice(["title", "model", "system-prompt", "options", *_SWITCHES]))
@click.argument("value")
def set_(session: Session, id: int, key: str, value: str) -> Result:
    """Change a chat."""
    conversation = _open(session, id)
    parse = parse_options if key == "options" else chats.tidy_title if key == "title" else str
    conversation.change(
        **{key.replace("-", "_"): parse_choice(key, value) == "on" if key in _SWITCHES else parse(value)}
    )
    return _brief(conversation, f"Chat {id}: {key} is {value or 'empty'}.")


@command(chat)
@id_argument
@options.world_option
def move(session: Session, id: int, world_names: tuple[str, ...]) -> Result:
    """Move a chat to other Worlds, with its memories."""
    from core.chat import moving

    conversation = _open(session, id)
    if not world_names:
        raise HeedfulError("Say where to: --world W.")
    asked = moving.move(session.home, conversation, worlds.find_open(world_names))
    lines = [f"Moved to {worlds.names(conversation.chat.world_ids)}.", *note_lines(session, conversation.chat, asked)]
    return Result({"chat": json_forms.chat(conversation.chat), "notes": list(map(json_forms.note, asked))}, lines)


@command(chat)
@id_argument
def fork(session: Session, id: int) -> Result:
    """Copy a chat. The copied messages are not remembered again."""
    from core.chat import branching

    twin = branching.fork(_open(session, id))
    return _brief(twin, f"Forked as chat {twin.chat.id}.")


@command(chat)
@message_argument
def mask(session: Session, message: int) -> Result:
    """Mask the secrets in a message."""

    conversation = _holding(session, message)
    from core.chat import masking

    masking.mask_secret(conversation, message)
    return _brief(conversation, "Masked.")


@command(chat)
@message_argument
def file(session: Session, message: int) -> Result:
    """File the facts of a message's pasted notes in Review."""
    from core.chat import offers

    conversation = _holding(session, message)
    offer = next((note for note in notes.of_messages([message])[message] if note.type is NoteType.PASTED), None)
    if offer is None:
        raise HeedfulError(f"Message {message} has no pasted notes that seem to hold facts.")
    offers.file_pasted(session.home, conversation, offer)
    return _brief(conversation, notes.of_messages([message])[message][-1].text)
