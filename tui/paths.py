"""Paths as they are typed or dropped on the terminal."""

import os
import shlex
from pathlib import Path
from urllib.parse import unquote


def completions(typed: str, most: int) -> list[str]:
    """An exact match first, then folders, which end in a slash. Hidden files appear once their dot is typed."""
    folder, slash, start = typed.rpartition("/")
    try:
        entries = list(os.scandir(Path(folder + slash or ".").expanduser()))
        wanted = [
            each for each in entries if each.name.lower().startswith(start.lower()) and (start or each.name[0] != ".")
        ]
        wanted.sort(key=lambda each: (each.name != start, not each.is_dir(), each.name.lower()))
        return [folder + slash + each.name + "/" * each.is_dir() for each in wanted[:most]]
    except (OSError, ValueError, RuntimeError):
        return []


def dropped(text: str) -> list[Path]:
    """The files, if a paste is nothing but their whole paths: quoted, escaped or as file: addresses."""
    try:
        for words in ([text.strip()], shlex.split(text[:4000])):
            paths = [Path(unquote(word[7:]) if word.startswith("file://") else word) for word in words]
            if paths and all(path.is_absolute() and path.is_file() for path in paths):
                return paths
    except (OSError, ValueError):
        pass
    return []
