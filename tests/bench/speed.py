"""Start-up, sending, recall, streaming and memory use, each beside a baseline from the same run."""

import asyncio
import compileall
import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

import ollama
import psutil

from core.chat.model import Chat
from tests.bench import crowd
from tests.bench.common import fresh_home, milliseconds, p95, show
from tests.support.cli import run_program
from tests.support.pilot import running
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
        zip(*((first_paint(), first_paint("-c", BARE_APP, program=sys.executable)) for _ in range(7)), strict=True),
    )
    show(f"first paint and key, {label}", ms=own, bare_textual_ms=bare, ratio=own / bare)


def commands():
    python = median(milliseconds(subprocess.run, [sys.executable, "-c", "import click, peewee"]) for _ in range(7))
    for arguments in (["--help"], ["memory", "list"]):
        own = median(milliseconds(run_program, *arguments) for _ in range(7))
        show(f"heedful {' '.join(arguments)}", ms=own, python_with_click_and_peewee_ms=python, ratio=own / python)


def queries(cli, label):
    cli.tell(crowd.STATEMENTS[-1]), cli("recall", "warm")
    encoding = p95([milliseconds(cli.home.encoder.vector, text + " ?") for text in crowd.QUESTIONS])
    for name, texts in (("recall", crowd.QUESTIONS), ("tell", crowd.STATEMENTS[::3])):
        own = p95([milliseconds(cli, name, "--", text) for text in texts])
        show(f"{name}, {label}", p95_ms=own, encoding_alone_ms=encoding, ratio=own / encoding)


def settle(terminal, seconds):
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        terminal.read()


def sending(server):
    def bare():
        server.asked.clear()
        start = time.perf_counter()
        list(client.chat("scripted", [{"role": "user", "content": "hello"}], stream=True))
        return (server.asked_at - start) * 1000

    client, times = ollama.Client(server.url), []
    with Terminal() as terminal:
        terminal.wait_for("scripted")
        settle(terminal, 3)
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


async def token_cost(cli, server, chat):
    async with running(cli.home) as ui:
        ui.chat.open(chat)
        await ui.idle()
        server.say(*(piece for n in range(300) for piece in (f"word{n} " + "\n\n" * (n % 60 == 59), 0.02)))
        await ui.send("Tell me a story", wait=False)
        await ui.see("word10 ")
        start = time.thread_time()
        await asyncio.sleep(5)
        cost = (time.thread_time() - start) / 5 * 0.02 * 1000
        await ui.idle()
    return cost


async def opening(cli, chat):
    async def timed(start, wanted):
        begun = time.perf_counter()
        start()
        while wanted not in ui.text:
            await asyncio.sleep(0.005)
        taken = (time.perf_counter() - begun) * 1000
        await ui.idle()
        return taken

    async with running(cli.home) as ui:
        panes, opens = [], []
        for _ in range(5):
            opens.append(await timed(lambda: ui.chat.open(chat), "cheapest"))
            panes.append(await timed(ui.chat.deeds.show_worlds, "Set aside s"))
            await ui.press("escape", "ctrl+t")
    return median(panes), median(opens)


def main():
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    for package in ("tui", "core", "learners"):
        compileall.compile_dir(Path(__file__).parents[2] / package, quiet=1)
    server = ScriptedServer()
    os.environ["OLLAMA_HOST"] = server.url
    with fresh_home() as cli:
        start_up("empty")
        commands()
        crowd.add_memories(cli.home, 10)
        small = asyncio.run(opening(cli, crowd.add_chat(20)))
        long_chat = crowd.add_chat(2000)
        empty, long = (asyncio.run(token_cost(cli, server, chat)) for chat in (Chat(), long_chat))
        show("a streamed token, 2,000 messages", ms=long, empty_chat_ms=empty, ratio=long / empty)
        crowd.add_memories(cli.home, 10_000)
        queries(cli, "10,000 memories")
        sending(server)
        crowd.add_memories(cli.home, 90_000)
        for _ in range(49):
            long_chat = crowd.add_chat(2000)
        queries(cli, "100,000 memories")
        for name, large, baseline in zip(
            ("a pane", "a chat"), asyncio.run(opening(cli, long_chat)), small, strict=True
        ):
            show(f"opening {name}, 100,000 of each", ms=large, small_store_ms=baseline, ratio=large / baseline)
        start_up("100,000 of each")


if __name__ == "__main__":
    main()
