"""A message, its answer, and the lines beneath."""

from collections.abc import Sequence

from textual.app import ComposeResult
from textual.widget import Widget

from core.store.chats.model import Message
from tui.screens.chat.answer_view import AnswerView
from tui.screens.chat.messages import MessageView, UserMessage
from tui.screens.chat.note_actions import NoteActions
from tui.screens.chat.notes_view import NotesView


class TurnView(Widget):
    def __init__(self, messages: Sequence[Message], doer: NoteActions) -> None:
        super().__init__()
        self.first = messages[0]
        self.views: list[MessageView] = [UserMessage(m) if m.role == "user" else AnswerView(m) for m in messages]
        self.notes = NotesView(doer)

    def compose(self) -> ComposeResult:
        yield from (*self.views, self.notes)

    async def begin_answer(self) -> AnswerView:
        self.views.append(answer := AnswerView())
        await self.mount(answer, before=self.notes)
        return answer


def group(messages: Sequence[Message]) -> list[list[Message]]:
    turns: list[list[Message]] = []
    for message in messages:
        if message.role == "user" or not turns:
            turns.append([])
        turns[-1].append(message)
    return turns
