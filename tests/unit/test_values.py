"""Exact comparison of values, and working out new ones."""

import pytest

from core.memory.values import difference, moved_clock, moved_number, substituted


@pytest.mark.parametrize(("old", "new", "wanted"), [
    ("Our budget is $5,000", "budget is 5k dollars", "none"),
    ("We have three vans", "we've got 3 vans", "none"),
    ("Standup is at 9:00am on Mondays", "standup 9am monday", "none"),
    ("Tom and Ann run it", "Ann and Tom run it", "none"),
    ("Our budget is $5,000", "Our budget is €5,000", "changed"),
    ("It is set to 18 degrees", "It is set to -18 degrees", "changed"),
    ("The crate is 20 kg", "The crate is 20 lbs", "changed"),
    ("Tomas reports to Greta", "Greta reports to Tomas", "changed"),
    ("Launch is 3 May", "Launch is 3 June", "changed"),
    ("Audit tomorrow (15 April 2027)", "Audit tomorrow (19 April 2027)", "changed"),
    ("Call at 9am", "Call at 9pm", "changed"),
    ("Notice is 3 weeks", "Notice is 3 months", "changed"),
    ("I drive a Golf (2019)", "I drive a Golf (2021)", "changed"),
    ("Standup is on Mondays", "Standup is on Mondays at 9", "added"),
])  # fmt: skip
def test_what_differs(old, new, wanted):
    assert difference(old, new) == wanted


@pytest.mark.parametrize(("text", "old", "new", "wanted"), [
    ("The rent is 100", "100", "1000", "The rent is 1000"),
    ("The rent is 1000", "100", "5", None),
    ("Budget: about €12k", "€12k", "15", "Budget: about €15k"),
    ("Budget: about 12k", "12k", "15000", "Budget: about 15000"),
    ("Rent is 1.5k", "1.5k", "950", "Rent is 950"),
    ("It is 180 cm long", "180", "160 cm", "It is 160 cm long"),
    ("It is 180 cm long", "180 cm", "160", "It is 160 cm long"),
    ("The fee is £40", "40", "£45", "The fee is £45"),
    ("My nephew is Jonah", "jonah", "Jonas", "My nephew is Jonas"),
])  # fmt: skip
def test_an_amendment_changes_only_its_value(text, old, new, wanted):
    assert substituted(text, old, new) == wanted


@pytest.mark.parametrize(("text", "amount", "sign", "wanted"), [
    ("Rent is 900", "75", 1, "Rent is 975"),
    ("The budget is $3,000", "$500", -1, "The budget is $2,500"),
    ("The budget is 12k", "500", 1, "The budget is 12.5k"),
    ("A coffee is 3.60", "20p", 1, "A coffee is 3.80"),
    ("The fee is 200", "10%", 1, "The fee is 220"),
    ("The rate is 4.5%", "1%", -1, "The rate is 3.5%"),
    ("v2 has 40 seats in 3 rooms", "six seats", 1, "v2 has 46 seats in 3 rooms"),
    ("We have 40 seats in 3 rooms", "2", 1, None),
    ("The trial is 3 days", "a week", 1, None),
    ("Rent is 900", "a bit", 1, None),
])  # fmt: skip
def test_a_change_by_an_amount_is_worked_out_only_when_one_number_can_be_meant(text, amount, sign, wanted):
    assert moved_number(text, amount, sign, []) == wanted


def test_a_time_of_day_moves_by_hours_and_minutes():
    assert moved_clock("We close at 4pm", "an hour", 1) == "We close at 5pm"
    assert moved_clock("Standup is at 9:15", "30 mins", -1) == "Standup is at 8:45"
    assert moved_clock("We close at 11pm", "2 hours", 1) is None


@pytest.mark.parametrize(
    ("old", "new", "wanted"),
    [
        ("The hall seats 250", "the hall seats two hundred and fifty", "none"),
        ("We have 42 members", "forty-two members", "none"),
        ("The fee is 1,500", "the fee is fifteen hundred", "none"),
        ("The loan is 20k", "the loan is twenty thousand", "none"),
        ("We have 42 members", "forty-three members", "changed"),
        ("The hall seats sixty", "the hall seats sixteen", "changed"),
    ],
)
def test_numbers_in_words_compare_with_figures(old, new, wanted):
    assert difference(old, new) == wanted
