"""What every message on screen can do, and the user's own."""

from textual.binding import Binding
from textual.content import Content
from textual.widget import Widget

from core.store.chats.model import Message
from tui import safe
from tui.tasks import current_app

_SHOWN_CHARACTERS = 3000
SHARED_BINDINGS = [
    Binding("c", "message('copy')", "Copy", id="message.copy"),
    Binding("f", "message('fork_at')", "Fork", tooltip="Fork the chat from here", id="message.fork"),
    Binding("m", "message('remember_message')", "Remember", tooltip="Make a memory of it", id="message.remember"),
    Binding("d", "message('delete_message')", "Delete", show=False, tooltip="Delete this message", id="message.delete"),
]


class MessageView(Widget, can_focus=True):
    FOCUS_ON_CLICK = False  # or the letters typed after a stray click would be its commands

    message: Message

    def action_message(self, name: str) -> None:
        if self.message.id:
            getattr(current_app().chat_screen.chat_actions, name)(self.message)


class UserMessage(MessageView):
    HELP = "A message of yours. Editing it undoes what was remembered from it."
    BINDINGS = [
        Binding("e", "message('edit')", "Edit", tooltip="Edit and resend", id="message.edit"),
        *SHARED_BINDINGS,
        Binding("x", "message('mark')", "Correction", tooltip="Mark as a correction", id="message.correction"),
    ]

    def __init__(self, message: Message) -> None:
        super().__init__()
        self.message = message

    def render(self) -> Content:
        text = self.message.text
        rest = (
            safe.muted(f"… {len(text) - _SHOWN_CHARACTERS:,} more characters")
            if len(text) > _SHOWN_CHARACTERS
            else None
        )
        names = [file.name for file in self.message.attachments]
        files = safe.line(
            f"Attached: {', '.join(names[:4])}{f' and {len(names) - 4} more' if names[4:] else ''}", safe.MUTED
        )
        return safe.joined("\n", safe.plain(text[:_SHOWN_CHARACTERS]), rest, files if names else None)
