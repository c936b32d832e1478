"""Coding agents: which prompts are filed, how long the prompt hook takes, and the memory that a large import needs."""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import mean, median

import psutil

from core.store import agent_usage
from core.store.chats import chats
from tests.bench import crowd
from tests.bench.common import fresh_home, grouped, milliseconds, show
from tests.support.cli import PROGRAM, run_program
from tests.support.sessions import append, claude


def filing(folder):
    filed = {}
    with fresh_home() as cli:
        for label, prompts in grouped("agent-prompts.txt").items():
            for prompt in prompts:
                cli.worlds(world := f"W{len(filed)}")
                cli(
                    "import", "--world", world, append(folder / f"{world}.jsonl", claude(folder, world, "user", prompt))
                )
                filed[label, prompt] = bool(cli.texts("review", "--world", world))
        assert agent_usage.waiting() and len(chats.recent()) == len(filed)
    show(
        "prompts filed",
        **{wanted: mean(was for (label, _), was in filed.items() if label == wanted) for wanted in ("lasting", "once")},
    )


def hook(folder):
    with fresh_home() as cli:
        cli("world", "set", "General", "folder", folder)
        crowd.add_memories(cli.home, 10_000)
        events = [
            {"hook_event_name": "UserPromptSubmit", "cwd": str(folder), "prompt": text} for text in crowd.QUESTIONS[:9]
        ]
        own = median(
            milliseconds(lambda each: run_program("hook", "codex", input=json.dumps(each)), each) for each in events
        )
        assert agent_usage.given_in("codex", "")
        cold = median(milliseconds(run_program, "context", text) for text in crowd.QUESTIONS[:5])
    show("the prompt hook, 10,000 memories", ms=own, cold_context_ms=cold, ratio=own / cold)


def importing(folder):
    output = [{"type": "tool_result", "content": "a line of a file that was read\n" * 3000}]
    for session in range(50):
        for turn in range(100):
            said = [("user", crowd.QUESTIONS[turn]), ("user", output), ("assistant", crowd.ANSWER)]
            append(
                folder / f"big/{session}.jsonl",
                *(claude(folder, f"{session}-{turn}-{n}", *each) for n, each in enumerate(said)),
            )
    with fresh_home():
        began, most = time.monotonic(), 0
        with subprocess.Popen(
            [PROGRAM, "import", "--world", "General", folder / "big"], stderr=subprocess.DEVNULL
        ) as process:
            while process.poll() is None:
                most = max(most, psutil.Process(process.pid).memory_info().rss)
                time.sleep(0.05)
    size = sum(path.stat().st_size for path in folder.glob("big/*")) / 1e6
    show(f"importing {size:.0f} MB of sessions", seconds=time.monotonic() - began, most_resident_mb=most / 1e6)


if __name__ == "__main__":
    for part in (filing, hook, importing):
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            with tempfile.TemporaryDirectory() as name:
                part(Path(name))
