"""Output for people."""

from collections.abc import AsyncGenerator, Iterator, Sequence
from typing import TYPE_CHECKING

from core.chat.notes import Note, NoteType
from core.memory.model import Card, State
from core.text import one_line
from tui import phrases
from tui.cli.session import Session, say

if TYPE_CHECKING:
    from core.chat.model import Chat
    from core.models.provider import Progress


def card_lines(cards: Sequence[Card], empty: str = "") -> Iterator[str]:
    for card in cards:
        state = [] if card.state is State.MEMORY else [card.state.value]
        yield f"{card.id:>5}  {one_line(card.text, 400)}  ({' · '.join([phrases.where(card), *phrases.marks(card), *state])})"
    if empty and not cards:
        yield empty


def note_lines(session: Session, chat: "Chat", notes: Sequence[Note]) -> Iterator[str]:
    from core.capture.questions import turns_on_about_you

    for note in notes:
        phrase = phrases.describe(note, turns_on_about_you=turns_on_about_you(session.home.settings, chat, note))
        yield " ".join(filter(None, [phrase.lead, phrase.text, phrase.detail and f"({phrase.detail})"]))
        if note.type in (NoteType.RECALLED, NoteType.CHOOSE):
            yield from card_lines(note.linked)
        if next_step := _next_step(chat, note):
            yield f"  {next_step}"


def _next_step(chat: "Chat", note: Note) -> str:
    if note.memory:
        undoable = note.type in (NoteType.REMEMBERED, NoteType.LEARNED)
        return f"heedful memory undo {note.memory.id}" if undoable else f"heedful memory show {note.memory.id}"
    return {
        NoteType.QUESTION: f"heedful decide {note.id} remember|not-now{'|keep-both' if note.linked else ''}",
        NoteType.SECRET: f"heedful chat mask {note.message_id}" if note.id else "",
        NoteType.ROUTE: f"heedful chat move {chat.id} --world {note.text!r}",
        NoteType.PASTED: f"heedful chat file {note.message_id}",
        NoteType.CHOOSE: "heedful memory set-aside ID",
        NoteType.DRAFT: "heedful memory add --world W TEXT",
        NoteType.PASSAGES: "heedful search TEXT",
    }.get(note.type, "")


async def show_progress(steps: AsyncGenerator["Progress", None]) -> None:
    """On standard error: one line a step, which a terminal sees fill up."""
    import sys

    last, is_live = "", sys.stderr.isatty()
    async for progress in steps:
        if progress.step != last:
            say(("\n" if last else "") + progress.step, aside=True, end="")
            last = progress.step
        if progress.total and is_live:
            print(f"\r{one_line(last, 70)} {progress.done / progress.total:4.0%}", file=sys.stderr, end="", flush=True)
    if last:
        say("", aside=True)
