"""Where Heedful keeps things."""

import os
from pathlib import Path

import platformdirs

SETTINGS_FILE = "settings.toml"
SYNC_LOCK = ".sync.lock"


def home_folder() -> Path:
    """The user's data and settings."""
    return Path(os.environ.get("HEEDFUL_HOME") or platformdirs.user_data_dir("heedful")).expanduser().absolute()


def cache_folder() -> Path:
    """Downloads, which every home shares."""
    return Path(os.environ.get("HEEDFUL_CACHE") or platformdirs.user_cache_dir("heedful")).expanduser().absolute()


def model_folder(name: str) -> Path:
    return cache_folder() / name
