"""The Context view of the open chat."""

from collections.abc import Iterable

from textual.binding import Binding
from textual.widget import Widget

from core.store.chats.conversation import Conversation
from core.store.chats.model import Attachment
from tui.screens.dialogs import Dialog
from tui.screens.worlds.screen import WorldsScreen
from tui.widgets.context_view import ContextView


class ContextScreen(Dialog[None]):
    BINDINGS = [Binding("ctrl+o", "manage", "Manage memory", id="context.manage")]

    def __init__(self, conversation: Conversation, text: str, attachments: tuple[Attachment, ...]) -> None:
        super().__init__("Context", hint="tab scroll · esc close")
        self.add_class("wide")
        self.view = ContextView(conversation, text, attachments, self.action_manage)

    def body(self) -> Iterable[Widget]:
        yield self.view

    def memory_changed(self) -> None:
        self.view.show()

    def action_manage(self) -> None:

        self.app.push_screen(WorldsScreen(self.view.conversation.chat.world_ids[0], searching=True))
