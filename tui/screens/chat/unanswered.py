"""The line that stands where an answer did not come."""

from collections.abc import Callable

from textual.content import Content

from core.base.errors import NoModelError
from core.chat.events import Failed
from tui import phrases, safe
from tui.widgets.action_line import Action, ActionLine

_LISTED = 6


class Unanswered(ActionLine):
    def __init__(
        self,
        retry: Callable[[], object],
        failed: Failed | None = None,
        *,
        was_stopped: bool = False,
        is_setting_up: bool = False,
    ) -> None:
        self._retry = retry
        self._lacks_model = bool(failed and isinstance(failed.error, NoModelError))
        self._in_brief = "Stopped before it answered." if was_stopped else "Not answered."
        super().__init__(
            safe.plain("!", "$warning") if failed else safe.muted("·"),
            self._explained(failed, is_setting_up) if failed else safe.muted(self._in_brief),
            [Action("Retry", "r", retry, quiet=self._lacks_model)],
        )

    def _explained(self, failed: Failed, is_setting_up: bool) -> Content:
        said = phrases.in_the_app(failed.error, "use Set up below")
        cause = (
            safe.plain("No model is answering. ", "$warning")
            + safe.muted("It is still on its way." if is_setting_up else said)
            if self._lacks_model
            else safe.plain(said, "$error")
        )
        known = [safe.muted("• ") + safe.line(card.text) for card in failed.memories[:_LISTED]]
        return safe.joined("\n", cause, safe.plain("From memory:") if known else None, *known)

    async def offer_again(self) -> None:
        """Once there is a model, advice on getting one would mislead."""
        if self._lacks_model:
            self._lacks_model = False
            words = safe.muted("Not answered yet. The model is ready now.")
            await self.become(safe.muted("·"), words, [Action("Retry", "r", self._retry)])

    async def recede(self) -> None:
        """Retry is for the latest turn only."""
        if self.actions:
            self._lacks_model = False
            await self.become(safe.muted("·"), safe.muted(self._in_brief), [])
