"""The desktop's own clipboard, for terminals that ignore OSC 52."""

import contextlib
import os
import shutil
import subprocess

_PROGRAMS = (["pbcopy"], ["wl-copy"], ["xclip", "-selection", "clipboard"], ["xsel", "--clipboard", "--input"])


def copy_locally(text: str) -> None:
    in_tmux = [["tmux", "load-buffer", "-w", "-"]] if os.environ.get("TMUX") else []
    for program in [*in_tmux, *([] if os.environ.get("SSH_CONNECTION") else _PROGRAMS)]:
        if shutil.which(program[0]):
            with contextlib.suppress(OSError, subprocess.SubprocessError):
                subprocess.run(
                    program, input=text.encode(), timeout=3, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
                )
