"""Ends a process and all that it started, on any system."""

from contextlib import suppress

import psutil


def kill_tree(pid: int) -> None:
    with suppress(psutil.Error):
        top = psutil.Process(pid)
        for process in [*top.children(recursive=True), top]:
            with suppress(psutil.Error):
                process.kill()
