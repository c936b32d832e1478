"""The files of a folder that its owner would call its content."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from pathspec import GitIgnoreSpec

from core.base.errors import HeedfulError
from core.base.text import storable

_HOLDS_KEYS = re.compile(
    r"(?:\.env(?:\..*)?|id_(?:rsa|dsa|ecdsa|ed25519)|\.?(?:netrc|pgpass|npmrc|pypirc)|credentials(?:\.json)?"
    r"|secrets?\.(?:json|ya?ml|toml)|.*\.(?:pem|key|p12|pfx|kdbx|env))",
    re.IGNORECASE,
)
Ignores = tuple[tuple[Path, GitIgnoreSpec], ...]


@dataclass(frozen=True)
class Found:
    path: Path
    name: str  # within the folder; empty for a file by itself
    stamp: str  # changes when the file does
    problem: str = ""  # why it must not be read


def holds_keys(path: Path) -> bool:
    return bool(_HOLDS_KEYS.fullmatch(path.name))


def files_at(root: Path, most: int) -> list[Found]:
    """Without hidden files, or what a `.gitignore` in the folder or above it leaves out."""
    if root.is_file():
        return [_found(root, "", root.resolve().parent)]
    if not root.is_dir():
        raise HeedfulError(f"There is no file or folder {root}. Check the path.")
    root, found = root.resolve(), []
    for each in _walk(root, root, _ignores_above(root)):
        found.append(each)
        if len(found) > most:
            raise HeedfulError(f"{root} has over {most:,} files. Name a folder inside it, or add a .gitignore.")
    return found


def is_left_out(path: Path) -> bool:
    """Whether a `.gitignore` of its repository, or of its own folder, names this file."""
    path = path.absolute()
    return _is_ignored(path, False, _ignores_above(path) or _ignores_in(path.parent))


def _ignores_above(path: Path) -> Ignores:
    repository = next((n for n, folder in enumerate([path, *path.parents]) if (folder / ".git").exists()), 0)
    return tuple(each for folder in reversed(path.parents[:repository]) for each in _ignores_in(folder))


def _ignores_in(folder: Path) -> Ignores:
    try:
        lines = (folder / ".gitignore").read_text(encoding="utf-8-sig", errors="replace").splitlines()
        return ((folder, GitIgnoreSpec.from_lines(lines)),)
    except (OSError, ValueError):
        return ()


def _is_ignored(path: Path, is_folder: bool, ignores: Ignores) -> bool:
    """The nearest file that speaks of it decides."""
    verdicts = (
        spec.check_file(path.relative_to(top).as_posix() + "/" * is_folder).include for top, spec in reversed(ignores)
    )
    return next((verdict for verdict in verdicts if verdict is not None), False)


def _walk(folder: Path, root: Path, ignores: Ignores) -> Iterator[Found]:
    ignores += _ignores_in(folder)
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError as error:
        yield Found(folder, storable(folder.relative_to(root).as_posix()), "", f"it cannot be opened: {error.strerror}")
        return
    for entry in entries:
        path, is_folder = Path(entry.path), entry.is_dir(follow_symlinks=False)
        if (
            entry.name.startswith(".")
            or entry.name in ("node_modules", "__pycache__")
            or _is_ignored(path, is_folder, ignores)
        ):
            continue
        if is_folder:
            yield from _walk(path, root, ignores)
        else:
            yield _found(path, storable(path.relative_to(root).as_posix()), root)


def _found(path: Path, name: str, root: Path) -> Found:
    if path.is_symlink() and not path.resolve().is_relative_to(root):
        return Found(path, name, "", "it is a link out of the folder")
    if not path.is_file():
        return Found(path, name, "", "it is not an ordinary file")
    status = path.stat()
    has_keys = holds_keys(path) or (path.is_symlink() and holds_keys(path.resolve()))
    return Found(path, name, f"{status.st_mtime_ns}:{status.st_size}", "it holds keys" if has_keys else "")
