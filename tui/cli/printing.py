"""Output for people."""

import sys
from collections.abc import AsyncGenerator, Iterator, Sequence
from typing import TYPE_CHECKING, Self

from core.base.text import one_line
from core.store.chats.notes import Note, NoteType
from core.store.memories.model import Card, State
from tui import phrases
from tui.cli.session import Session, say

if TYPE_CHECKING:
    from core.base.progress import Progress
    from core.store.chats.model import Chat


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
        if note.type in (NoteType.RECALLED, NoteType.CHOOSE, NoteType.AGENDA):
            yield from card_lines(note.linked)
        if next_step := _next_step(chat, note):
            yield f"  {next_step}"


def _next_step(chat: "Chat", note: Note) -> str:
    if note.memory:
        undoable = note.type in (NoteType.REMEMBERED, NoteType.LEARNED)
        return f"heedful memory undo {note.memory.id}" if undoable else f"heedful memory show {note.memory.id}"
    return {
        NoteType.QUESTION: f"heedful decide {note.id} remember|not-now{'|keep-both' if note.linked and 'ends' not in note.data else ''}",
        NoteType.SECRET: f"heedful chat mask {note.message_id}" if note.id else "",
        NoteType.ROUTE: f"heedful chat move {chat.id} --world {note.text!r}",
        NoteType.PASTED: f"heedful chat file {note.message_id}",
        NoteType.PAUSED: f"heedful chat resume {note.message_id}",
        NoteType.CHOOSE: "heedful memory set-aside ID",
        NoteType.DRAFT: "heedful memory add --world W TEXT",
        NoteType.PASSAGES: "heedful search TEXT",
    }.get(note.type, "")


class ProgressLine:
    """On standard error: one line a step, which a terminal sees fill up."""

    def __init__(self) -> None:
        self._step, self._why, self._share = "", "", ""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._step:
            say("", aside=True)

    def show(self, progress: "Progress") -> None:
        if progress.step != self._step:
            why = f"{progress.why}.\n" if progress.why not in ("", self._why) else ""
            say(("\n" if self._step else "") + why + progress.step, aside=True, end="")
            self._step, self._why = progress.step, progress.why
        if (
            progress.total
            and sys.stderr.isatty()
            and self._share != (share := f"{progress.done / progress.total:4.0%}")
        ):
            print(f"\r{one_line(self._step, 70)} {share}", file=sys.stderr, end="", flush=True)
            self._share = share


async def show_progress(steps: AsyncGenerator["Progress", None]) -> None:
    with ProgressLine() as line:
        async for progress in steps:
            line.show(progress)
