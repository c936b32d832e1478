"""Where bare letters are commands, a word typed there by mistake would run one for each of its letters."""

import asyncio
from collections.abc import Collection, Sequence
from typing import Any, Protocol, runtime_checkable

from textual import events
from textual.app import App
from textual.screen import Screen
from textual.widget import Widget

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
    def take_name(self, typed: str) -> bool:
        """False once it can be no name."""


@runtime_checkable
class HasLetters(Protocol):
    letters: Collection[str]  # commands that are no bindings


class WordCatcher:
    """A character that is no command is text. A command's letter waits a moment: with another behind it, both are."""

    def __init__(self, app: App[Any]) -> None:
        self._app = app
        self._first: events.Key | None = None
        self._stray: list[events.Key] = []  # typed over a dialog, and no command there: text, if more follows
        self._stray_in: Screen[Any] | None = None

    async def holds(self, event: events.Event) -> bool:
        if not isinstance(event, events.Key) or event.is_forwarded:
            return False
        screen, first = self._app.screen, self._first
        stray, self._stray, self._stray_in = self._stray if screen is self._stray_in else [], [], screen
        if stray and event.key == "backspace":
            return self._is_a_name(stray[:-1])
        is_taken = screen.focused and screen.focused.check_consume_key(event.key, event.character)
        if is_taken or not event.is_printable or not (taker := self._taker()):
            await self._run(first)
            return False
        is_command = self._is_command(event.key)
        is_a_run = first and (first.key == event.key or (first.key in _MOVES and event.key in _MOVES))
        has_begun = any(key.key != "space" for key in stray)
        held = [*stray, *filter(None, [first])]
        is_text = has_begun or (first and not is_a_run) or (not is_command and (stray or taker is screen))
        if (is_text or not is_command) and self._is_a_name([*held, event]):
            return True
        if is_text:
            await self._hand_over(taker, held)
            return False
        await self._run(first)
        if taker is not screen and (not is_command or event.key == "space"):
            self._stray = [event]
            return False
        # A script's keys have no pace to tell a word by.
        if self._app.is_headless or not (event.character or "").isalpha():
            return False
        self._first, self._stray = event, [] if first else stray
        asyncio.get_running_loop().call_later(_NEXT_LETTER_SECONDS, self._app.call_later, self._run, event)
        return event.key not in _MOVES

    def _is_a_name(self, keys: list[events.Key]) -> bool:
        screen = self._app.screen
        if isinstance(screen, ListsNames) and screen.take_name("".join(key.character or "" for key in keys)):
            self._first, self._stray = None, keys
            return True
        return False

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
        return key in screen.active_bindings or any(
            isinstance(each, HasLetters) and key in each.letters for each in (screen, screen.focused)
        )

    async def _run(self, letter: events.Key | None) -> None:
        if letter and letter is self._first:
            self._first = None
            if letter.key not in _MOVES:
                await self._pass_on(letter)

    async def _pass_on(self, letter: events.Key) -> None:
        await App.on_event(self._app, events.Key(letter.key, letter.character))


def _gives_way(screen: object) -> bool:
    return isinstance(screen, GivesWay) and screen.closes_for_words
