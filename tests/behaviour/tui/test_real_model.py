"""The real program, in a terminal, with real keys, against a real Ollama and model. Never skipped."""

import json
import os
import signal
import subprocess
import time

import psutil
import pytest

from core.store.chats import chats
from core.store.chats.conversation import Conversation
from core.tools import toolbox
from tests.support.cli import PROGRAM, run_program
from tests.support.real import real_model
from tests.support.terminal import Terminal


@pytest.fixture
def model(folder):
    with real_model() as name:
        # So small a model does not always stop by itself.
        run_program("world", "set", "General", "options", "temperature=0 num_predict=48")
        yield name


def servers():
    found = psutil.process_iter(["environ", "cmdline"])
    address = f"http://{os.environ['OLLAMA_HOST']}"
    return [
        p
        for p in found
        if (p.info["cmdline"] or [""])[-1] == "serve" and (p.info["environ"] or {}).get("OLLAMA_HOST") == address
    ]


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def last_answer():
    latest = json.loads(run_program("chat", "list", "--json").stdout)["chats"][0]["id"]
    return json.loads(run_program("chat", "show", latest, "--json").stdout)["chat"]["messages"][-1]["text"]


def test_remember_undo_ask_and_recall_in_a_new_chat(model):
    with Terminal() as terminal:
        terminal.wait_for(model[:15])
        terminal.send("Our supplier is called Brightwater")
        terminal.wait_for("Remembered: Our supplier is called Brightwater")
        terminal.press("ctrl+g")
        terminal.wait_for("Undone:")
        terminal.send("The Halcyon audit is on 17 March")
        terminal.wait_for("Remembered: The Halcyon audit is on 17 March")
        terminal.send("I'm allergic to peanuts")
        terminal.wait_for("turns on personal memory")
        terminal.press("ctrl+r")
        terminal.wait_for("in About you")
        for question in ("When is the Halcyon audit?", "What is our supplier called?"):
            terminal.press("ctrl+t")
            terminal.wait_for("Recent chats")
            terminal.send(question)
            terminal.wait_for("tok/s")
            answer = last_answer()
            assert (
                ("17" in answer and "March" in answer and "17" in terminal.text)
                if "audit" in question
                else "Brightwater" not in answer
            )
        assert terminal.quit() == 0
    eventually(lambda: not servers())


def test_the_private_ollama_is_shared_and_stops_with_its_last_user_even_after_a_crash(model):
    def user():
        process = subprocess.Popen([PROGRAM, "batch"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        print('["model", "list"]', file=process.stdin, flush=True)
        assert model in process.stdout.readline()
        return process

    first = user()
    (server,) = servers()
    keeper = server.parent()
    keeper.kill()
    first.kill()
    first.communicate()
    second, third = user(), user()
    second.communicate()
    assert servers() == [server]
    third.send_signal(signal.SIGKILL)
    third.communicate()
    eventually(lambda: not servers())


def test_the_compatible_provider_works_against_a_real_server_and_estimates_err_high(cli, model, monkeypatch):
    text = "On 2027-04-14, Zabaleta paid €1,204.50 (invoice #88-B) for the_new_parser(). Isn't that naïve? 我的经理"
    cli("ask", text)
    monkeypatch.setattr(toolbox, "_useful", lambda _: [])  # the server would refuse them, and so not count them
    cli("provider", "add", "own", f"http://{os.environ['OLLAMA_HOST']}/v1")
    assert f"{model}:latest@own" in [listed["name"] for listed in cli("model", "list", "--provider", "own")["models"]]
    turn = cli("ask", "--model", f"{model}@own", text)
    stats = Conversation(chats.get(turn["chat"])).last().stats
    assert turn["answer"] and stats["tokens"] <= 48
    assert stats["prompt"] <= stats["context"] < 1.3 * stats["prompt"]
