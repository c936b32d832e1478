"""Where bare letters are commands, a word typed there by mistake would run one for each of its letters."""

import asyncio
from typing import Any, Protocol, runtime_checkable

from textual import events
from textual.app import App
from textual.widget import Widget

_NEXT_LETTER_SECONDS = 0.3
_MOVES = ("j", "k")  # harmless, and often pressed in a run, so they need not wait


@runtime_checkable
class TakesWords(Protocol):
    def place_for_words(self) -> Widget: ...


class WordCatcher:
    """A letter waits a moment. Alone it is a command; with another behind it, both are text."""

    def __init__(self, app: App[Any]) -> None:
        self._app = app
        self._first: events.Key | None = None

    async def holds(self, event: events.Event) -> bool:
        if not isinstance(event, events.Key) or event.is_forwarded:
            return False
        screen, first = self._app.screen, self._first
        is_astray = not (screen.focused and screen.focused.check_consume_key(event.key, event.character))
        if not (event.is_printable and is_astray and isinstance(screen, TakesWords)) or self._app.is_headless:
            await self._run(first)
            return False
        if first and not (first.key in _MOVES and event.key in _MOVES):
            self._first = None
            screen.set_focus(screen.place_for_words())
            await self._pass_on(first)
            return False
        if not (event.character or "").isalpha():
            return False
        self._first = event
        asyncio.get_running_loop().call_later(_NEXT_LETTER_SECONDS, self._app.call_later, self._run, event)
        return event.key not in _MOVES

    async def _run(self, letter: events.Key | None) -> None:
        if letter and letter is self._first:
            self._first = None
            if letter.key not in _MOVES:
                await self._pass_on(letter)

    async def _pass_on(self, letter: events.Key) -> None:
        await App.on_event(self._app, events.Key(letter.key, letter.character))
