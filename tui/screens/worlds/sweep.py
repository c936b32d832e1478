"""Clears Review one card at a time, with single keys."""

import asyncio
from collections.abc import Iterable
from functools import partial

from textual.binding import Binding
from textual.widget import Widget
from textual.widgets import Static

from core.base.text import counted
from core.learning.kept import review_groups
from core.manage import actions
from core.store import worlds
from core.store.memories import cards
from core.store.memories.model import Card, State
from tui import phrases, safe
from tui.screens.dialogs import Dialog
from tui.screens.worlds import card_actions
from tui.tasks import current_app, current_home, task
from tui.widgets.chip import Chip

_KEYS = {
    "remember": ("Remember", "r"),
    "set_aside": ("Set aside", "s"),
    "edit": ("Edit", "e"),
    "skip": ("Later", "space"),
    "back": ("Back", "b"),
}


class Sweep(Dialog[None]):
    closes_for_words = False  # its keys are pressed in quick runs, and each can be taken back
    HELP = "Cards that say the same are decided together: the first is remembered, and the others are set aside."
    BINDINGS = [
        Binding(key, f"decide('{name}')", label, id=f"sweep.{name.replace('_', '-')}")
        for name, (label, key) in _KEYS.items()
    ]

    def __init__(self, scope: int) -> None:
        super().__init__(f"Review of {worlds.get(scope).name}", hint="esc close")
        self._scope, self._place = scope, 0
        self._groups: list[list[int]] | None = None
        self._card, self._in_order = Static(classes="words"), asyncio.Lock()
        self._card.styles.min_height = 8

    def body(self) -> Iterable[Widget]:
        return self._card, self.chips(
            *(Chip(label, key, partial(self.action_decide, name)) for name, (label, key) in _KEYS.items()), cancel=""
        )

    def on_mount(self) -> None:
        self.action_decide("")

    @task
    async def action_decide(self, choice: str) -> None:
        home, here = current_home(), [self._scope]
        async with self._in_order:  # keys come faster than cards are stored
            if self._groups is None:
                self._groups = await home.call(review_groups, home, self._scope)
            group = self._current()
            first, alike = next(iter(group), None), group[1:]
            if first and choice == "edit":
                await card_actions.perform("edit", [first.id], self._scope)
            elif first and choice in ("remember", "set_aside"):
                await home.call(getattr(actions, choice), home, first.id, here)
                await home.call(actions.set_aside_as_repeats, [card.id for card in alike], here)
            self._place = max(0, self._place + {"": 0, "edit": 0, "back": -1}.get(choice, 1))
            self._show()

    def _current(self) -> list[Card]:
        return cards.many(self._groups[self._place]) if self._groups and self._place < len(self._groups) else []

    def _show(self) -> None:
        total = len(self._groups or ())
        while self._place < total and not self._current():
            self._place += 1
        if self._place >= total:
            current_app().tell("That was the last card.")
            self.finish(None)
            return
        card, *alike = self._current()
        state, rival = card_actions.state_in(card, self._scope), cards.would_replace([card.id]).get(card.id)
        done, decided = (
            round(30 * self._place / total),
            {State.MEMORY: " · remembered", State.SET_ASIDE: " · set aside"}.get(state, ""),
        )
        progress = safe.plain("━" * done, "$primary") + safe.muted(
            "─" * (30 - done) + f" {self._place + 1:,} of {total:,}{decided}"
        )
        about = [
            safe.line(" · ".join([*phrases.marks(card), card.source]), safe.MUTED),
            safe.line(f"“{card.quote}”", safe.MUTED, 200) if card.quote.casefold() != card.text.casefold() else None,
            safe.line(f"It would replace “{rival.text}”", "$warning", 200) if rival else None,
            safe.line(f"With {counted(len(alike), 'other')} like it: “{alike[0].text}”", "$accent", 200)
            if alike
            else None,
        ]
        self._card.update(safe.joined("\n\n", progress, safe.line(card.text, "bold"), safe.joined("\n", *about)))
