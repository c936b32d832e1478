"""The lines under an answer leave it room, and are read at a glance."""

from datetime import timedelta

import pytest

from core.base import clock
from tests.support.pilot import running
from tests.support.terminal import Terminal
from tui import safe

LONG = "The launch of the new booking app for our dental clinics in the north of Portugal is on 3 May"


async def test_a_receipt_is_one_line_until_it_has_focus_and_recedes_after_the_next_turn(cli, server):
    async with running(cli.home) as ui:
        await ui.send(LONG)
        await ui.see("Remembered: The launch", "… · in General Undo ^g")
        (line,) = ui.chat.transcript.latest.notes.lines
        assert line.size.height == 1
        await ui.press("shift+tab")
        await ui.see(f"Remembered: {LONG} in General", "Undo u")
        await ui.press("escape")
        await ui.send("hello")
        await ui.not_see("Undo")
        assert line.size.height == 1 and line.query_one(".text").styles.text_opacity < 1


async def test_a_question_is_one_line_and_keeps_its_buttons_while_it_is_open(cli, server):
    async with running(cli.home) as ui:
        await ui.send("Always copy Dana on every invoice that goes to a customer outside the European Union")
        await ui.see("Make it a rule? Always copy Dana", "Remember ^r Not now ^n")
        (line,) = ui.chat.transcript.latest.notes.lines
        await ui.send("hello")
        await ui.see("Remember Not now")
        assert line.size.height == 1


async def test_a_change_shows_old_and_new_and_its_world_at_80_columns(cli, server):
    cli.tell("The kitchen budget is 14,000 euros")
    async with running(cli.home) as ui:
        await ui.send("The kitchen budget is now 16,500 euros")
        await ui.see("Updated: The kitchen budget", "14,000 → now 16,500", "in General Undo ^g")


@pytest.mark.parametrize(
    ("old", "new", "room", "shown"),
    [
        ("The launch is on 3 May", "The launch is on 20 June", 80, "The launch is on 3 May → 20 June"),
        ("The new office is in York for now", "The new office is in Hull for now", 26, "The new… York → Hull…"),
        ("We use Postgres", "SQLite it is", 80, "We use Postgres → SQLite it is"),
        ("Ines is CFO", "Ines is acting CFO", 80, "Ines is CFO → Ines is acting CFO"),
    ],
)
def test_the_words_that_changed_are_the_last_to_be_cut(old, new, room, shown):
    assert safe.changed(old, new, room).plain == shown


async def test_a_note_of_several_lines_has_the_whole_width_and_its_buttons_below(cli, server):
    cli.tell("Which parser is good?", "--after", "The pest parser is a good library.")
    async with running(cli.home) as ui:
        await ui.send("Which parser library did you suggest last time?")
        await ui.see("Add them and answer again")
        assert "The pest parser is a good library." in ui.text
        assert ui.text.index("pest parser") < ui.text.index("Add them")


async def test_a_question_shows_enough_of_its_text_to_answer_it_by(cli, server):
    async with running(cli.home) as ui:
        await ui.send("I'm a freelance illustrator based in Ghent")
        await ui.see("About you? I'm a freelance illustrator", "turns on personal memory")


async def test_a_receipt_that_is_cut_short_keeps_the_date_that_was_worked_out(cli, server):
    async with running(cli.home) as ui:
        await ui.send("The quarterly fire safety inspection of the north warehouse is tomorrow")
        await ui.see(f"… ({clock.spell(clock.today() + timedelta(days=1))}) · in General")


def test_undo_straight_after_enter_is_for_the_message_just_sent(cli, server):
    with Terminal() as terminal:
        terminal.wait_for("scripted")
        terminal.send("Ines is our CFO"), terminal.wait_for("tok/s")
        terminal.type("The launch is on 3 May"), terminal.wait_for("3 May")
        terminal.type("\r\x07"), terminal.wait_for("Undone")
    assert cli.texts("memory") == ["Ines is our CFO"]


@pytest.mark.parametrize("room", range(24, 80, 5))
def test_a_changed_day_never_shows_half_of_a_date(room):
    old, new = (f"Leo has the dentist on {day} at 3" for day in ("tuesday (5 January 2027)", "friday (8 January 2027)"))
    shown = safe.changed(old, new, room).plain
    assert "tuesday → friday" in shown and shown.count("(") == shown.count(")")
