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


def test_code_names_its_language_and_marks_where_a_line_wraps():
    label, first, wrapped, second, _ = shown(f"```python\n{'x' * 50}\ny = 1\n```")
    assert (label.strip(), first[0], wrapped[0], second) == ("python", " ", "↪", " y = 1")


@pytest.mark.parametrize("text", [r"$a*b*c_1 \, d_2$", r"\(x^2\) \[\{y\}\]", "2*3*4 and x**2 + y**2", "$$a_1 * b_1$$"])
def test_maths_keeps_its_signs(text):
    assert shown(text) == [text, ""]


def test_prices_are_not_maths():
    assert shown("From **$5** to **$10**") == ["From $5 to $10", ""]


def test_a_table_has_columns_and_a_nested_list_its_levels():
    head, _, row, _ = shown("| Name | Cost |\n|-|-|\n| oak | 40 |")
    assert head.index("Cost") == row.index("40") > 4
    lines = shown("1. one\n   - two\n     - three\n2. four")[:-1]
    one, two, three, four = (line.index(line.split()[-1]) for line in lines)
    assert one == four < two < three


def test_a_long_link_loses_nothing():
    address = "https://example.invalid/" + "q" * 90
    for text in (address, f"- [it]({address})"):
        assert address in "".join(line.strip() for line in shown(text))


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


async def test_an_answer_follows_a_change_of_theme(cli, server):
    server.say("```\nx = 1\n```")
    async with running(cli.home) as ui:
        await ui.send("hello")
        await ui.send("again")
        y = next(y for y, line in enumerate(ui.text.splitlines()) if "x = 1" in line)
        for theme, ground in (("heedful-light", "#f1efe9"), ("heedful-dark", "#1e2128")):
            ui.app.theme = theme
            await ui.until(lambda ground=ground: ui.app.screen.get_style_at(5, y).bgcolor.name == ground)


async def test_a_key_on_the_last_line_can_be_clicked(cli):
    async with running(cli.home) as ui:
        await ui.click("^o Worlds")
        await ui.see("Overview Memory Recent")
