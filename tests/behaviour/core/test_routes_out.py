"""A secret and a Local only fact, and every way by which they might leave."""

import json
import os
import sys
import threading

import keyring
import pytest

from core.base import keyrings
from core.exchange import hooks, tools
from tests.support import tool_server
from tests.support.cli import files_holding
from tests.support.exports import write
from tests.support.server import call

CLOUD, PRIVATE, SECRET = "big:cloud", "Zanzibar", "plum-Otter-42"


@pytest.fixture
def planted(cli, server, tmp_path):
    """Returns a chat in which a local model was told, and repeated, the Local only fact."""
    able = {"capabilities": ["completion", "tools"]}
    server.models |= {"scripted:latest": able, CLOUD: able}
    cli("config", "set", "model", "scripted:latest")
    cli("config", "set", "tool-chats", "on")
    cli("world", "set", "General", "folder", tmp_path)
    cli.add("The office is in Leeds")
    server.say(f"Understood: {PRIVATE}.")
    turn = cli("ask", f"Remember that the merger is codenamed {PRIVATE}")
    cli("memory", "local-only", turn["notes"][0]["memory"])
    server.say(f"It is {PRIVATE}.")
    cli("ask", "--chat", turn["chat"], "What is the merger called?")
    cli.tell(f"The wifi password is {SECRET}")
    cli("library", "add", "--local-only", write(tmp_path / "board.md", f"The merger with {PRIVATE} closes in May."))
    cli("library", "add", write(tmp_path / "office.md", f"The merger room has wifi. The wifi password is {SECRET}"))
    cli("work")
    server.chats.clear()
    return turn["chat"]


def test_neither_leaves_by_any_route(cli, server, planted, folder, tmp_path):
    asked, out = "the merger and the wifi password", []
    fork = cli("chat", "fork", planted)["chat"]["id"]
    for where in (["--chat", planted], ["--chat", fork], []):
        server.say(
            *(call(name, query=asked) for name in ("search_memory", "search_library")), call("read_memory", id=2)
        )
        turn = cli("ask", *where, "-m", CLOUD, "--attach", tmp_path / "office.md", asked)
        assert any("Kept back" in notice for notice in turn["notices"]) == bool(where)
    cli("ask", "-m", CLOUD, "where did we leave off?")
    out += [
        search(cli.home, asked, None, 20) for search in (tools.search_memory, tools.search_library, tools.search_chats)
    ]
    out += [tools.memory_index(cli.home, None)]
    out += [
        hooks.answer(cli.home, "codex", {"hook_event_name": name, "cwd": str(tmp_path), "prompt": asked})
        for name in ("UserPromptSubmit", "SessionStart")
    ]
    cli("share", "General", "--yes", tmp_path / "shared.json")
    cli("chat", "delete", "--yes", planted)
    cli("config", "set", "context-window", "512")
    for _ in range(6):
        cli.tell("Tell me more about hedges. " * 12, "--chat", fork)
    cli("ask", "--chat", fork, "and so?")
    everything = json.dumps([server.chats, out, (tmp_path / "shared.json").read_text()])
    assert "Leeds" in everything and "merger room" in everything and "Earlier in this chat" in everything
    assert PRIVATE not in everything and SECRET not in everything and not (folder / "faults.log").exists()


def test_an_outside_call_waits_while_local_only_text_is_in_the_request(cli, server, planted):
    cli("tool", "add", "unruly", "--", sys.executable, "-P", tool_server.__file__)
    cli("tool", "allow", "unruly", "echo")
    server.say(call("unruly__echo", text=PRIVATE))
    assert cli("ask", "What is the merger called?")["calls"][0]["status"] == "refused"


def test_a_transcript_may_go_once_its_memory_is_no_longer_local_only(cli, server, planted):
    cli("memory", "local-only", "--off", 2)
    cli("ask", "--chat", planted, "-m", CLOUD, "and so?")
    assert f"Understood: {PRIVATE}" in server.last_request


def test_a_mask_reaches_every_fork(cli, folder):
    turn = cli.tell(f"The wifi password is {SECRET}")
    cli.tell("thanks", "--chat", turn["chat"], "--after", f"Got it: {SECRET}")
    cli("chat", "fork", cli("chat", "fork", turn["chat"])["chat"]["id"])
    cli("chat", "mask", turn["message"])
    assert files_holding(folder, SECRET) == []


@pytest.mark.parametrize(
    ("text", "line"), [('theme = "x"\ncloud_memory = "off"', "line 2"), ('[keys]\n\ncloud-memory = "off"', "line 3")]
)
def test_a_setting_that_would_be_ignored_is_named_by_its_line(cli, folder, text, line):
    write(folder / "settings.toml", text)
    assert line in cli.error("context", "hello") and line in cli.error("doctor")


def test_a_slow_keyring_is_announced(monkeypatch):
    told = threading.Event()
    monkeypatch.setattr(keyrings, "notify", lambda _: told.set())
    monkeypatch.setattr(keyring, "get_password", lambda *_: told.wait(10) and "the key")
    assert keyrings.read("any") == "the key"


def test_a_killed_backup_leaves_nothing_after_the_next(cli, tmp_path):
    left = write(tmp_path / ".heedful-99999999-abc.tmp", "text")
    running = write(tmp_path / f".heedful-{os.getppid()}-abc.tmp", "text")
    cli("backup", tmp_path / "copy.db")
    assert not left.exists() and running.exists()
