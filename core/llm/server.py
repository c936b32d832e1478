"""Finds the Ollama on this machine, and starts it if it is installed but stopped."""

import os
import re
import shutil
import socket
import subprocess
import sys
import threading
import time
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import urlsplit

from core.base import paths
from core.base.errors import NoModelError
from core.base.files import exclusive
from core.llm import supervisor
from core.llm.addresses import is_loopback, ollama_url

_START_SECONDS = 40


def private_program() -> Path:
    return paths.cache_folder() / "ollama" / "program" / "bin" / ("ollama.exe" if os.name == "nt" else "ollama")


def answers(url: str) -> bool:
    parts = urlsplit(url)
    try:
        socket.create_connection((parts.hostname, parts.port or 80), timeout=1).close()
    except OSError:
        return False
    return True


class LocalServer:
    """All of its methods block."""

    def __init__(self) -> None:
        self.named = bool(os.environ.get("OLLAMA_HOST", "").strip())
        self.url = ollama_url(os.environ.get("OLLAMA_HOST", ""))
        self._folder = paths.cache_folder() / "ollama" / "run" / re.sub(r"\W+", "-", self.url)
        self._use: ExitStack | None = None
        self._lock = threading.Lock()

    def program(self, *, private_allowed: bool) -> str | None:
        private = private_program()
        return shutil.which("ollama") or (str(private) if private_allowed and private.exists() else None)

    def running(self) -> str | None:
        """The address of a server that is already up. Starts nothing."""
        if not is_loopback(self.url):
            return self.url
        with self._lock:
            ours = supervisor.recorded(self._folder)
            if ours:
                self._join()
                ours = supervisor.recorded(self._folder)  # joining waits out a shutdown
            if ours and answers(ours[1]):
                self._ensure_supervisor("", ours[1])
                return ours[1]
            return self.url if answers(self.url) else None

    def connect(self, *, private_allowed: bool) -> str:
        if url := self.running():
            return url
        program = self.program(private_allowed=private_allowed)
        if program is None:
            if self.named:
                raise NoModelError(f"No model server answers at {self.url}, which OLLAMA_HOST names.", "Start it")
            raise NoModelError("Ollama, which runs the models, is not installed.")
        with self._lock:
            self._join()
            with exclusive(self._folder / "start.lock"):
                return self._start(program)

    def close(self) -> None:
        if self._use:
            self._use.close()
            self._use = None

    def _join(self) -> None:
        if self._use is None:
            (self._folder / supervisor.USERS).mkdir(mode=0o700, parents=True, exist_ok=True)
            with exclusive(self._folder / supervisor.GATE):
                self._use = ExitStack()
                self._use.enter_context(exclusive(self._folder / supervisor.USERS / f"{os.getpid()}-{id(self)}"))

    def is_private(self) -> bool:
        ours = supervisor.recorded(self._folder)
        return ours is not None and str(private_program()) in ours[0].cmdline()

    def stop(self) -> None:
        """The next connection starts it again."""
        if ours := supervisor.recorded(self._folder):
            supervisor.stop(ours[0], self._folder)
            with exclusive(self._folder / supervisor.LOCK):  # until its supervisor has left
                pass

    def _start(self, program: str) -> str:
        ours = supervisor.recorded(self._folder)
        if ours and answers(ours[1]):
            return ours[1]
        if ours:
            supervisor.stop(ours[0], self._folder)
        # A private copy stays off Ollama's usual port, where the user may later want their own.
        url = f"http://127.0.0.1:{_free_port()}" if program == str(private_program()) and not self.named else self.url
        process = self._spawn_supervisor(program, url)
        deadline = time.monotonic() + _START_SECONDS
        while not answers(url):
            if process.poll() is not None or time.monotonic() > deadline:
                raise NoModelError(f"Ollama did not start. Its own account is in {self._folder / supervisor.LOG}.")
            time.sleep(0.05)
        return url

    def _ensure_supervisor(self, program: str, url: str) -> None:
        with exclusive(self._folder / supervisor.LOCK, wait=False) as orphaned:
            pass
        if orphaned:
            self._spawn_supervisor(program, url)

    def _spawn_supervisor(self, program: str, url: str) -> "subprocess.Popen[bytes]":
        environment = dict(os.environ)
        if program == str(private_program()):
            own = paths.cache_folder() / "ollama"
            environment |= {"OLLAMA_MODELS": str(own / "models"), "HOME": str(own), "OLLAMA_NO_CLOUD": "1"}
        command = [sys.executable, "-P", supervisor.__file__, str(self._folder), program, url]
        quiet = subprocess.DEVNULL
        return subprocess.Popen(
            command, stdin=quiet, stdout=quiet, stderr=quiet, env=environment, start_new_session=True
        )


def _free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])
