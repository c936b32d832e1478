"""What Heedful needs from any server of chat models."""

from collections.abc import AsyncGenerator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol


@dataclass(frozen=True)
class ModelFacts:
    name: str  # as the user knows it: `model`, or `model@provider`
    window: int = 4096
    remote: bool = False
    sees: bool = False
    thinks: bool = False
    chats: bool = True
    hosted: bool = False  # its server sets the window, and pays for it
    calls_tools: bool = False


@dataclass(frozen=True)
class Listed:
    name: str
    size: int = 0
    remote: bool = False
    detail: str = ""


@dataclass(frozen=True)
class ToolCall:
    id: str
    name: str
    arguments: str  # JSON, as the model wrote it
    extra: dict[str, Any] = field(default_factory=dict)  # what the server wants back with it


@dataclass(frozen=True)
class Chunk:
    text: str = ""
    thinking: str = ""
    finish: str = ""  # on the last: done, or cut by the length limit
    stats: dict[str, float] = field(default_factory=dict)
    calls: tuple[ToolCall, ...] = ()
    notice: str = ""
    was_thinking: bool = False  # all the text so far turns out to have been reasoning


class Provider(Protocol):
    async def models(self) -> list[Listed]: ...

    async def facts(self, model: str) -> ModelFacts:
        """With the model's own longest window."""
        ...

    def chat(
        self, model: ModelFacts, messages: Sequence[Mapping[str, Any]], options: Mapping[str, Any]
    ) -> AsyncGenerator[Chunk, None]:
        """`options` may hold `tools`. A message may hold `calls`, and one whose role is `tool` holds the `call` that it answers."""
        ...
