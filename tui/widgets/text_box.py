"""Where text is typed. Keys act in the order that they came, and a paste brings no control characters."""

from textual import events
from textual.widget import Widget
from textual.widgets import TextArea

from core.base.text import printable

LONGEST_PASTE = 8_000  # an editor is slow with more


def pasted(event: events.Paste) -> str:
    """Takes the event over."""
    event.prevent_default()
    event.stop()
    return printable(event.text.replace("\r\n", "\n").replace("\r", "\n"))


async def act_in_order(widget: Widget, event: events.Key) -> None:
    """Textual runs a binding once its key has bubbled up to the app, by when later letters may have gone in."""
    bound = None if event.is_printable else widget.screen.active_bindings.get(event.key)
    if bound:
        event.prevent_default()
        event.stop()
        await widget.app.run_action(bound.binding.action, bound.node)


class TextBox(TextArea):
    async def _on_key(self, event: events.Key) -> None:
        await act_in_order(self, event)

    async def _on_paste(self, event: events.Paste) -> None:
        self.take_paste(pasted(event), event)

    def take_paste(self, text: str, event: events.Paste) -> None:
        if len(text) > 4 * LONGEST_PASTE:
            self.notify(f"That is {len(text):,} characters, which is too long to edit here.", severity="warning")
        else:
            self.move_cursor(self.replace(text, *self.selection).end_location)

    def action_new_line(self) -> None:
        self.insert("\n")
