"""The command line as a process: its output, its errors, and its installation."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.cli import run_program
from tests.support.terminal import Terminal

ROOT = Path(__file__).parents[3]


def test_a_batch_answers_each_line_and_outlives_errors():
    lines = [
        '["world", "add", "Atlas"]',
        "not json",
        '["nonsense"]',
        '["batch"]',
        "",
        '["memory", "show", 99999999999999999999999]',
        '["tell", "-"]',
        '["tell", "--", "--json"]',
    ]
    done = run_program("batch", input="\n".join(lines))
    replies = [json.loads(line) for line in done.stdout.splitlines()]
    assert done.returncode == 0 and ["error" in reply for reply in replies] == [
        False,
        True,
        True,
        True,
        True,
        True,
        False,
    ]


def test_an_error_exits_non_zero_in_either_form():
    for_people, for_programs = run_program("memory", "show", 7), run_program("memory", "show", 7, "--json")
    assert for_people.returncode == for_programs.returncode == 1
    assert json.loads(for_programs.stdout)["error"] in for_people.stderr and "memory list" in for_people.stderr
    assert "error" in json.loads(run_program("memory", "show", "seven", "--json").stdout)


def test_ask_streams_the_answer_alone_to_standard_output_and_takes_piped_input(server):
    server.say("Fine\x1b[2J.")
    done = run_program("ask", "The launch is on 3 May. Check this.", input="some piped notes")
    assert (
        done.stdout == "Fine.\n"
        and "Remembered: The launch is on 3 May" in done.stderr
        and "some piped notes" in server.last_request
    )
    run_program("ask", "-", input="\ufeffonly piped\r\n")
    assert server.chats[-1]["messages"][-1]["content"] == "only piped"


def test_export_round_trips_without_a_utf8_locale(tmp_path):
    plain = {"LANG": "C", "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    run_program("tell", "naïve 🙂", env=plain)
    assert "naïve 🙂" in run_program("chat", "export", 1, "-o", tmp_path / "chat.json", "--json", env=plain).stdout
    assert json.loads((tmp_path / "chat.json").read_bytes())["chat"]["messages"][0]["text"] == "naïve 🙂"
    assert "naïve 🙂" in run_program("chat", "export", 1, env=plain).stdout


def test_the_shell_completes_commands_and_worlds(cli):
    cli.worlds("Atlas")
    assert "_HEEDFUL_COMPLETE" in cli("completion", "zsh")["script"]
    for words, wanted in (("heedful mem", "memory"), ("heedful ask --world at", "Atlas")):
        asking = {"_HEEDFUL_COMPLETE": "bash_complete", "COMP_WORDS": words, "COMP_CWORD": str(words.count(" "))}
        assert run_program(env=asking).stdout.strip() == f"plain,{wanted}"


@pytest.mark.parametrize(("code", "unwanted"), [
    ("import core.chat.turn, core.upkeep.setup, core.upkeep.doctor", ["textual", "click", "rich"]),
    ("import tui.launch", ["numpy", "onnxruntime", "ollama", "river", "httpx", "keyring"]),
    ("from tui.cli.main import *; run(heedful, ['memory', 'list'], Session())", ["numpy", "textual", "ollama", "asyncio"]),
    ("from tui.cli.main import *; run(heedful, ['--help'], Session())", ["numpy", "textual", "ollama", "asyncio"]),
])  # fmt: skip
def test_heavy_libraries_are_loaded_only_where_needed(code, unwanted):
    loaded = (
        subprocess.check_output([sys.executable, "-c", f"{code}; import sys; print('\\n', *sys.modules)"], text=True)
        .splitlines()[-1]
        .split()
    )
    assert "core" in loaded and not set(unwanted) & set(loaded)


def test_the_demo_opens_with_full_panes_and_touches_no_home(folder):
    with Terminal("--demo", env={"NO_COLOR": "1"}) as terminal:
        terminal.wait_for("Coming up")
        terminal.wait_for("in Review")
        terminal.press("ctrl+o")
        terminal.wait_for(lambda text: "Prefers short answers" in text and re.search("(?i)aside 1", text))
        assert "Review 0" not in terminal.text
        assert terminal.quit() == 0 and b"38;2;143;184;222" not in terminal.raw
    assert not folder.exists()


def test_the_composer_opens_in_the_users_editor(tmp_path):
    editor = tmp_path / "editor"
    editor.write_text('#!/bin/sh\nprintf " and more" >> "$1"\n')
    editor.chmod(0o755)
    with Terminal(env={"EDITOR": str(editor)}) as terminal:
        terminal.wait_for("Say anything")
        terminal.type("typed")
        terminal.press("f9")
        terminal.wait_for("typed and more")


def test_installed_from_a_git_url_through_a_wheel_it_does_the_same_job(tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".*", "__pycache__", "starters", "assets"))
    git = ["git", "-C", source, "-c", "user.name=t", "-c", "user.email=t@example.org"]
    for arguments in (["init", "-q"], ["add", "."], ["commit", "-qm", "all"]):
        subprocess.run([*git, *arguments], check=True)
    subprocess.run(
        [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--target", site, f"git+file://{source}"],
        check=True,
    )
    shutil.rmtree(source)
    (tmp_path / "core").mkdir()  # the user's own project may have a package of the same name
    (tmp_path / "core" / "__init__.py").write_text("raise SystemExit")
    where = subprocess.check_output(
        [sys.executable, "-Pc", "import core; print(core.__file__)"], env={"PYTHONPATH": str(site)}, text=True
    )
    assert where.startswith(str(site))
    with Terminal(program=site / "bin" / "heedful", env={"PYTHONPATH": str(site)}, cwd=tmp_path) as terminal:
        terminal.wait_for("Say anything")
        terminal.send("The launch is on 3 May")
        terminal.wait_for("Remembered:")
        terminal.press("ctrl+o")
        terminal.wait_for("Recent 1")


def test_a_python_with_no_onnxruntime_is_named_before_anything_is_installed(tmp_path):
    python = tmp_path / "python"  # it makes an environment whose pip finds nothing
    python.write_text(
        f'#!/bin/sh\n[ "$1" = -m ] && mkdir -p "$3/bin" && ln -s {shutil.which("false")} "$3/bin/pip"\nexit 0\n'
    )
    python.chmod(0o755)
    make = ["make", "-s", "-C", ROOT, "run", f"PYTHON={python}", f"VENV={tmp_path / 'venv'}"]
    done = subprocess.run(make, capture_output=True, text=True)
    assert done.returncode and "No onnxruntime" in done.stdout and "Installing" not in done.stdout
    assert not (tmp_path / "venv").exists()
