"""Start-up, sending, recall, streaming and memory use, each beside a baseline from the same run."""

import compileall
import os
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from statistics import median

import ollama
import psutil

from core.base import heap
from tests.bench import crowd
from tests.bench.common import fresh_home, milliseconds, p95, show
from tests.support.cli import run_program
from tests.support.server import ScriptedServer
from tests.support.terminal import Terminal

BARE_APP = """
from textual.app import App
from textual.widgets import TextArea
class Bare(App):
    def compose(self):
        yield TextArea(placeholder="Say anything")
Bare().run()
"""


def until(terminal, wanted):
    """Looks at the raw bytes: the terminal emulator is slower than what is being timed."""
    seen = b""
    while wanted not in seen:
        seen += os.read(terminal._master, 65536)


def first_paint(*arguments, **how):
    start = time.perf_counter()
    with Terminal(*arguments, **how) as terminal:
        until(terminal, b"ay anything")
        os.write(terminal._master, "é".encode())
        until(terminal, "é".encode())
        return (time.perf_counter() - start) * 1000


def start_up(label):
    own, bare = map(
        median,
        zip(*((first_paint(), first_paint("-c", BARE_APP, program=sys.executable)) for _ in range(41)), strict=True),
    )
    show(f"first paint and key, {label}", ms=own, bare_textual_ms=bare, ratio=own / bare)


def commands():
    python = median(milliseconds(subprocess.run, [sys.executable, "-c", "import click, peewee"]) for _ in range(7))
    for arguments in (["--help"], ["memory", "list"]):
        own = median(milliseconds(run_program, *arguments) for _ in range(7))
        show(f"heedful {' '.join(arguments)}", ms=own, python_with_click_and_peewee_ms=python, ratio=own / python)


def cold_tell():
    own = median(milliseconds(run_program, "tell", text) for text in crowd.STATEMENTS[:5])
    bare = median(milliseconds(subprocess.run, [sys.executable, "-c", "import numpy, onnxruntime"]) for _ in range(5))
    show("a cold heedful tell", ms=own, python_with_onnxruntime_ms=bare, ratio=own / bare)


def queries(cli, label):
    cli.tell(crowd.STATEMENTS[-1]), cli("recall", "warm"), heap.settle()  # as `heedful batch` does
    encoding = p95([milliseconds(cli.home.encoder.vector, text + " ?") for text in crowd.QUESTIONS])
    for name, texts in (("recall", crowd.QUESTIONS), ("tell", crowd.STATEMENTS[::3])):
        own = p95([milliseconds(cli, name, "--", text) for text in texts])
        show(f"{name}, {label}", p95_ms=own, encoding_alone_ms=encoding, ratio=own / encoding)


def settle(terminal, seconds):
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        terminal.read()


@contextmanager
def ready():
    with Terminal() as terminal:
        terminal.wait_for("scripted")
        settle(terminal, 4)
        yield terminal


def sending(server):
    def bare():
        server.asked.clear()
        start = time.perf_counter()
        list(client.chat("scripted", [{"role": "user", "content": "hello"}], stream=True))
        return (server.asked_at - start) * 1000

    client, times = ollama.Client(server.url), []
    with ready() as terminal:
        for text in crowd.QUESTIONS[:8] + crowd.STATEMENTS[1:9]:
            terminal.type(text)
            settle(terminal, 1)
            server.asked.clear()
            start = time.perf_counter()
            terminal.press("enter")
            server.asked.wait()
            times.append((server.asked_at - start) * 1000)
            settle(terminal, 1)
        process = psutil.Process(terminal.process.pid)
        process.cpu_percent()
        settle(terminal, 6)
        show(
            "the app at rest, 10,000 memories",
            resident_mb=process.memory_info().rss / 1e6,
            cpu_percent=process.cpu_percent(),
        )
    baseline = median(bare() for _ in range(9))
    show("Enter to the request, 10,000 memories", median_ms=median(times), worst_ms=max(times), bare_client_ms=baseline)


def token_cost(server, *, in_long_chat):
    """The app's own processor time for each token of a long answer with lists, sent at 50 tokens a second."""
    words = [
        f"word{n} " + ("\n\n" if n % 80 == 79 else "\n- " if n % 80 in (39, 49, 59, 69) else "") for n in range(500)
    ]
    with ready() as terminal:
        if in_long_chat:
            open_latest_chat(terminal)
        server.say(*(piece for word in words for piece in (word, 0.02)), "The end")
        terminal.send("Tell me a story")
        until(terminal, b"word5 ")
        process = psutil.Process(terminal.process.pid)
        start = sum(process.cpu_times()[:2])
        until(terminal, b"word495 ")
        cost = (sum(process.cpu_times()[:2]) - start) / 490 * 1000
        until(terminal, b"tok/s")
    return cost


def timed(terminal, keys, wanted):
    start = time.perf_counter()
    os.write(terminal._master, keys)
    until(terminal, wanted)
    taken = (time.perf_counter() - start) * 1000
    settle(terminal, 0.5)
    return taken


def open_latest_chat(terminal):
    terminal.press("ctrl+l")
    settle(terminal, 1)
    return timed(terminal, b"\r", b"cheapest")


def opening():
    """From the key to the words on screen, in the real program."""
    panes, opens = [], []
    with ready() as terminal:
        for _ in range(7):
            panes.append(timed(terminal, b"\x0f", b"(note "))
            terminal.press("escape")
            settle(terminal, 0.5)
            opens.append(open_latest_chat(terminal))
            terminal.press("ctrl+t")
            settle(terminal, 0.5)
    return panes[0], median(panes), opens[0], median(opens)


def main():
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    for package in ("tui", "core", "learners"):
        compileall.compile_dir(Path(__file__).parents[2] / package, quiet=1)
    server = ScriptedServer()
    os.environ["OLLAMA_HOST"] = server.url
    with fresh_home() as cli:
        start_up("empty")
        commands()
        if "turn" in sys.argv:  # only what a turn costs, which takes a fraction of the time
            crowd.add_memories(cli.home, 10_000)
            cold_tell(), queries(cli, "10,000 memories"), sending(server)
            return
        crowd.add_memories(cli.home, 10)
        crowd.add_chat(20)
        small, costs = opening(), []
        for _ in range(3):
            empty = token_cost(server, in_long_chat=False)
            crowd.add_chat(2000)
            costs.append((empty, token_cost(server, in_long_chat=True)))
        empty, long = map(median, zip(*costs, strict=True))
        show("a streamed token, 2,000 messages", ms=long, empty_chat_ms=empty, ratio=long / empty)
        crowd.add_memories(cli.home, 10_000)
        cold_tell()
        queries(cli, "10,000 memories")
        sending(server)
        crowd.add_memories(cli.home, 90_000)
        queries(cli, "100,000 memories")
        for _ in range(47):
            crowd.add_chat(2000)
        for name, large, baseline in zip(
            ("the first pane", "a pane", "the first chat", "a chat"), opening(), small, strict=True
        ):
            show(f"opening {name}, 100,000 of each", ms=large, small_store_ms=baseline, ratio=large / baseline)
        start_up("100,000 of each")


if __name__ == "__main__":
    main()
