"""The real program in a pseudo-terminal, read through a terminal emulator."""

import fcntl
import os
import pty
import select
import struct
import subprocess
import termios
import time

import pyte

from tests.support.cli import PROGRAM

KEYS = {"enter": "\r", "escape": "\x1b", "shift+tab": "\x1b[Z", "f9": "\x1b[20~"}


class Terminal:
    def __init__(self, *arguments, program=PROGRAM, env=None, size=(80, 24), cwd=None):
        self._screen = pyte.Screen(*size)
        self._stream = pyte.ByteStream(self._screen)
        self.raw = b""
        self._master, slave = pty.openpty()
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("HHHH", size[1], size[0], 0, 0))
        environment = {
            **os.environ,
            "TERM": "xterm-256color",
            "COLUMNS": str(size[0]),
            "LINES": str(size[1]),
            **(env or {}),
        }
        self.process = subprocess.Popen(
            [program, *arguments],
            stdin=slave,
            stdout=slave,
            stderr=slave,
            env=environment,
            cwd=cwd,
            start_new_session=True,
        )
        os.close(slave)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        os.close(self._master)

    @property
    def text(self):
        return "\n".join(self._screen.display)

    def read(self, seconds=0.05):
        if select.select([self._master], [], [], seconds)[0]:
            try:
                data = os.read(self._master, 65536)
            except OSError:  # it has ended
                time.sleep(seconds)
                return
            self.raw += data
            self._stream.feed(data)

    def type(self, text):
        data = text.encode()
        while data:
            self.read(0)
            data = data[os.write(self._master, data[:1000]) :]

    def press(self, key):
        self.type(KEYS.get(key) or chr(ord(key.removeprefix("ctrl+")) - 96))

    def send(self, text):
        self.type(text)
        self.wait_for(text[-20:])
        self.press("enter")

    def wait_for(self, wanted, seconds=120):
        """`wanted` is text to see, or a function of all the text."""
        deadline = time.monotonic() + seconds
        while not (wanted(self.text) if callable(wanted) else wanted in self.text):
            assert time.monotonic() < deadline, f"never saw {wanted!r} in:\n{self.text}"
            self.read()

    def quit(self):
        self.press("ctrl+q")
        self.wait_for(lambda _: self.process.poll() is not None)
        return self.process.returncode
