"""The settings file, which the app, the command line and a text editor may all change."""

import re
import tomllib
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from core.base.errors import HeedfulError
from core.base.files import decode, exclusive, write_atomically

SWITCH = ("on", "off")
TABLES = ("keys", "providers", "tools", "approvals", "agents")


@dataclass(frozen=True)
class Setting:
    default: str
    label: str
    choices: tuple[str, ...] = ()
    bounds: tuple[int, int] | None = None


SETTINGS = {
    "remember": Setting("on", "Remember what I say", SWITCH),
    "learn": Setting("on", "Learn from how I work", SWITCH),
    "cloud-memory": Setting("on", "Send memory to cloud models", SWITCH),
    "tool-suggestions": Setting("off", "Let AI tools file suggestions", SWITCH),
    "tool-personal": Setting("off", "Let AI tools read About you", SWITCH),
    "tool-chats": Setting("off", "Let AI tools search chats", SWITCH),
    "personal": Setting("off", "About you", (*SWITCH, "paused")),
    "model": Setting("", "Model"),
    "context-window": Setting("4096", "Context window, in tokens", bounds=(512, 2_000_000)),
    "quiet-after": Setting("120", "Seconds of quiet before jobs start", bounds=(1, 86_400)),
    "quiet-minutes": Setting("20", "Minutes of model time a day for jobs", bounds=(0, 1440)),
    "quiet-model": Setting("", "Model for jobs"),
    "theme": Setting("heedful-dark", "Theme"),
}


def parse_choice(key: str, value: str, choices: tuple[str, ...] = SWITCH) -> str:
    spelled = value.strip().lower()
    spelled = {"true": "on", "yes": "on", "false": "off", "no": "off"}.get(spelled, spelled)
    if spelled not in choices:
        raise HeedfulError(f"{key} cannot be {value!r}. Use {' or '.join(choices)}.")
    return spelled


def _checked(key: str, value: object) -> str:
    setting, text = _find(key), str(value).strip()
    if setting.choices:
        return parse_choice(key, text, setting.choices)
    if setting.bounds and not (text.isdecimal() and setting.bounds[0] <= int(text[:12]) <= setting.bounds[1]):
        raise HeedfulError(
            f"{key} cannot be {text!r}. Use a whole number from {setting.bounds[0]} to {setting.bounds[1]}."
        )
    return text


def _find(key: str) -> Setting:
    if key not in SETTINGS:
        near = get_close_matches(key, SETTINGS) or SETTINGS
        raise HeedfulError(f"There is no setting {key!r}. Try: {', '.join(near)}.")
    return SETTINGS[key]


class Settings:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._stamp: tuple[int, int, int] | None = None
        self._values: dict[str, Any] = {}

    def get(self, key: str) -> str:
        value = self._current().get(key, _find(key).default)
        try:
            return _checked(key, value)
        except HeedfulError as error:
            raise HeedfulError(f"{self._place_of(key)}: {error}") from None

    def problem(self) -> str:
        """Why the file cannot be used, if it cannot."""
        try:
            for key in self._current().keys() & SETTINGS:
                self.get(key)
            for name in TABLES:
                self.table(name)
        except HeedfulError as error:
            return str(error)
        except OSError as error:
            return f"{self.path} cannot be read: {error.strerror}. Check its permissions."
        return ""

    def is_set(self, key: str) -> bool:
        return key in self._current()

    def is_on(self, key: str) -> bool:
        return self.get(key) == "on"

    def number(self, key: str) -> int:
        return int(self.get(key))

    def table(self, name: str) -> dict[str, Any]:
        table = self._current().get(name, {})
        if not isinstance(table, dict):
            raise HeedfulError(f"In {self.path}: {name} must be a table, which starts with the line [{name}].")
        return table

    def set(self, key: str, value: str) -> str:
        value = _checked(key, value)
        self._write(None, key, int(value) if SETTINGS[key].bounds else value)
        return value

    def flip(self, key: str) -> str:
        """About you is paused rather than turned off, so that a question never turns it on again."""
        off = "paused" if "paused" in _find(key).choices else "off"
        return self.set(key, off if self.is_on(key) else "on")

    def set_entry(self, table: str, key: str, value: object) -> None:
        """Sets one entry of a table. None removes it."""
        self.table(table)
        self._write(table, key, value)

    def _write(self, table: str | None, key: str, value: object) -> None:
        import tomlkit  # keeps the user's comments; slower to load than the reader

        self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with exclusive(self.path.with_name(".settings.lock")):
            self._current()  # a broken file is reported, never overwritten
            document = tomlkit.parse(self._text())
            target = document.setdefault(table, tomlkit.table()) if table else document
            if value is None:
                target.pop(key, None)
            else:
                target[key] = value
            write_atomically(self.path, tomlkit.dumps(document))

    def _text(self) -> str:
        data = self.path.read_bytes() if self.path.exists() else b""
        is_plain = (
            data.isascii() and b"\0" not in data and b"\r" not in data
        )  # the first paint does without the detector
        return data.decode() if is_plain else decode(data)

    def _current(self) -> dict[str, Any]:
        try:
            status = self.path.stat()
        except (FileNotFoundError, NotADirectoryError):
            return {}
        stamp = status.st_ino, status.st_mtime_ns, status.st_size
        if stamp != self._stamp:
            try:
                values = tomllib.loads(self._text())
            except tomllib.TOMLDecodeError as error:
                raise HeedfulError(
                    f"{self.path} is not valid TOML: {error}. Mend that line, or move the file away to use the defaults."
                ) from None
            self._refuse_misplaced(values)
            self._values, self._stamp = values, stamp
        return self._values

    def _refuse_misplaced(self, values: dict[str, Any], table: str = "") -> None:
        """A switch that is misspelt, or stands below a table's heading, would leave on what the user turned off."""
        for key, value in values.items():
            spelled = key.lower().replace("_", "-")
            if isinstance(value, dict):
                self._refuse_misplaced(value, table or key)
            elif table and spelled in SETTINGS:
                raise HeedfulError(
                    f"{self._place_of(key)}: {spelled} does nothing below [{table}]. Move it above the first table."
                )
            elif not table and key not in SETTINGS and (near := get_close_matches(spelled, SETTINGS, 1, 0.7)):
                raise HeedfulError(f"{self._place_of(key)}: there is no setting {key!r}. Write {near[0]}.")

    def refuse_unknown_keys(self) -> None:
        for key in self._current().keys() - SETTINGS.keys() - set(TABLES):
            raise HeedfulError(f"{self._place_of(key)}: there is no setting {key!r}, so it does nothing. Remove it.")

    def _place_of(self, key: str) -> str:
        lines = enumerate(self._text().split("\n"), 1)
        found = [n for n, line in lines if re.match(rf"[\s\[\"']*{re.escape(key)}[\"']?\s*[=\].]", line)]
        return f"In {self.path}" + (f", line {found[-1]}" if found else "")
