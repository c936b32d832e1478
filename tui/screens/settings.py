"""Settings."""

from collections.abc import Iterable

from textual.binding import Binding
from textual.content import Content
from textual.widget import Widget
from textual.widgets import OptionList

from core.base.settings import SETTINGS
from core.store import encryption
from tui import safe
from tui.screens import tools, upkeep
from tui.screens.dialogs import Dialog, Prompt, row, tick
from tui.tasks import current_app, current_home, task
from tui.widgets.list_box import ListBox

SECTIONS = {
    "Memory and learning": [
        "remember",
        "learn",
        "cloud-memory",
        "tool-suggestions",
        "tool-personal",
        "tool-chats",
        "personal",
    ],
    "Quiet-time work": ["quiet-after", "quiet-minutes", "quiet-model"],
    "Chat": ["context-window", "theme"],
    "Connections": ["tools", "agents"],
    "Your data": ["encryption", "backup", "restore", "doctor"],
}
_SCREENS = {
    "tools": ("Tools…", tools.manage_tools),
    "agents": ("Coding agents…", tools.manage_agents),
    "encryption": ("Encrypt the store", upkeep.switch_encryption),
    "backup": ("Back up…", upkeep.back_up),
    "restore": ("Restore…", upkeep.restore),
    "doctor": ("Check every part…", upkeep.show_doctor),
}

_HINTS = {"quiet-model": "Leave it empty for the chat's model, if that is on this machine. Write none to use no model."}


class SettingsScreen(Dialog[None]):
    HELP = "Turning something off deletes nothing."
    BINDINGS = [Binding("space", "change", "Change", id="settings.change")]

    def __init__(self) -> None:
        super().__init__("Settings", hint="enter change · off deletes nothing · esc close")
        self._list: ListBox[str] = ListBox()

    def body(self) -> Iterable[Widget]:
        yield self._list

    def on_mount(self) -> None:
        self._show()

    def on_screen_resume(self) -> None:
        self._show()

    def _show(self) -> None:
        rows: list[tuple[Content, str | None]] = []
        for title, keys in SECTIONS.items():
            rows += [(safe.plain(title, "bold"), None), *((_row(key), key) for key in keys), (Content(" "), None)]
        self._list.show(rows[:-1])

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.action_change()

    @task
    async def action_change(self) -> None:
        home, key = current_home(), self._list.current or ""
        if key in _SCREENS:
            await _SCREENS[key][1]()
            self._show()
            return
        value, save = home.settings.get(key), home.calling(home.settings.set, key)
        if key == "theme":
            current_app().search_themes()
        elif SETTINGS[key].choices:
            await home.call(home.settings.flip, key)
        else:
            await Prompt(SETTINGS[key].label, _HINTS.get(key, ""), value=value, accept=save).ask()
        self._show()


def _row(key: str) -> Content:
    if key == "encryption":
        return row(_SCREENS[key][0], "on" if (is_on := encryption.is_on(current_home().folder)) else "off", tick(is_on))
    if key in _SCREENS:
        return row(_SCREENS[key][0], mark="·")
    value = current_app().theme if key == "theme" else current_home().settings.get(key)
    return row(
        SETTINGS[key].label, value or "the chat's, if local", tick(value == "on") if SETTINGS[key].choices else "·"
    )
