"""A day's use with a real local model: where it connects, and what it leaves behind."""

import ipaddress
import json
import re
import shutil
import stat
import subprocess
import sys

import pytest

from core.exchange import tools
from tests.support.cli import PROGRAM, files_holding, run_program
from tests.support.exports import chatgpt, write
from tests.support.real import real_model
from tests.support.terminal import Terminal

SECRET = "plum-Otter-42"
CRASH = """
from tui.entry import main
from tui.screens.chat.screen import ChatScreen
def crash(self, event):
    private = event.unsent.text
    raise ValueError(private)
ChatScreen.on_composer_submitted = crash
main()
"""


@pytest.mark.skipif(not shutil.which("strace"), reason="needs strace, which .ci/run installs")
def test_a_days_use_connects_to_loopback_only_and_leaves_no_secret_or_deleted_memory(folder, tmp_path):
    day = [
        ["world", "set", "General", "options", "num_predict=8"],
        ["mirror", "--world", "General", folder / "mirror"],
        ["advisor", "add", "Ada"],
        ["ask", "--world", "General", "--advisor", "Ada", "The Zabaleta audit is on 12 June"],
        ["tell", "--chat", 1, "too long"],
        ["memory", "remember", 1],
        [
            "tell",
            "--world",
            "General",
            "--advisor",
            "Ada",
            "--after",
            "Yes.",
            f"No, my wifi password is {SECRET}. Ines is our CFO.",
        ],
        ["import", write(tmp_path / "c.json", [chatgpt("a", "We host the API on Hetzner")])],
        *(["work"], ["deep-review"], ["doctor"], ["setup", "--yes"], ["recall", "audit"], ["route", "audit"]),
        *(["chat", "mask", 5], ["chat", "delete", "--yes", 1], ["memory", "delete", "--yes", 1]),
    ]
    # From outside the process, so that native libraries and the private Ollama are seen too.
    traced = [
        shutil.which("strace"),
        "-f",
        "--seccomp-bpf",
        "-qq",
        "-e",
        "trace=connect,sendto,sendmsg,sendmmsg",
        "-A",
        "-o",
        str(tmp_path / "trace"),
    ]
    with real_model():
        done = subprocess.run(
            [*traced, PROGRAM, "batch"],
            input="\n".join(json.dumps(list(map(str, line))) for line in day),
            capture_output=True,
            text=True,
        )
        assert len(done.stdout.splitlines()) == len(day) and '"error"' not in done.stdout, done.stdout
        with Terminal(*traced[1:], PROGRAM, program=traced[0]) as terminal:
            terminal.wait_for("Say anything")
            terminal.send("Who is our CFO?")
            terminal.wait_for("tok/s")
            assert files_holding(folder, "otter") == files_holding(folder, "zabaleta") == []
            assert {stat.S_IMODE(path.stat().st_mode) for path in [folder, *folder.rglob("*")]} == {0o600, 0o700}
            terminal.quit()
    addresses = set(re.findall(r'(?:inet_addr\(|AF_INET6, )"([^"]+)"', (tmp_path / "trace").read_text()))
    assert addresses and all(ipaddress.ip_address(address).is_loopback for address in addresses), addresses


def test_a_crash_report_holds_no_chat_text(folder):
    with Terminal("-c", CRASH, program=sys.executable) as terminal:
        terminal.wait_for("Say anything")
        terminal.send("Zabaleta")
        terminal.wait_for(lambda text: "fault of its own" in text and terminal.process.poll() is not None)
        assert b"Zabaleta" not in terminal.raw.rpartition(b"\x1b[?1049l")[2]
    log = (folder / "faults.log").read_text()
    assert "ValueError" in log and "Zabaleta" not in log


def test_escape_sequences_from_a_model_an_import_or_a_tool_never_reach_the_terminal(cli, server, tmp_path):
    hostile = "\x1b]0;owned\x07\x9b31m\x1bPowned\x1b\\"
    cli("import", write(tmp_path / "c.json", [chatgpt("a", f"imported {hostile}") | {"title": f"title {hostile}"}]))
    cli("config", "set", "tool-suggestions", "on")
    tools.suggest_memory(cli.home, f"The launch {hostile} is near", None, f"seen {hostile}", f"a tool {hostile}")
    acted_on = re.compile(b"\x1b(\\]0|\\]52|Powned)|owned\x07|\xc2\x9b")
    for command in (["chat", "list"], ["chat", "export", 1], ["search", "imported"], ["memory", "show", 1]):
        assert not acted_on.search(output := run_program(*command, encoding=None).stdout) and b"owned" in output
    server.say("Hi \x1b", f"]52;c;owned\x07 {hostile} &#27;]0;owned `{hostile}` done")
    with Terminal() as terminal:
        terminal.wait_for("title")
        terminal.send("hello")
        terminal.wait_for("tok/s")
        terminal.press("ctrl+o")
        terminal.wait_for("Review 1")
        terminal.type("l")
        terminal.wait_for("14 days")
        terminal.type("l")
        terminal.wait_for("Filed by")
        terminal.press("enter")
        terminal.wait_for("Evidence")
        assert not acted_on.search(terminal.raw)
