"""The lines under one answer."""

from collections.abc import Sequence
from functools import partial

from textual.containers import VerticalGroup
from textual.content import Content
from textual.widget import Widget

from core.store.chats.notes import Note, NoteType
from core.store.memories.model import State
from tui import phrases, safe
from tui.screens.chat.note_actions import NoteActions
from tui.widgets.action_line import Action, ActionLine

UNFOLDED = 3
_ANY, _BESIDE_A_LABEL, _ENOUGH_TO_KNOW_IT = 1000, 6, 24  # columns
_GONE_WHEN_CLOSED = (NoteType.ROUTE, NoteType.PASTED, NoteType.PASSAGES, NoteType.CHOOSE, NoteType.DRAFT)


class NoteLine(ActionLine):
    def __init__(self, note: Note, doer: NoteActions) -> None:
        self.note = note
        actions = doer.actions_for(note)
        asking = (
            not note.closed
            and not note.memory
            and note.type in (NoteType.QUESTION, NoteType.SECRET, *_GONE_WHEN_CLOSED)
        )
        held = note.memory is not None and note.memory.state is not State.SET_ASIDE
        mark, colour = ("?", "$accent") if asking else ("✓", "$success") if held else ("·", safe.MUTED)
        mark = "!" if asking and note.type is NoteType.SECRET else mark
        self._words = _Words(note, doer, colour)
        super().__init__(safe.plain(mark, colour), Content(), actions, stacked=bool(self._words.listed))
        self.set_class(asking, "asking")
        self.set_class(self._words.is_one_line, "one-line")

    def words(self) -> Widget:
        return self._words

    def on_resize(self) -> None:
        """Where the buttons would leave too little of a question to answer it by, they go below."""
        buttons = [len(action.label) + _BESIDE_A_LABEL for action in self.actions if not action.quiet]
        if self.has_class("asking") and self._words.is_one_line:
            needed = self._words.brief(_ANY).cell_length if len(buttons) > 2 else self._words.least_width
            self.set_class(needed + sum(buttons) + 4 > self.size.width, "stacked")

    def watch_has_focus(self, _has_focus: bool) -> None:
        self._words.in_full = _has_focus
        self._words.refresh(layout=True)
        super().watch_has_focus(_has_focus)


class _Words(Widget):
    """One line, until its note has focus."""

    def __init__(self, note: Note, doer: NoteActions, colour: str) -> None:
        super().__init__()
        self._phrase = phrases.describe(note, turns_on_about_you=doer.turns_on_about_you(note))
        is_notice = note.type is NoteType.NOTICE
        self._colour = colour
        self._text = safe.plain(self._phrase.text, safe.MUTED if colour == safe.MUTED and not is_notice else "")
        self.listed = [
            safe.muted(f"{n}. ") + safe.line(each, limit=240) for n, each in enumerate(doer.listing(note), 1)
        ]
        self.is_one_line, self.in_full = not (self.listed or is_notice), False

    @property
    def least_width(self) -> int:
        return self.brief(_ANY).cell_length - max(0, self._text.cell_length - _ENOUGH_TO_KNOW_IT)

    def brief(self, width: int) -> Content:
        """It is the text that is cut short, so that where it went stays in view."""
        phrase = self._phrase
        lead = safe.plain(phrase.brief_lead or phrase.lead, self._colour)
        tail = safe.muted(phrase.detail if phrase.brief is None else phrase.brief)
        room = max(width - lead.cell_length - 1 - (tail.cell_length + 3 if tail else 0), width // 3)
        text = safe.changed(phrase.was, phrase.text, room) if phrase.was else safe.cut_keeping_date(self._text, room)
        return safe.joined(" · ", safe.joined(" ", lead, text), tail)

    def render(self) -> Content:
        if not self.in_full:
            return safe.joined("\n", self.brief(self.size.width if self.is_one_line else _ANY), *self.listed)
        head = safe.joined(" ", safe.plain(self._phrase.lead, self._colour), self._text)
        return safe.joined("\n", head, safe.muted(self._phrase.detail), *self.listed)


class NotesView(VerticalGroup):
    def __init__(self, doer: NoteActions) -> None:
        super().__init__()
        self._doer = doer
        self._notes: Sequence[Note] = ()
        self._unfolded = False
        self._more: ActionLine | None = None
        self.lines: list[NoteLine] = []

    async def show(self, notes: Sequence[Note]) -> None:
        async with self.lock:
            if notes == self._notes:
                return
            self._notes = notes
            focused = next((n for n, line in enumerate(self.lines) if line.has_focus), None)
            self.lines = [
                NoteLine(note, self._doer) for note in notes if not (note.closed and note.type in _GONE_WHEN_CLOSED)
            ]
            self._more = None
            if len(self.lines) > UNFOLDED and not self._unfolded:
                unfold = Action("Show", "s", partial(self._fold, unfolded=True))
                self._more = ActionLine(safe.muted("…"), safe.muted(f"{len(self.lines) - UNFOLDED} more"), [unfold])
            with self.app.batch_update():
                await self.remove_children()
                await self.mount_all([*self.lines, *filter(None, [self._more])])
            self._fold()
            if focused is not None and self.lines:
                self.lines[min(focused, len(self.lines) - 1)].focus()

    def targets(self) -> dict[str, NoteLine]:
        """The first open question or offer, and the last receipt."""
        found: dict[str, NoteLine] = {}
        for line in sorted(self.lines, key=lambda line: line.note.type is not NoteType.QUESTION):
            for shortcut in ("chat.remember", "chat.not-now", "chat.accept"):
                is_later_question = line.note.type is NoteType.QUESTION and found.get("chat.remember", line) is not line
                if line.action_for(shortcut) and not is_later_question:
                    found.setdefault(shortcut, line)
        receipts = sorted(
            (line for line in self.lines if line.action_for("chat.undo")), key=lambda line: bool(line.note.memory)
        )
        return found | ({"chat.undo": receipts[-1]} if receipts else {})

    def aim(self, on: bool) -> None:
        targets = self.targets() if on else {}
        for line in self.lines:
            line.aim({shortcut for shortcut, target in targets.items() if target is line})
            line.set_class(not on and not line.has_class("asking"), "settled")
        self._fold()

    def _fold(self, *, unfolded: bool = False) -> None:
        self._unfolded |= unfolded
        shown = sorted(self.lines, key=lambda line: not line.aimed)[: None if self._unfolded else UNFOLDED]
        for line in self.lines:
            line.display = line in shown
        if self._more and self._unfolded and self._more.display:
            self._more.display = False
            self.lines[UNFOLDED].focus()
