"""The real command line, run inside the test's process or as a process of its own."""

import contextlib
import io
import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import click

from tui.cli.main import heedful
from tui.cli.session import Session, run

PROGRAM = str(Path(sys.executable).with_name("heedful"))
DATA = Path(__file__).parent.parent / "data"
ANSWER = "There are several things to weigh up here."


class Cli:
    def __init__(self):
        self.session = Session()

    @property
    def home(self):
        return self.session.home

    def raw(self, *arguments):
        self.session.in_batch = True
        with contextlib.redirect_stdout(io.StringIO()) as output:
            run(heedful, [str(argument) for argument in arguments], self.session)
        return json.loads(output.getvalue())

    def __call__(self, *arguments):
        reply = self.raw(*arguments)
        assert "error" not in reply, reply["error"]
        return reply

    def error(self, *arguments):
        return self.raw(*arguments)["error"]

    def tell(self, text, *options):
        return self("tell", *options, "--", text)

    def notes(self, text, *options):
        return self.tell(text, *options)["notes"]

    def note(self, text, *options):
        (note,) = self.notes(text, *options)
        return note

    def correct(self, text, *options):
        return self.tell(text, "--after", ANSWER, *options)

    def add(self, text, *scope):
        return self("memory", "add", *(scope or ("--world", "General")), "--", text)["memories"][0]["id"]

    def texts(self, state="memory", *scope):
        return [memory["text"] for memory in self("memory", "list", "--state", state, *scope)["memories"]]

    def show(self, id):
        return self("memory", "show", id)["memory"]

    def sent(self, text, *options):
        """All that a model would be sent."""
        return "\n".join(message["content"] for message in self("context", *options, "--", text)["messages"])

    def worlds(self, *names):
        for name in names:
            self("world", "add", name)

    def restart(self):
        self.session.close()
        self.session = Session()


def run_program(*arguments, env=None, **how):
    how = {
        "capture_output": True,
        "encoding": "utf-8",
        "timeout": 600,
        **({} if "input" in how else {"stdin": subprocess.DEVNULL}),
        **how,
    }
    return subprocess.run([PROGRAM, *map(str, arguments)], env={**os.environ, **(env or {})}, **how)


def free_address():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return f"127.0.0.1:{probe.getsockname()[1]}"


def files_holding(folder, text):
    return sorted(
        path.name
        for path in Path(folder).rglob("*")
        if path.is_file() and text.lower().encode() in path.read_bytes().lower()
    )


def commands(group=heedful, prefix=""):
    for name in group.list_commands(None):
        command = group.get_command(None, name)
        yield from commands(command, f"{name} ") if isinstance(command, click.Group) else [(prefix + name, command)]
