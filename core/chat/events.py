"""What happens during a turn, in order."""

from dataclasses import dataclass
from enum import Enum, auto

from core.base.errors import ModelError
from core.chat.consent import Consent
from core.context.builder import Context
from core.store.chats.model import Called, Message
from core.store.chats.notes import Note
from core.store.memories.model import Card


@dataclass(frozen=True)
class Heard:
    message: Message
    notes: tuple[Note, ...]
    former: tuple[int, ...] = ()  # earlier answers to it, which stay until there is a new one


@dataclass(frozen=True)
class Asked:
    context: Context
    offers: tuple[Note, ...] = ()


@dataclass(frozen=True)
class Streamed:
    text: str
    thinking: str = ""
    was_thinking: bool = False  # all the text so far turns out to have been reasoning


class Approval(Enum):
    ONCE = auto()
    ALWAYS = auto()
    NO = auto()


@dataclass
class WantsTool:
    """The turn goes on once `reply` has been set."""

    tool: str
    arguments: str
    holds_local_only: bool
    reply: Approval = Approval.NO


@dataclass(frozen=True)
class Calls:
    """The answer's calls so far. The last may still be running."""

    calls: tuple[Called, ...]


@dataclass(frozen=True)
class Noticed:
    notice: str


@dataclass(frozen=True)
class Answered:
    message: Message


@dataclass(frozen=True)
class Failed:
    error: ModelError
    partial: Message | None = None
    memories: tuple[Card, ...] = ()  # what a model would have been given, to show in its place


Event = Heard | Consent | Asked | Streamed | WantsTool | Calls | Noticed | Answered | Failed
