from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.memory.dates import anchor, due_date, unanchored

WEDNESDAY = date(2027, 4, 14)


@pytest.mark.parametrize(
    ("words", "added"),
    [
        ("is tomorrow", "15 April 2027"),
        ("is the day after tomorrow", "16 April 2027"),
        ("is on Friday", "16 April 2027"),
        ("is this Friday", "16 April 2027"),
        ("is next Friday", "23 April 2027"),
        ("is Tuesday next week", "20 April 2027"),
        ("was on Monday", "12 April 2027"),
        ("is in two weeks", "28 April 2027"),
        ("was 3 days ago", "11 April 2027"),
        ("is at the end of the month", "30 April 2027"),
        ("is on the 3rd", "3 May 2027"),
        ("is next month", "May 2027"),
        ("is next week", "week of 19 April 2027"),
    ],
)
def test_a_relative_date_is_followed_by_its_calendar_date(words, added):
    assert anchor(f"The audit {words}", WEDNESDAY, is_deadline=True) == f"The audit {words} ({added})"


@pytest.mark.parametrize(
    "words",
    ["is on 3/4", "is every Friday", "is on Fridays", "is on Friday 7 May", "is on the 31st", "is on the 3rd floor"],
)
def test_what_is_ambiguous_recurring_or_already_dated_stays_as_typed(words):
    assert anchor(f"The audit {words}", WEDNESDAY, is_deadline=True) == f"The audit {words}"


@pytest.mark.parametrize(
    ("text", "due"),
    [
        ("Launch is 3 May", date(2027, 5, 3)),
        ("Launch is January 9th", date(2028, 1, 9)),
        ("The lease was signed on 9 January", date(2027, 1, 9)),
        ("Launch moved from 20 June to 3 May", date(2027, 5, 3)),
        ("Launch is 2029-02-03", date(2029, 2, 3)),
        ("Launch is 31 February", None),
        ("Launch is 3/4", None),
    ],
)
def test_due_dates(text, due):
    assert due_date(text, WEDNESDAY) == due


WORDS = [
    "in",
    "999",
    "a",
    "years",
    "ago",
    "next",
    "last",
    "the",
    "31st",
    "of",
    "month",
    "Friday",
    "May",
    "0",
    "9999",
    "tomorrow",
    "end",
]


@given(st.lists(st.sampled_from(WORDS) | st.text("ſİKa1-", max_size=4)), st.dates(date(1970, 1, 1), date(9000, 1, 1)))
def test_anchoring_only_ever_adds_dates(words, said):
    text = " ".join(words)
    anchored = anchor(text, said, is_deadline=True)
    due_date(anchored, said)
    assert unanchored(anchored).startswith(text) or "ago" in text


def test_a_date_in_the_reason_is_not_the_deadline():
    assert due_date("The site is due by 29 Jan because the shop opens on 1 Feb", date(2027, 1, 1)) == date(2027, 1, 29)
