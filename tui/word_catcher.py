"""Where bare letters are commands, a word typed there by mistake would run one for each of its letters."""

import asyncio
from collections.abc import Sequence
from typing import Any, Protocol, runtime_checkable

from textual import events
from textual.app import App
from textual.screen import Screen
from textual.widget import Widget

from tui.widgets.action_line import ActionLine

_NEXT_LETTER_SECONDS = 0.3
_FIELDS = "Input, TextArea"
_MOVES = ("j", "k")  # harmless, and often pressed in a run, so they need not wait


@runtime_checkable
class TakesWords(Protocol):
    def place_for_words(self) -> Widget: ...


@runtime_checkable
class GivesWay(Protocol):
    closes_for_words: bool

    def give_way(self) -> None: ...


@runtime_checkable
class ListsNames(Protocol):
    def jump_to(self, typed: str) -> bool:
        """False if no name starts so."""


class WordCatcher:
    """A character that is no command is text. A command's letter waits a moment: with another behind it, both are."""

    def __init__(self, app: App[Any]) -> None:
        self._app = app
        self._first: events.Key | None = None
        self._name: list[events.Key] = []  # typed over a list, and so far the start of a name in it
        self._named_in: Screen[Any] | None = None

    async def holds(self, event: events.Event) -> bool:
        if not isinstance(event, events.Key) or event.is_forwarded:
            return False
        screen, first = self._app.screen, self._first
        name, self._name = self._name if screen is self._named_in else [], []
        is_taken = screen.focused and screen.focused.check_consume_key(event.key, event.character)
        if is_taken or not (event.is_printable or (name and event.key == "backspace")) or not (taker := self._taker()):
            await self._run(first)
            return False
        if isinstance(screen, ListsNames) and not first:
            keys = [*name, event] if event.is_printable else name[:-1]
            if not keys or screen.jump_to("".join(key.character or "" for key in keys)):
                self._name, self._named_in = keys, screen
                return True
        is_a_run = first and (first.key == event.key or (first.key in _MOVES and event.key in _MOVES))
        if name or (first and not is_a_run) or (taker is screen and not self._is_command(event.key)):
            await self._hand_over(taker, [first] if first else name)
            return False
        await self._run(first)
        # A script's keys have no pace to tell a word by.
        if self._app.is_headless or not (event.character or "").isalpha():
            return False
        self._first = event
        asyncio.get_running_loop().call_later(_NEXT_LETTER_SECONDS, self._app.call_later, self._run, event)
        return event.key not in _MOVES

    def _taker(self) -> Screen[Any] | None:
        """The topmost screen with somewhere to type. Dialogs above it close, unless they keep their keys."""
        kept = (each for each in reversed(self._app.screen_stack) if each.query(_FIELDS) or not _gives_way(each))
        screen: Screen[Any] | None = next(kept, None)
        return screen if screen and screen.query(_FIELDS) else None

    async def _hand_over(self, taker: Screen[Any], held: Sequence[events.Key]) -> None:
        self._first = None
        for above in reversed(self._app.screen_stack[self._app.screen_stack.index(taker) + 1 :]):
            if isinstance(above, GivesWay):
                above.give_way()
        taker.set_focus(taker.place_for_words() if isinstance(taker, TakesWords) else taker.query(_FIELDS).first())
        for key in held:
            await self._pass_on(key)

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


def _gives_way(screen: object) -> bool:
    return isinstance(screen, GivesWay) and screen.closes_for_words
