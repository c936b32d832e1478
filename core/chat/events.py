"""What happens during a turn, in order."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from core.chat.model import Message
from core.chat.notes import Note
from core.errors import ModelError
from core.memory.model import Card

if TYPE_CHECKING:
    from core.context.builder import Context


@dataclass(frozen=True)
class Heard:
    message: Message
    notes: tuple[Note, ...]
    former: tuple[int, ...] = ()  # earlier answers to it, which stay until there is a new one


@dataclass(frozen=True)
class Asked:
    context: "Context"
    offers: tuple[Note, ...] = ()


@dataclass(frozen=True)
class Streamed:
    text: str
    thinking: str = ""


@dataclass(frozen=True)
class Answered:
    message: Message


@dataclass(frozen=True)
class Failed:
    error: ModelError
    partial: Message | None = None
    memories: tuple[Card, ...] = ()  # what a model would have been given, to show in its place


Event = Heard | Asked | Streamed | Answered | Failed
