"""Runs an Ollama for as long as some Heedful process uses it. Started as a script: `supervisor.py FOLDER PROGRAM URL`.

Each user holds a lock on a file of its own, which the system lets go of even when a process is killed. When none is
held, this script stops the server.
"""

import contextlib
import json
import os
import subprocess
import sys
import threading
import time
from pathlib import Path

import psutil
from filelock import FileLock, Timeout

USERS = "users"
GATE = "joining.lock"  # held while a user joins, and while the server is stopped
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


def stop(server: psutil.Process, folder: Path) -> None:
    """With its model runners, which have its environment and may have outlived it."""
    with contextlib.suppress(psutil.Error):
        server.terminate()
        server.wait(5)
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error, OSError):
            if process.environ().get("HEEDFUL_KEEPER") == str(folder):
                process.kill()


def _start(folder: Path, program: str, url: str) -> psutil.Process:
    environment = {**os.environ, "OLLAMA_HOST": url, "HEEDFUL_KEEPER": str(folder)}
    with (folder / LOG).open("wb") as log:
        server = subprocess.Popen(
            [program, "serve"], stdout=log, stderr=log, env=environment, cwd=folder, start_new_session=True
        )
    (folder / RECORD).write_text(json.dumps({"pid": server.pid, "program": program, "url": url}))
    return psutil.Process(server.pid)


def _leave_with(server: psutil.Process, folder: Path) -> None:
    server.wait()
    stop(server, folder)
    os._exit(0)


def _is_in_use(folder: Path) -> bool:
    for path in (folder / USERS).glob("*"):
        try:
            with FileLock(path, blocking=False):
                pass
        except Timeout:
            return True
        path.unlink(missing_ok=True)
    return False


def main(folder: Path, program: str, url: str) -> None:
    with FileLock(folder / LOCK, preserve_lock_file=True):
        running = recorded(folder)  # one whose supervisor died is adopted
        server = running[0] if running else _start(folder, program, url)
        threading.Thread(target=_leave_with, args=(server, folder), daemon=True).start()
        while True:
            with FileLock(folder / GATE, preserve_lock_file=True):
                if not _is_in_use(folder):
                    return stop(server, folder)
            time.sleep(0.25)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], sys.argv[3])
