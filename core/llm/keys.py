"""API keys. They live in the system keyring or the environment, and never in a file."""

import os
import re

from core.base import keyrings
from core.base.errors import HeedfulError


def variable(provider: str) -> str:
    return f"HEEDFUL_KEY_{re.sub(r'[^A-Z0-9]', '_', provider.upper())}"


def get(provider: str, url: str) -> str | None:
    """A key is filed under its server's address, so that it goes nowhere else if the address is changed."""
    key = os.environ.get(variable(provider), "").strip()
    return _checked(key) if key else keyrings.read(url)


def store(provider: str, url: str, key: str) -> None:
    if not keyrings.write(url, _checked(key.strip())):
        raise HeedfulError(
            f"No unlocked keyring was found, so the key was not saved. Put it in the {variable(provider)} environment variable."
        )


def _checked(key: str) -> str:
    if not re.fullmatch(r"[!-~]+", key):
        raise HeedfulError("An API key is one word of plain letters, digits and signs. Copy it again.")
    return key
