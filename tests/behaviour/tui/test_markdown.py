"""Answers as they are set on screen."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.pilot import running
from tui.markdown import Typesetter, console_for

COLOURS = dict.fromkeys(["primary", "secondary", "success", "accent", "error", "surface", "text-muted"], "#888888")
PIECES = ["word ", "\n", "\n\n", "- ", "1. ", "2", "```", "# ", "> ", "    ", "| a | b |", "|-|-|", "---", "**", "我"]


def shown(text, width=40, typesetter=None):
    return [line.text.rstrip() for line in (typesetter or Typesetter(console_for(COLOURS), width)).lines(text)]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=25), st.integers(1, 5))
def test_an_answer_looks_the_same_however_it_was_chunked(pieces, size):
    text, growing = "".join(pieces), Typesetter(console_for(COLOURS), 40)
    for end in range(0, len(text), size):
        growing.lines(text[:end])
    assert shown(text, typesetter=growing) == shown(text)


def test_tags_brackets_and_long_code_lines_lose_nothing():
    assert shown("List<int> [/notes/x] :smile:") == ["List<int> [/notes/x] :smile:", ""]
    assert "".join(shown(f"```python\n{'x' * 100}\n```")).count("x") == 100


@pytest.mark.parametrize("text", ["42.", "[1]: https://example.invalid", "a line\nanother", "|a|\n|-|\n|b|spare|"])
def test_what_markdown_would_drop_or_join_is_shown_as_written(text):
    assert shown(text) == [*text.split("\n"), ""]


def test_no_cell_of_a_table_is_cut():
    assert "".join(shown(f"| a | b |\n|-|-|\n| {'x' * 60} | y |")).count("x") == 60
    wide = "|".join("abcdef") + "\n" + "|".join("-" * 6) + "\n" + "|".join("123456")
    assert shown(wide)[:2] == ["a: 1", "b: 2"]


async def test_a_click_copies_a_link_and_a_selection_copies_its_words(cli, server):
    server.say("See [the plan](https://example.invalid/plan) for more")
    async with running(cli.home) as ui:
        await ui.send("hello")
        await ui.click("the plan")
        assert ui.app.clipboard == "https://example.invalid/plan"
        answer = ui.chat.transcript.latest.views[-1]
        answer.text_select_all()
        await ui.see(whole := "See the plan (https://example.invalid/plan) for more")
        assert ui.app.screen.get_selected_text().strip() == whole


async def test_a_key_on_the_last_line_can_be_clicked(cli):
    async with running(cli.home) as ui:
        await ui.click("^o Worlds")
        await ui.see("Recently learned")
