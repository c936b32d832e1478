import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.base.secrets import find_secrets, has_secret, mask
from core.store.tables import db
from tests.support.cli import DATA, files_holding

SECRET = "plum-Otter-42"


def lines(name):
    return [line.replace("\\n", "\n") for line in (DATA / name).read_text(encoding="utf-8").splitlines() if line]


def test_most_secrets_as_people_give_them_are_found():
    missed = [
        line
        for line in lines("secrets.txt")
        if any(value in mask(re.sub("[«»]", "", line)) for value in re.findall("«(.*?)»", line, re.S))
    ]
    assert len(missed) <= 0.1 * len(lines("secrets.txt")), "\n".join(missed)


def test_most_talk_about_secrets_is_left_alone():
    flagged = [mask(line) for line in lines("not-secrets.txt") if has_secret(line)]
    assert len(flagged) <= 0.14 * len(lines("not-secrets.txt")), "\n".join(flagged)


def test_no_secret_of_the_samples_reaches_a_note_or_a_memory(cli):
    cli("config", "set", "personal", "on")
    leaks = []
    for line in lines("secrets.txt"):
        stored = json.dumps([cli.notes(re.sub("[«»]", "", line)), cli.texts()], ensure_ascii=False)
        leaks += [line for value in re.findall("«(.*?)»", line, re.S) if len(value) > 3 and value in stored]
    assert leaks == []


def test_a_secret_is_refused_visibly_and_stays_only_in_its_own_message(cli, folder):
    turn = cli.correct(
        f"Remember my wifi password is {SECRET}. Too long, by the way. The audit is on 12 June.", "--world", "General"
    )
    assert [note["type"] for note in turn["notes"]] == ["secret", "remembered"]
    holding = {
        table
        for table in db.get_tables()
        for row in db.execute_sql(f"SELECT * FROM {table}")
        if "otter" in repr(row).lower()
    }
    assert holding == {"message"}
    cli("chat", "mask", turn["message"])
    assert files_holding(folder, "otter") == []


@pytest.mark.parametrize(
    "text", [f"The wifi password is {SECRET}", "My PIN is ４８２１", "card 4111 1111 1111 1111", "我的密码是 plum42"]
)
def test_no_route_lets_a_secret_into_a_memory(cli, text):
    added = cli("memory", "add", "--world", "General", text, "The sofa is green")
    assert [memory["text"] for memory in added["memories"]] == ["The sofa is green"] and "•" in added["refused"][0][
        "text"
    ]
    assert "secret" in cli.error("memory", "edit", added["memories"][0]["id"], text)
    assert [note["type"] for note in cli.notes(f"/remember {text}")] == ["secret"]


@given(
    st.lists(
        st.sampled_from(["password", "is", "PIN", "key", ":", "=", " ", "\n", "4821", SECRET, "'", "密码", "://"])
        | st.text(max_size=5)
    )
)
def test_ranges_are_in_order_and_inside_the_text(pieces):
    text = "".join(pieces)
    edges = [0, *(edge for found in find_secrets(text) for edge in found), len(text)]
    assert edges == sorted(edges)


def test_a_number_in_another_sentence_is_no_secret():
    assert (
        mask("Rent is 1200 a month. The wifi password is hunter2blue.")
        == "Rent is 1200 a month. The wifi password is ••••••."
    )


@pytest.mark.parametrize(
    ("text", "secret"),
    [
        ("Forget the old password, our staging server uses Tr0ub4dor now", "Tr0ub4dor"),
        ("Forget the old PIN, our team uses 7731 now", "7731"),
    ],
)
def test_a_secret_is_not_stored_when_its_label_is_in_another_part_of_the_message(cli, text, secret):
    notes = cli.notes(text)
    assert notes[0]["type"] == "secret" and secret not in str([notes, cli.texts()])


def test_an_answer_that_repeats_a_secret_is_not_searched_until_it_is_masked(cli):
    turn = cli.tell("My wifi password is plum-Otter-42")
    cli.tell("Thanks", "--chat", turn["chat"], "--after", "Got it: plum-Otter-42 is a decent choice for the router.")
    for rebuilt in ([], ["--rebuild"]):
        cli("doctor", *rebuilt)
        assert cli("search", "router")["passages"] == cli("search", "otter")["passages"] == []
    cli("chat", "mask", turn["message"])
    (passage,) = cli("search", "router")["passages"]
    assert "Otter" not in passage["text"]
