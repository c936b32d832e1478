"""The notice that is given once, before memory first goes to a cloud model."""

from core.models.provider import ModelFacts
from core.settings import Settings
from core.store.database import get_state, set_state


def needs_notice(settings: Settings, model: ModelFacts) -> bool:
    return model.remote and settings.is_on("cloud-memory") and not get_state("cloud-noticed")


def notice(model: ModelFacts) -> str:
    return (
        f"{model.name} is not on this machine. Relevant memories go with each message, except those marked Local only."
    )


def mark_noticed() -> None:
    set_state("cloud-noticed", True)
