"""Kills the real commands at seeded random moments, and checks what is left.

Each run is a fork of one warm process, so that the moment falls in the work rather than in loading libraries.
Run as `python -m tests.support.kills COUNT`.
"""

import json
import os
import random
import shutil
import signal
import sys
import tempfile
import time
from collections import Counter
from contextlib import closing
from pathlib import Path

from core.exchange import syncing
from core.store import backups, connections
from core.store.database import FILE_NAME, MIGRATIONS
from core.store.memories.indexing import MEMORIES
from tests.support.cli import Cli, files_holding
from tests.support.exports import chatgpt, write

KINDS = ("turn", "replacement", "import", "sync", "migration", "encryption", "indexing", "vectors")
BUDGETS = [f"The budget is {amount}k" for amount in range(10, 14)]
FACTS = ["Ines is our CFO", "The audit is on 12 June", "We host the API on Hetzner"]


def commands(kind, work):
    return {
        "turn": [["ask", text] for text in FACTS],
        "replacement": [["tell", text] for text in BUDGETS[1:]],
        "import": [["import", work / "chats.json"]],
        "sync": [["sync"], ["memory", "add", "--world", "General", FACTS[2]]],
        "migration": [["world", "list"]],
        "encryption": [["encrypt"], ["memory", "add", "--world", "General", FACTS[0]], ["decrypt"]],
        "indexing": [["library", "add", work / "files"], ["work"]],
        "vectors": [["work"]],
    }[kind]


def prepare(kind, work):
    if kind == "migration":
        from peewee import SqliteDatabase
        from playhouse.migrations import Runner

        (work / "home").mkdir()
        with closing(SqliteDatabase(work / "home" / FILE_NAME, pragmas={"journal_mode": "wal"})) as old:
            Runner(old, str(MIGRATIONS)).up("0001_initial")
            old.execute_sql("INSERT INTO scope (name, name_key) VALUES ('Atlas', 'atlas')")
        return
    cli = Cli()
    cli.tell(BUDGETS[0])
    if kind == "sync":
        cli("mirror", "--world", "General", work / "mirror")
        for number, text in enumerate(FACTS[:2]):
            write(work / "mirror" / f"{number}.md", text)
    if kind == "encryption":
        backups.keep(work / "home", "daily")
    for number, text in enumerate(FACTS) if kind in ("indexing", "vectors") else ():
        write(work / "files" / f"{number}.md", text)
        if kind == "vectors":
            MEMORIES.set_vectors(cli.add(text), text, "an earlier one", b"")
    cli("config", "set", "quiet-model", "none")
    write(work / "chats.json", [chatgpt(str(number), text, "Noted.") for number, text in enumerate(FACTS)])
    cli.session.close()


def play(kind, work, seconds):
    """Returns what was acknowledged, and whether it was killed before its end."""
    reading, writing = os.pipe()
    if not (child := os.fork()):
        try:
            cli = Cli()
            for command in commands(kind, work):
                os.write(writing, json.dumps(cli(*command)).encode() + b"\n")
            os._exit(0)
        finally:
            os._exit(1)
    os.close(writing)
    if seconds is not None:
        time.sleep(seconds)
        os.kill(child, signal.SIGKILL)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert status in (0, -signal.SIGKILL), f"{kind} failed by itself"
    with os.fdopen(reading) as replies:
        return [json.loads(line) for line in replies if line.endswith("\n")], status != 0


def check(kind, work, acknowledged):
    path = work / "home" / FILE_NAME
    with closing(connections.connect(path, connections.key_for(work / "home", path))) as store:
        assert (
            store.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
            and not store.execute("PRAGMA foreign_key_check").fetchall()
        )
    cli = Cli()
    for turn in (reply for reply in acknowledged if "notes" in reply):
        messages = cli("chat", "show", turn["chat"])["chat"]["messages"]
        assert messages[0]["id"] == turn["message"] and turn.get("answer", messages[-1]["text"]) == messages[-1]["text"]
        assert turn["notes"] and all(cli.show(note["memory"])["text"] == note["text"] for note in turn["notes"])
    if kind == "migration":
        assert [world["name"] for world in cli("world", "list")["worlds"]] == ["General", "Atlas"] and cli.add(FACTS[0])
    else:
        assert len([text for text in cli.texts() if text in BUDGETS]) == 1
    if kind == "import":
        cli(*commands(kind, work)[0])
        assert sorted(cli.texts("review")) == sorted(FACTS) and len(cli("chat", "list")["chats"]) == 4
    if kind == "sync":
        cli("sync")
        assert (
            set(FACTS[: 2 + (len(acknowledged) == 2)]) <= set(cli.texts())
            and cli.texts("set-aside") == cli.texts("review") == []
        )
        assert len(list((work / "mirror").glob("*.md"))) == len(set(cli.texts())) + 1 == len(cli.texts()) + 1
    if kind == "encryption":
        assert FACTS[0] in cli.texts() or len(acknowledged) < 2
        cli("encrypt")
        assert files_holding(work / "home", "budget") == []
        cli("restore", backups.latest(work / "home"))
        assert cli.texts() == BUDGETS[:1]
    if kind == "indexing":
        assert cli("library", "list")["sources"] or not acknowledged
        cli(*commands(kind, work)[0]), cli("work")
        assert [(each["passages"], each["without_vectors"]) for each in cli("library", "list")["sources"]] == [
            (len(FACTS), 0)
        ]
    if kind == "vectors":
        cli("work")
        assert set(FACTS) <= set(cli.texts()) and MEMORIES.made_by_others(cli.home.encoder.name, 1) == []
    cli.session.close()


def main(count):
    """OLLAMA_HOST must name a scripted server in another process."""
    import core.llm.ollama_provider  # noqa: F401

    syncing.SETTLE_SECONDS, os.environ["HEEDFUL_PASSPHRASE"] = 0, "a long passphrase"
    rng, lasts, killed = random.Random(count), {}, Counter()
    while killed.total() < count:
        kind = min(KINDS, key=killed.__getitem__)
        work = Path(tempfile.mkdtemp())
        os.environ["HEEDFUL_HOME"] = str(work / "home")
        prepare(kind, work)
        started = time.monotonic()
        acknowledged, was_killed = play(kind, work, rng.uniform(0, lasts[kind]) if kind in lasts else None)
        if not was_killed:
            lasts[kind] = time.monotonic() - started
        check(kind, work, acknowledged)
        killed[kind] += was_killed
        shutil.rmtree(work)
    print(json.dumps(killed))


if __name__ == "__main__":
    main(int(sys.argv[1]))
