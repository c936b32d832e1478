"""Writing in the user's own editor."""

import os
import shlex
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from textual.app import App, SuspendNotSupported

from core.base.errors import HeedfulError
from core.base.files import decode


def edit_outside(app: App[Any], text: str) -> str:
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or "vi"
    with tempfile.TemporaryDirectory(prefix="heedful-") as folder:
        path = Path(folder) / "message.md"
        path.write_text(text, encoding="utf-8")
        try:
            with app.suspend():
                status = _run(editor, path)
        except SuspendNotSupported:
            status = 1
        if status:
            raise HeedfulError(f"The editor ({editor}) did not finish, so your text is unchanged. Check $EDITOR.")
        return decode(path.read_bytes()).rstrip("\n")


def _run(editor: str, path: Path) -> int:
    try:
        return subprocess.run([*shlex.split(editor), str(path)]).returncode
    except (OSError, ValueError):  # raised inside the suspension, it would leave the terminal unrestored
        return 1
