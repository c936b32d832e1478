"""Whether an agent is given memory, and whether its sessions are read."""

from core.base.errors import HeedfulError
from core.base.settings import Settings

TABLE = "agents"


def of(settings: Settings, agent: str) -> dict[str, bool]:
    """A hook that the user registered by hand has both on."""
    entry = settings.table(TABLE).get(agent, {})
    if not isinstance(entry, dict) or not all(
        key in ("recall", "retain") and isinstance(value, bool) for key, value in entry.items()
    ):
        raise HeedfulError(f"In {settings.path}: [{TABLE}.{agent}] takes recall and retain, each true or false.")
    return {"recall": True, "retain": True} | entry


def is_connected(settings: Settings, agent: str) -> bool:
    return agent in settings.table(TABLE)
