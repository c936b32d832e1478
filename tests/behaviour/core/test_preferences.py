"""Corrections, and the preferences that they become."""

from datetime import date, timedelta

import pytest

SHORT, LONG = "Prefers short answers", "Prefers long, detailed answers"


def correct(cli, text="too long", day=0, *options):
    return cli.correct(text, "--at", f"{date(2031, 1, 1) + timedelta(day)}T10:00", *options)


def thrice(cli, text="too long", day=0, *options):
    return [correct(cli, text, day, *options) for _ in range(3)][-1]


def count(turn):
    return next(offer["count"] for offer in turn["offers"] if offer["type"] == "correction")


@pytest.mark.parametrize(
    ("text", "kinds"),
    [
        ("wall of text", ["shorter"]),
        ("shortr pls", ["shorter"]),
        ("no table this time", ["prose"]),
        ("less formal please", ["casual"]),
        ("use metric units", ["other"]),
        ("Drop the users table", []),
        ("Which is the shorter route?", []),
        ("the shorter route", []),
        ("Thanks, that table was perfect", []),
    ],
)
def test_a_correction_of_form_is_recognised_and_given_kinds(cli, text, kinds):
    assert cli.correct(text)["corrections"] == kinds


def test_there_is_no_correction_without_an_answer(cli):
    assert cli.tell("too long")["corrections"] == []


def test_the_correcting_clause_is_no_fact_and_the_rest_is_read_as_usual(cli):
    turn = cli.correct("Stop using emoji. The audit is on 12 June.")
    assert turn["corrections"] == ["no_emoji"] and [note["text"] for note in turn["notes"]] == [
        "The audit is on 12 June"
    ]


def test_three_in_thirty_days_become_a_preference_with_the_three_as_evidence(cli):
    turns = [correct(cli, text, day) for text, day in (("too long", 0), ("shorter please", 10), ("wall of text", 30))]
    assert list(map(count, turns)) == [1, 2, 3]
    (note,) = turns[-1]["notes"]
    memory = cli.show(note["memory"])
    assert (note["type"], memory["text"], memory["origin"], memory["approved"]) == ("learned", SHORT, "learned", False)
    assert [evidence["quote"] for evidence in memory["evidence"]] == ["too long", "shorter please", "wall of text"]
    assert thrice(cli, day=31)["notes"] == [] and cli.texts() == [SHORT]


def test_it_is_followed_from_the_next_answer_on(cli, server):
    correct(cli), correct(cli)
    chat = cli("ask", "hello")["chat"]
    cli("chat", "set", chat, "title", "t")
    cli.tell("too long", "--chat", chat, "--at", "2031-01-02T10:00")
    cli("ask", "What is a comet?")
    assert SHORT in server.chats[-1]["messages"][-1]["content"]


def test_corrections_further_apart_in_other_worlds_or_of_one_answer_do_not_add_up(cli):
    cli.worlds("Atlas")
    assert [count(correct(cli, day=day)) for day in (0, 20, 40)] == [1, 2, 2]
    turn = correct(cli, "too long", 40, "--world", "Atlas")
    assert [count(cli.tell("shorter", "--chat", turn["chat"], "--at", "2031-02-10T11:00")) for _ in range(2)] == [1, 1]
    assert cli.texts() == []


def test_when_all_three_concerned_one_type_of_request_it_says_so(cli):
    for question in (
        "Compare Postgres and MySQL",
        "What's the difference between yoga and pilates?",
        "Python vs Go, which is better?",
    ):
        turn = cli.correct("put that in a table", "--chat", cli.tell(question)["chat"])
    assert turn["notes"][0]["text"] == "Prefers tables for comparisons"
    for question in ("How do I change a tyre?", "How do I bleed a radiator?", "How can I set up a VPN?"):
        turn = cli.correct("give me numbered steps", "--chat", cli.tell(question)["chat"])
    assert cli.texts() == ["Prefers numbered steps for how-to questions", "Prefers tables for comparisons"]


def test_other_corrections_are_grouped_by_meaning(cli):
    turns = [
        cli.correct(text) for text in ("use metric units", "in French please", "km, not miles", "in Celsius please")
    ]
    assert list(map(count, turns)) == [1, 1, 2, 3] and cli.texts() == ["Prefers metric units"]


def test_it_replaces_a_conflicting_learned_preference(cli):
    old = thrice(cli)["notes"][0]["memory"]
    assert thrice(cli, "too short, more detail please")["notes"][0]["replaces"] == [old]
    assert cli.texts() == [LONG]


@pytest.mark.parametrize("cause", ["approved", "written", "review-first"])
def test_it_waits_in_review_behind_an_approved_preference_or_the_switch(cli, cause):
    if cause == "approved":
        cli("memory", "remember", thrice(cli, "too short, more detail please")["notes"][0]["memory"])
    elif cause == "written":
        cli.add("Always give long, detailed answers")
    else:
        cli("world", "set", "General", "review-first", "on")
    note = thrice(cli)["notes"][0]
    thrice(cli)
    assert (note["type"], cli.texts("review")) == ("review", [SHORT])
    cli("memory", "remember", note["memory"])
    assert cli.texts() == [SHORT]


def test_once_set_aside_it_is_not_learned_again_until_thirty_quiet_days(cli):
    cli("memory", "set-aside", thrice(cli)["notes"][0]["memory"])
    assert all(thrice(cli, day=day)["notes"] == [] for day in (1, 25, 50))
    assert [count(correct(cli, day=81)) for _ in range(3)] == [1, 2, 3] and cli.texts() == [SHORT]


def test_a_different_correction_on_its_axis_lets_it_be_learned_afresh(cli):
    cli("memory", "undo", thrice(cli)["notes"][0]["memory"])
    correct(cli, "use bullet points")
    assert thrice(cli)["notes"] == []
    correct(cli, "too short, more detail please")
    assert [count(correct(cli)) for _ in range(3)] == [1, 2, 3] and cli.texts() == [SHORT]


@pytest.mark.parametrize("how", [("learning", "mark", "none"), ("chat", "edit", "thanks")])
def test_taking_back_one_of_the_three_undoes_the_preference_and_keeps_the_other_two(cli, how):
    cli(*how[:2], thrice(cli)["message"], how[2])
    assert cli.texts() == []
    assert correct(cli, "shorter please")["notes"][0]["type"] == "learned"


def test_not_a_correction_trains_the_model(cli):
    cli("learning", "mark", cli.correct("cut it down")["message"], "none")
    assert cli.correct("cut it down")["corrections"] == []
    assert cli.correct("too long")["corrections"] == ["shorter"]


def test_a_private_phrase_is_recognised_after_three_marks(cli):
    for text in ("bonsai it", "can you bonsai that", "bonsai please"):
        assert cli("learning", "mark", cli.correct(text)["message"], "shorter")["corrections"] == ["shorter"]
    cli.restart()
    assert cli.correct("ok, bonsai this one")["corrections"] == ["shorter"]
    assert cli.correct("How often should I water a bonsai tree in winter?")["corrections"] == []


@pytest.mark.parametrize("options", [("--temporary",), ("--scenario",), ("--no-remember",), ()])
def test_nothing_is_counted_where_nothing_is_learned(cli, options):
    cli("config", "set", "learn", "on" if options else "off")
    thrice(cli, "too long", 0, "--world", "General", *options)
    assert cli.texts() == [] and not any(learner["examples"] for learner in cli("learning", "show")["learners"])
