"""The real app in a terminal, among other writers and with huge input."""

import asyncio
import json

import pytest

from core.base import limits
from core.store.chats import chats
from tests.support.cli import run_program
from tests.support.mcp import connected
from tests.support.terminal import Terminal

ROUNDS = 12


async def test_the_app_the_command_line_and_a_tool_write_together_and_lose_nothing(cli, server, tmp_path):
    cli.worlds("Atlas")
    cli("config", "set", "tool-suggestions", "on")
    said, written = ([f"{who} note {n}" for n in range(ROUNDS)] for who in ("typed", "written"))
    filed = ["aardvark", "bison", "cobra", "dingo", "emu", "ferret"]

    def chat(terminal):
        for n, text in enumerate(said):
            server.say(f"Answer {n}.")
            terminal.send(f"/remember {text}") if n % 2 else terminal.send(text)
            terminal.wait_for(lambda screen, text=text: "Say anything" in screen and text in screen)

    def command():
        lines = [["memory", "add", "--world", "Atlas", text] for text in written]
        lines[ROUNDS // 2 : ROUNDS // 2] = [["backup", str(tmp_path / "midway.db")], ["config", "set", "learn", "off"]]
        return run_program("batch", input="\n".join(map(json.dumps, lines))).stdout

    async def suggest(call):
        return [await call("suggest_memory", text=text, world="Atlas") for text in filed]

    with Terminal() as terminal:
        async with connected() as call:
            await asyncio.to_thread(terminal.wait_for, "scripted")
            _, replies, results = await asyncio.gather(
                asyncio.to_thread(chat, terminal), asyncio.to_thread(command), suggest(call)
            )
        assert terminal.quit() == 0 and b"lock" not in terminal.raw
    assert '"error"' not in replies and all("received" in result["status"] for result in results)
    stored = [m["text"] for m in cli("chat", "show", 1)["chat"]["messages"] if m["role"] == "user"]
    assert [text.removeprefix("/remember ") for text in stored] == said
    assert sorted(cli.texts("memory", "--world", "Atlas")) == sorted(written) and sorted(cli.texts("review")) == filed
    checks = json.loads(run_program("doctor", "--json").stdout)["checks"]
    assert [check["ok"] for check in checks if check["name"] in ("store", "indexes")] == [True, True]
    cli("restore", tmp_path / "midway.db")
    assert sorted(cli.texts("memory", "--world", "Atlas")) == sorted(written[: ROUNDS // 2])


@pytest.mark.parametrize(
    ("text", "is_bracketed"),
    [("lorem ipsum\r" * 90_000, True), ("x" * 100_000, True), ("x" * 100_000, False)],
    ids=range(3),
)
def test_a_huge_paste_is_kept_whole_and_the_app_goes_on(cli, server, text, is_bracketed):
    assert len(text) < limits.MESSAGE_CHARACTERS
    with Terminal() as terminal:
        terminal.wait_for("scripted")
        terminal.type(f"\x1b[200~{text}\x1b[201~" if is_bracketed else text)
        terminal.wait_for("Attached: pasted text")
        terminal.send("What is this?")
        terminal.wait_for("too long for the model")
        terminal.send("hello")
        terminal.wait_for("Very well.")
    assert cli("chat", "show", 1)["chat"]["messages"][0]["text"] == "What is this?\n\n" + text.replace("\r", "\n")


def test_an_answer_that_is_one_huge_word_is_stored_whole_and_the_app_goes_on(cli, server):
    server.say(*["x" * 1000] * 100)
    with Terminal() as terminal:
        terminal.wait_for("scripted")
        terminal.send("hello")
        terminal.wait_for("too long to show")
        terminal.send("again")
        terminal.wait_for("Very well.")
    assert cli("chat", "show", 1)["chat"]["messages"][1]["text"] == "x" * 100_000


@pytest.mark.parametrize(
    ("keys", "sent"),
    [("hello therx\x7fe\r\r", "hello there"), ("word " * 200 + "end\r", "word " * 200 + "end")],
    ids=range(2),
)
def test_keys_that_arrive_at_once_act_in_order(cli, server, keys, sent):
    with Terminal() as terminal:
        terminal.wait_for("scripted")
        terminal.type(keys)
        terminal.wait_for("Very well.")
    assert [message["text"] for message in cli("chat", "show", 1)["chat"]["messages"]] == [sent, "Very well."]


def test_quitting_straight_after_enter_at_start_up_loses_nothing(cli, server):
    with Terminal() as terminal:
        terminal.wait_for("Say anything")
        terminal.type("hello\r")
        assert terminal.quit() == 0
    assert cli("chat", "show", 1)["chat"]["messages"][0]["text"] == "hello"


def test_what_is_typed_straight_after_new_chat_goes_to_the_new_chat(cli, server):
    server.say("First answer."), server.say("Second answer.")
    with Terminal() as terminal:
        terminal.wait_for("scripted")
        terminal.send("one")
        terminal.wait_for("tok/s")
        terminal.type("left here\x14a second chat\r")
        terminal.wait_for("Second answer.")
    assert [chat["title"] for chat in cli("chat", "list")["chats"]] == ["a second chat", "one"]
    assert chats.get(1).draft == "left here"
