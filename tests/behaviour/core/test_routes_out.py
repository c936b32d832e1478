"""A secret and a Local only fact, and every way by which they might leave."""

import json
import os
import sys
import threading

import keyring
import pytest

from core.base import keyrings
from core.chat import offers
from core.exchange import hooks, tools
from core.manage import coming_up
from core.store.chats import chats
from core.store.chats.conversation import Conversation
from core.store.chats.notes import Note, NoteType
from tests.support import tool_server
from tests.support.cli import files_holding
from tests.support.documents import mail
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


def cloud_hears(cli, server, *where):
    cli("ask", *where, "-m", CLOUD, "what about the merger and the party?")
    return PRIVATE in server.last_request


def test_a_memory_that_takes_up_a_local_only_answer_is_local_only_too(cli, server, planted):
    server.say(f"Shall we hold the launch party at the {PRIVATE} Hall?")
    cli("ask", "--chat", planted, "any ideas?")
    note = cli.note("yes, let's do that", "--chat", planted)
    if note["type"] == "question":
        cli("decide", note["question"], "remember")
    assert PRIVATE in cli.texts()[0] and "party" in cli.texts()[0] and not cloud_hears(cli, server)


@pytest.mark.parametrize(
    "how", [("edit", 1, f"Remember that the merger is codenamed {PRIVATE}."), ("remove", "--yes", 1)]
)
def test_editing_or_removing_a_message_does_not_lift_local_only(cli, server, planted, how):
    cli("chat", *how)
    cli.tell("Thanks", "--chat", planted)
    assert not cloud_hears(cli, server, "--chat", planted) and not cloud_hears(cli, server)


def test_a_folder_around_a_local_only_file_or_a_mirror_gives_neither_away(cli, server, planted, tmp_path):
    cli("mirror", "--world", "General", tmp_path / "mirror")
    write(tmp_path / "board.md.txt", "The merger party is in the canteen.")
    cli("library", "add", tmp_path), cli("work")
    assert not cloud_hears(cli, server) and "canteen" in server.last_request


def test_a_deep_review_of_a_local_only_file_stays_here_and_marks_its_cards(cli, server, planted, tmp_path):
    cli("config", "set", "quiet-model", CLOUD)
    cli("deep-review", tmp_path / "board.md")
    assert PRIVATE not in json.dumps(server.chats)
    assert [card["local_only"] for card in cli("memory", "list", "--state", "review")["memories"]] == [True]


def test_an_advisor_draws_no_lesson_from_an_answer_that_read_files(cli, server, planted, tmp_path):
    cli.worlds("Board"), cli("advisor", "add", "Ada")
    cli("library", "add", "--world", "Board", "--local-only", tmp_path / "board.md")
    server.say(f"Tell them that {PRIVATE} closes in May.")
    chat = cli("ask", "--world", "Board", "--advisor", "Ada", "When does the merger close?")["chat"]
    cli.tell("that fixed it", "--chat", chat), cli("work")
    assert not cloud_hears(cli, server, "--world", "Board", "--advisor", "Ada")


def test_marking_a_source_later_covers_the_answers_and_cards_that_came_of_it(cli, server, tmp_path):
    server.models |= {CLOUD: {}}
    cli("config", "set", "model", "scripted:latest")
    mail(path := tmp_path / "one.eml", "Ines", f"The merger with {PRIVATE} closes on 3 May.")
    cli("library", "add", path), cli("work")
    server.say(f"{PRIVATE}, in May.")
    chat = cli("ask", "When does the merger close?")["chat"]
    cli("library", "add", "--local-only", path)
    assert [card["local_only"] for card in cli("memory", "list", "--state", "review")["memories"]] == [True]
    cli("library", "remove", path)
    assert not cloud_hears(cli, server, "--chat", chat)


def test_local_only_deadlines_that_a_local_model_was_told_stay_here(cli, server, planted):
    cli.worlds("Board")
    cli("memory", "local-only", cli.add(f"The {PRIVATE} vote is tomorrow", "--world", "Board"))
    turn = cli("ask", "--no-remember", "What's due this week?")
    conversation = Conversation(chats.get(turn["chat"]))
    note = Note(NoteType.AGENDA, linked=tuple(coming_up.agenda(cli.home.settings, 7)), message_id=turn["message"])
    offers.add_agenda(cli.home, conversation, note, remote=False)
    assert PRIVATE in conversation.message(turn["message"]).content and not cloud_hears(
        cli, server, "--chat", turn["chat"]
    )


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
