"""The keys that work now, on the last line. Textual's Footer makes a widget of each, again at every change of focus."""

from textual import events
from textual.binding import Binding
from textual.content import Content
from textual.style import Style
from textual.widget import Widget

from tui import safe


class KeyBar(Widget):
    ALLOW_SELECT = False

    def __init__(self, *, with_palette: bool = False) -> None:
        super().__init__()
        self._with_palette = with_palette

    def on_mount(self) -> None:
        self.screen.bindings_updated_signal.subscribe(self, lambda _: self.refresh())

    def render(self) -> Content:
        """Keys that do not fit are left out whole. Help stays, since it lists them all."""
        active = [each.binding for each in self.screen.active_bindings.values()]
        kept = ["app.help", *(["app.commands"] if self._with_palette else [])]
        last = Content("  ").join(self._entry(binding) for id in kept for binding in active if binding.id == id)
        # An action with several keys shows its first.
        first = {binding.action: binding for binding in reversed(active) if binding.show and binding.id not in kept}
        shown = [self._entry(binding) for binding in active if first.get(binding.action) is binding]
        while shown and (room := self.size.width - last.cell_length - sum(e.cell_length + 2 for e in shown)) < 0:
            shown.pop()
        return Content().join(entry.pad_right(2) for entry in shown) + last.pad_left(room if shown else 0)

    def _entry(self, binding: Binding) -> Content:
        key = safe.plain(self.app.get_key_display(binding), "bold $primary")
        return safe.joined(" ", key, safe.muted(binding.description)).stylize(Style.from_meta({"key": binding.key}))

    def on_click(self, event: events.Click) -> None:
        if key := event.style.meta.get("key"):
            self.app.simulate_key(key)
