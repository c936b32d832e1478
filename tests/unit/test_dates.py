"""The days that a date span names."""

from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.base.clock import next_repeat
from core.memory.dates import anchor, due, unanchored

WEDNESDAY = date(2027, 4, 14)


@pytest.mark.parametrize(("label", "words", "added"), [
    ("date", "tomorrow", "15 April 2027"),
    ("date", "the day after tomorrow", "16 April 2027"),
    ("date", "Friday", "16 April 2027"),
    ("date", "this Friday", "16 April 2027"),
    ("date", "next Friday", "23 April 2027"),
    ("date", "Tuesday next week", "20 April 2027"),
    ("date", "tmrw morning", "15 April 2027"),
    ("past", "Monday", "12 April 2027"),
    ("date", "in two weeks", "28 April 2027"),
    ("date", "two weeks after next Monday", "3 May 2027"),
    ("past", "3 days ago", "11 April 2027"),
    ("date", "the end of the month", "30 April 2027"),
    ("date", "the 3rd", "3 May 2027"),
    ("date", "next month", "May 2027"),
    ("date", "next week", "week of 19 April 2027"),
])  # fmt: skip
def test_a_relative_date_is_followed_by_its_calendar_date(label, words, added):
    assert anchor(f"Audit: {words}", [(label, words)], WEDNESDAY) == f"Audit: {words} ({added})"


@pytest.mark.parametrize(("text", "details"), [
    ("on 3/4", [("date", "3/4")]),
    ("every Friday", [("every", "every Friday")]),
    ("on Friday 7 May", [("date", "Friday 7 May")]),
    ("on Friday, 7 May", [("date", "Friday"), ("date", "7 May")]),
    ("on the 31st", [("date", "the 31st")]),
    ("not Friday", [("was", "Friday")]),
    ("a fix in 3 days", []),
    ("the Friday after the move", [("date", "the Friday after the move")]),
])  # fmt: skip
def test_what_is_ambiguous_recurring_already_dated_or_no_date_stays_as_typed(text, details):
    assert anchor(text, details, WEDNESDAY) == text


def test_a_date_that_is_counted_from_another_is_never_taken_for_that_one():
    text = "It ends two weeks after next Monday"
    assert anchor(text, [("date", "two weeks"), ("date", "next Monday")], WEDNESDAY) == f"{text} (3 May 2027)"


def test_a_new_date_is_worked_out_against_the_one_that_it_changes():
    december, launch = date(2026, 12, 20), date(2027, 5, 3)
    assert anchor("now the 15th", [("date", "the 15th")], december, launch) == "now the 15th (15 May 2027)"
    assert anchor("now Friday", [("date", "Friday")], december, launch) == "now Friday"


@pytest.mark.parametrize(("details", "wanted"), [
    ([("date", "3 May")], (date(2027, 5, 3), "")),
    ([("date", "January 9th")], (date(2028, 1, 9), "")),
    ([("past", "9 January")], (date(2027, 1, 9), "")),
    ([("was", "20 June"), ("date", "3 May")], (date(2027, 5, 3), "")),
    ([("date", "29 Jun"), ("date", "1 Jul")], (date(2027, 6, 29), "")),
    ([("date", "2029-02-03")], (date(2029, 2, 3), "")),
    ([("date", "end of June")], (date(2027, 6, 30), "")),
    ([("date", "June")], (None, "")),
    ([("date", "31 February")], (None, "")),
    ([("date", "3/4")], (None, "")),
    ([("every", "the 7th of each month")], (date(2027, 1, 7), "month")),
    ([("every", "every Friday")], (date(2027, 4, 16), "week")),
    ([("every", "each 1 June")], (date(2027, 6, 1), "year")),
    ([("every", "every other Friday")], (None, "")),
])  # fmt: skip
def test_due_dates(details, wanted):
    assert due(" and ".join(words for _, words in details), details, WEDNESDAY) == wanted


@pytest.mark.parametrize(("first", "every", "wanted"), [
    (date(2027, 1, 31), "month", date(2027, 4, 30)),
    (date(2027, 1, 1), "week", date(2027, 4, 16)),
    (date(2026, 4, 14), "year", WEDNESDAY),
    (date(2027, 6, 7), "month", date(2027, 6, 7)),
])  # fmt: skip
def test_the_next_date_of_what_repeats(first, every, wanted):
    assert next_repeat(first, every, WEDNESDAY) == wanted


WORDS = "in 999 a years ago next last the 31st of month Friday May 0 9999 tomorrow end after each"


@given(
    st.lists(st.sampled_from(WORDS.split()) | st.text("ſİKa1-", max_size=4), min_size=1).map(" ".join),
    st.sampled_from(["date", "past", "every"]),
    st.dates(date(1970, 1, 1), date(9000, 1, 1)),
)
def test_anchoring_only_ever_adds_dates(words, label, said):
    anchored = anchor(words, [(label, words)], said)
    due(anchored, [(label, words)], said)
    assert anchored.startswith(words) and (unanchored(anchored) == words or "ago" in words or "999" in words)
