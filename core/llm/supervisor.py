"""Runs an Ollama for as long as some Heedful process uses it. Started as a script: `supervisor.py FOLDER PROGRAM URL`.

Each user holds a shared lock on one file, which the system lets go of even when a process is killed. This script waits
for that lock, and then stops the server.
"""

import contextlib
import fcntl
import json
import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import psutil

USERS = "users.lock"
LOCK = "keeper.lock"  # this name and HEEDFUL_KEEPER are shared with older versions that may be running
RECORD = "server.json"
LOG = "server.log"


def recorded(folder: Path) -> tuple[psutil.Process, str] | None:
    """The server that was started from this folder and its address, if it still runs."""
    try:
        record = json.loads((folder / RECORD).read_text())
        process = psutil.Process(record["pid"])
        # A process id can be reused, so the record must also match what the process is.
        is_ours = process.cmdline()[-2:] == [record["program"], "serve"] and process.environ().get(
            "HEEDFUL_KEEPER"
        ) == str(folder)
    except (OSError, ValueError, KeyError, psutil.Error):
        return None
    return (process, record["url"]) if is_ours else None


def stop(process: psutil.Process) -> None:
    """With its model runners, which share its process group."""
    with contextlib.suppress(psutil.Error, ProcessLookupError):
        process.terminate()
        process.wait(5)
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)


def _start(folder: Path, program: str, url: str) -> psutil.Process:
    environment = {**os.environ, "OLLAMA_HOST": url, "HEEDFUL_KEEPER": str(folder)}
    with (folder / LOG).open("wb") as log:
        server = subprocess.Popen(
            [program, "serve"], stdout=log, stderr=log, env=environment, cwd=folder, start_new_session=True
        )
    (folder / RECORD).write_text(json.dumps({"pid": server.pid, "program": program, "url": url}))
    return psutil.Process(server.pid)


def _leave_with(server: psutil.Process) -> None:
    server.wait()
    stop(server)
    os._exit(0)


def main(folder: Path, program: str, url: str) -> None:
    with (folder / LOCK).open("w") as own, (folder / USERS).open("w") as users:
        fcntl.flock(own, fcntl.LOCK_EX)
        running = recorded(folder)  # one whose supervisor died is adopted
        server = running[0] if running else _start(folder, program, url)
        threading.Thread(target=_leave_with, args=(server,), daemon=True).start()
        fcntl.flock(users, fcntl.LOCK_EX)
        stop(server)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], sys.argv[3])
