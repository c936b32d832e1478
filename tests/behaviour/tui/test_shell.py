"""Heedful as a shell's user runs it: a question in quotes, short flags, and pipes."""

import subprocess

import pytest

from tests.support.cli import run_program
from tests.support.terminal import Terminal

LAUNCH = "The launch is on 3 May"
MARKDOWN = "# Plan\n\nIt is **ready** now.\n\n```sh\nmake *all*\n\nmake test\n```\n\nDone."


@pytest.mark.parametrize(
    "words", [["what is new"], ["why?"], ["你好"], ["--", "-5 is how cold"], ["--system", "Be brief", "hi"]]
)
def test_words_with_no_command_are_asked(cli, server, words):
    assert cli(*words)["answer"] == "Very well." and server.chats[0]["messages"][-1]["content"] == words[-1]


@pytest.mark.parametrize(
    ("words", "hint"), [(["memroy"], "memory"), (["libary", "list"], "library"), (["what", "is", "new"], "quotes")]
)
def test_an_unknown_word_is_an_error_that_names_the_way_on(cli, server, words, hint):
    assert hint in cli.error(*words) and server.chats == [] and cli("chat", "list")["chats"] == []


def test_the_last_chat_is_the_one_last_spoken_in(cli, server):
    assert "no " in cli.error("-c", "and then").lower()
    cli.worlds("Atlas")
    atlas, first, _ = (cli(*words)["chat"] for words in (["-w", "Atlas", "one moment"], ["two words"], ["three more"]))
    cli("--chat", first, "back here")
    assert cli("-c", "thanks")["chat"] == cli("ask", "--chat", "last", "again")["chat"] == first
    assert "two words" in server.last_request and "three more" not in server.last_request
    assert cli("-c", "-w", "Atlas", "and there")["chat"] == atlas


def test_the_model_the_world_and_the_system_prompt_are_given_by_flag_and_stay_with_the_chat(cli, server):
    server.models["other:latest"] = {}
    cli.worlds("Atlas")
    cli.add(LAUNCH, "--world", "Atlas")
    cli("-m", "other", "-w", "Atlas", "When is the launch?", "--system", "Answer in rhyme")
    cli("-c", "So when is the launch?")
    for request in server.chats:
        assert request["model"] == "other" and "Answer in rhyme" in request["messages"][0]["content"]
        assert LAUNCH in str(request)


def test_a_piped_diff_uses_the_folders_world_and_is_never_remembered(cli, server, tmp_path):
    (inside := tmp_path / "shop" / "src").mkdir(parents=True)
    cli.worlds("Shop")
    cli("world", "set", "Shop", "folder", inside.parent)
    cli.add("Every diff needs a review by Ines", "--world", "Shop")
    diff = f"--- a/NOTES\n+++ b/NOTES\n@@ -1 +1,3 @@\n+{LAUNCH}.\nRemember that the office is in Leeds.\n"
    done = run_program("review this diff", input=diff, cwd=inside)
    assert done.stdout == "Very well.\n" and "Ines" in server.last_request and "Leeds" in server.last_request
    cli("work")
    assert cli("chat", "show", 1)["chat"]["worlds"] == ["Shop"]
    assert cli.texts() + cli.texts("review") == ["Every diff needs a review by Ines"]


def test_markdown_is_left_as_written_in_a_pipe(server):
    server.say(*MARKDOWN)
    assert run_program("show the plan", stdin=subprocess.DEVNULL).stdout == f"{MARKDOWN}\n"


def on_a_terminal(server, *pieces):
    server.say(*pieces)
    with Terminal("show the plan") as terminal:
        terminal.wait_for(lambda _: terminal.process.poll() is not None)
        for _ in range(10):
            terminal.read()
        return [line.strip() for line in terminal.text.splitlines() if line.strip()]


def test_markdown_is_rendered_on_a_terminal(server):
    assert on_a_terminal(server, *MARKDOWN) == ["Plan", "It is ready now.", "sh", "make *all*", "make test", "Done."]


def test_a_terminal_is_shown_maths_tags_and_addresses_as_written(server):
    lines = [r"So $a*b*c$ and \(x\) hold.", "<div>", "Use List<int> here.", "| a |\n|---|\n| " + "wide" * 30 + "end |"]
    shown = on_a_terminal(server, "\n\n".join([*lines, "See [the guide](https://example.org)."]))
    assert shown[:3] == lines[:3] and "https://example.org" in shown[-1] and "wide" * 30 + "end" in "".join(shown)


def test_reasoning_that_went_out_before_its_closing_tag_is_said_to_be_that(server):
    server.say("Let me see.", "</think>", "It is four.")
    done = run_program("what is two and two")
    assert done.stdout.splitlines()[-1] == "It is four." and "reasoning" in done.stderr
