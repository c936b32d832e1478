"""An answer as it arrives, saved as it goes."""

import time
from collections.abc import Sequence
from dataclasses import replace

from core.chat.events import Streamed
from core.context.builder import Context
from core.store.chats.conversation import Conversation
from core.store.chats.model import Called, Cited, Message
from core.store.database import transaction
from core.store.library import Passage
from core.store.memories.model import Card

_SAVE_EVERY_SECONDS = 2


class Draft:
    def __init__(self, conversation: Conversation, context: Context, former: Sequence[int]) -> None:
        self._conversation, self._former = conversation, former
        stats = {"context": context.tokens, "window": context.model.window} | (
            {"remote": 1} if context.model.remote else {}
        )
        self.message = Message("assistant", "", model=context.model.name, status="partial", stats=stats)
        self.holds_local_only = False
        self._given: dict[int, None] = {}
        self._saved_at = self._started_at = 0.0
        self.give([pick.card for pick in context.memories], context.passages, local_only=context.holds_local_only)

    def give(self, memories: Sequence[Card], passages: Sequence[Passage], *, local_only: bool) -> None:
        """Where a stored link to a memory shows that it is Local only, the answer is free again when that memory is."""
        self._given |= dict.fromkeys(card.id for card in memories)
        self.holds_local_only |= local_only
        cited = [Cited(id=passage.id, source=passage.source, place=passage.place) for passage in passages]
        is_linked = any(card.local_only for card in memories) and not self._conversation.chat.temporary
        self.message = replace(
            self.message,
            sources=[*self.message.sources, *(each for each in cited if each not in self.message.sources)],
            local_only=self.message.local_only
            or any(each.local_only for each in passages)
            or (local_only and not is_linked),
        )

    def extend(self, piece: Streamed) -> Streamed:
        self._started_at = self._started_at or time.monotonic()
        text, thinking = self.message.text, self.message.thinking
        if piece.was_thinking:
            text, thinking = "", thinking + text
        self.message = replace(self.message, text=text + piece.text, thinking=thinking + piece.thinking)
        return piece

    def set_calls(self, calls: Sequence[Called]) -> None:
        self.message = replace(self.message, calls=list(calls))

    def finish(self, status: str, stats: dict[str, float] | None = None) -> None:
        seconds = {"seconds": round(time.monotonic() - self._started_at, 3)} if self._started_at else {}
        self.message = replace(self.message, status=status, stats=self.message.stats | seconds | (stats or {}))

    def is_due(self) -> bool:
        return bool(self._started_at) and time.monotonic() - max(self._saved_at, self._started_at) > _SAVE_EVERY_SECONDS

    def save(self) -> None:
        self._saved_at, message = time.monotonic(), self.message
        if not (message.text or message.thinking or message.calls):
            return
        with transaction():
            if message.id:
                self._conversation.save(message)
            else:
                self._conversation.remove(self._former)
                message = self._conversation.add(message)
            self._conversation.record_usage(message.id, list(self._given))
        self.message = replace(self.message, id=message.id)
