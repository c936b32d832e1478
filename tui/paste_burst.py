"""A terminal without bracketed paste sends a paste as keys. An editor would redraw for each, for minutes."""

import asyncio
import time
from typing import Any

from textual import events
from textual.app import App
from textual.widgets import TextArea

_BACKLOG = 200  # keys waiting; nobody types that far ahead
_LULL_SECONDS = 0.15
_INSTANT_SECONDS = 0.005
_STALL_SECONDS = 0.05  # keys are timed as they are read, and the reading thread can be kept waiting


class PasteBurst(events.Paste):
    """The rest of a paste whose start went in key by key."""


PasteBurst.handler_name = events.Paste.handler_name


class BurstCatcher:
    def __init__(self, app: App[Any]) -> None:
        self._app = app
        self._characters: list[str] = []
        self._heard_at = 0.0
        self._last_key_at, self._is_in_a_run = 0.0, False

    def holds(self, event: events.Event) -> bool:
        if not isinstance(event, events.Key) or event.is_forwarded:
            return False
        character = event.character if event.is_printable else {"enter": "\n", "tab": "\t"}.get(event.key)
        is_pasted_break = event.key == "enter" and self._is_mid_paste(event)
        self._last_key_at, self._is_in_a_run = event.time, event.time - self._last_key_at < _INSTANT_SECONDS
        if not character or not (self._characters or is_pasted_break or self._is_behind()):
            self._release()
            return False
        self._characters.append(character)
        self._heard_at = time.monotonic()
        if len(self._characters) == 1:
            self._release_in_a_lull()
        return True

    def _is_mid_paste(self, enter: events.Key) -> bool:
        """An Enter that came in the same instant as the key before it."""
        editor = self._app.focused
        is_instant = enter.time - self._last_key_at < (_STALL_SECONDS if self._is_in_a_run else _INSTANT_SECONDS)
        return is_instant and isinstance(editor, TextArea) and not self._app.is_headless

    def _is_behind(self) -> bool:
        app, editor = self._app, self._app.focused
        if editor is None or not editor.check_consume_key("a", "a"):
            return False
        return app.message_queue_size + editor.message_queue_size > _BACKLOG

    def _release_in_a_lull(self) -> None:
        if self._characters and (self._app.message_queue_size or time.monotonic() - self._heard_at < _LULL_SECONDS):
            asyncio.get_running_loop().call_later(_LULL_SECONDS, self._release_in_a_lull)
        else:
            self._release()

    def _release(self) -> None:
        text, self._characters = "".join(self._characters), []
        if text and (editor := self._app.focused):
            if text != "\n":
                editor.post_message(PasteBurst(text.removesuffix("\n")))
            if text.endswith("\n"):
                editor.post_message(events.Key("enter", "\r"))
