"""Where bare letters are commands, a word typed there by mistake would run one for each of its letters."""

import asyncio
from typing import Any, Protocol, runtime_checkable

from textual import events
from textual.app import App
from textual.widget import Widget

from tui.widgets.action_line import ActionLine

_NEXT_LETTER_SECONDS = 0.3
_MOVES = ("j", "k")  # harmless, and often pressed in a run, so they need not wait


@runtime_checkable
class TakesWords(Protocol):
    def place_for_words(self) -> Widget: ...


@runtime_checkable
class GivesWayToWords(Protocol):
    """A dialog with nowhere to type. It closes, and the words go on to the screen below."""

    def give_way(self) -> None: ...


class WordCatcher:
    """A character that is no command is text. A command's letter waits a moment: with another behind it, both are."""

    def __init__(self, app: App[Any]) -> None:
        self._app = app
        self._first: events.Key | None = None

    async def holds(self, event: events.Event) -> bool:
        if not isinstance(event, events.Key) or event.is_forwarded:
            return False
        screen, first = self._app.screen, self._first
        is_taken = screen.focused and screen.focused.check_consume_key(event.key, event.character)
        taker = self._app.screen_stack[-2] if isinstance(screen, GivesWayToWords) else screen
        if is_taken or not (event.is_printable and isinstance(taker, TakesWords)):
            await self._run(first)
            return False
        is_a_run = first and (first.key == event.key or (first.key in _MOVES and event.key in _MOVES))
        if (first and not is_a_run) or (taker is screen and not self._is_command(event.key)):
            self._first = None
            if isinstance(screen, GivesWayToWords):
                screen.give_way()
            taker.set_focus(taker.place_for_words())
            if first:
                await self._pass_on(first)
            return False
        await self._run(first)
        # A script's keys have no pace to tell a word by.
        if self._app.is_headless or not (event.character or "").isalpha():
            return False
        self._first = event
        asyncio.get_running_loop().call_later(_NEXT_LETTER_SECONDS, self._app.call_later, self._run, event)
        return event.key not in _MOVES

    def _is_command(self, key: str) -> bool:
        screen = self._app.screen
        actions = screen.focused.actions if isinstance(screen.focused, ActionLine) else ()
        return key in screen.active_bindings or any(action.letter == key for action in actions)

    async def _run(self, letter: events.Key | None) -> None:
        if letter and letter is self._first:
            self._first = None
            if letter.key not in _MOVES:
                await self._pass_on(letter)

    async def _pass_on(self, letter: events.Key) -> None:
        await App.on_event(self._app, events.Key(letter.key, letter.character))
