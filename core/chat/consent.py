"""The user is told once, before memory first goes to a cloud model. A front door only shows the notice."""

from dataclasses import dataclass
from enum import Enum, auto

from core.base.settings import Settings
from core.llm.provider import ModelFacts
from core.store.database import get_state, set_state


class Reply(Enum):
    SEND = auto()
    SEND_WITHOUT_MEMORY = auto()
    CANCEL = auto()
    NOBODY_TO_ASK = auto()  # a script is told each time, since it could not have said no


@dataclass
class Consent:
    """An event of the turn, which goes on once `reply` has been set."""

    notice: str
    reply: Reply = Reply.CANCEL


def needed(settings: Settings, model: ModelFacts) -> Consent | None:
    if model.remote and settings.is_on("cloud-memory") and not get_state("cloud-noticed"):
        return Consent(
            f"{model.name} is not on this machine. Relevant memories go with each message, except those marked Local only."
        )
    return None


def may_send(settings: Settings, consent: Consent) -> bool:
    """Acts on the reply."""
    if consent.reply in (Reply.SEND, Reply.SEND_WITHOUT_MEMORY):
        set_state("cloud-noticed", True)
    if consent.reply is Reply.SEND_WITHOUT_MEMORY:
        settings.set("cloud-memory", "off")
    return consent.reply is not Reply.CANCEL
