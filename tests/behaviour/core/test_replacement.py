"""Replacing, repeating, undoing and restoring."""

import pytest

from core.store.memories import cards, writer
from core.store.tables import MemoryRow

OLD, NEW, NEWER = "The launch is on 3 May", "The launch moved to 20 June", "The launch moved to 9 July"


def test_a_new_fact_sets_the_old_one_aside_and_names_both(cli):
    old = cli.note("Launch is 3 May")["memory"]
    note = cli.note("Launch moved to 20 June")
    assert (note["type"], note["replaces"]) == ("remembered", [old])
    sent = cli.sent("When is the launch?")
    assert "20 June" in sent and "3 May" not in sent


def test_a_reversal_keeps_the_new_and_sets_the_old_aside(cli):
    cli("config", "set", "personal", "on")
    cli.tell("I love running")
    cli.tell("I hate running now")
    assert (cli.texts(), cli.texts("set-aside")) == (["I hate running now"], ["I love running"])


def test_another_attribute_of_the_same_subject_replaces_nothing(cli):
    cli.tell("Ines is our CFO")
    assert cli.note("Ines also runs the book club")["replaces"] == []
    assert len(cli.texts()) == 2


def test_a_repeat_adds_evidence_and_makes_no_second_memory(cli):
    cli("config", "set", "personal", "on")
    first, second = cli.note("My dog is called Miso"), cli.note("my dog is called Miso!")
    assert (second["type"], second["memory"]) == ("known", first["memory"])
    assert len(cli.show(first["memory"])["evidence"]) == 2
    assert cli.note("My dog's name is Miso")["type"] == "known"


def test_the_same_words_on_another_day_are_no_repeat(cli):
    cli.tell("The audit is tomorrow", "--at", "2027-04-14T10:00")
    assert cli.note("The audit is tomorrow", "--at", "2027-04-20T10:00")["replaces"]


def test_replacing_an_approved_memory_is_asked_about(cli):
    old = cli.add(OLD)
    note = cli.note(NEW)
    assert (note["reason"], note["replaces"], cli.texts()) == ("replaces-approved", [old], [OLD])
    assert cards.awaiting_replacement([old]) == {old} and "may have changed" not in cli.sent("When is the launch?")
    cli("decide", note["question"], "remember")
    assert (cli.texts(), cli.texts("set-aside"), cards.awaiting_replacement([old])) == ([NEW], [OLD], set())


def test_keep_both_replaces_nothing(cli):
    cli.add(OLD)
    cli("decide", cli.note(NEW)["question"], "keep-both")
    sent = cli.sent("When is the launch?")
    assert OLD in sent and NEW in sent


def test_a_replacement_in_one_world_leaves_the_old_memory_in_its_others(cli):
    cli.worlds("Atlas")
    old = cli.note(OLD, "--world", "Atlas", "--world", "General")["memory"]
    cli.tell(NEW, "--world", "Atlas")
    assert cli.show(old)["states"] == {"Atlas": "set-aside", "General": "memory"}


def test_a_replacement_is_one_transaction(cli, monkeypatch, faults_expected):
    cli.tell(OLD)
    monkeypatch.setattr(writer.placing, "retire", lambda *_: 1 / 0)
    assert cli.error("tell", NEW)
    assert cli.texts() == [OLD] and [memory["text"] for memory in cli("recall", "launch")["memories"]] == [OLD]


def test_undo_sets_aside_and_brings_back_what_was_replaced(cli):
    cli.tell(OLD)
    cli("memory", "undo", cli.note(NEW)["memory"])
    assert (cli.texts(), cli.texts("set-aside")) == ([OLD], [NEW])


def test_undoing_the_middle_of_a_chain_brings_nothing_stale_back(cli):
    _, middle, last = (cli.note(text)["memory"] for text in (OLD, NEW, NEWER))
    cli("memory", "undo", middle)
    assert cli.texts() == [NEWER]
    cli("memory", "undo", last)
    assert cli.texts() == [OLD]


@pytest.mark.parametrize("restored", [0, 1])
def test_restore_sets_aside_what_replaced_it(cli, restored):
    ids = [cli.note(text)["memory"] for text in (OLD, NEW, NEWER)]
    cli("memory", "remember", ids[restored])
    assert cli.texts() == [(OLD, NEW)[restored]]
    cli("memory", "remember", ids[2])
    assert cli.texts() == [NEWER]


def test_saying_a_set_aside_fact_again_is_a_new_statement(cli):
    first = cli.note(OLD)["memory"]
    cli("memory", "undo", first)
    again = cli.note(OLD)
    assert again["type"] == "remembered" and again["memory"] != first


def test_editing_a_message_undoes_what_came_of_it_and_reads_it_afresh(cli):
    cli.tell(OLD)
    cli("chat", "edit", cli.tell(NEW)["message"], "Ines is our CFO")
    assert (cli.texts(), cli.texts("set-aside")) == (["Ines is our CFO", OLD], [NEW])


def test_a_memory_that_another_message_supports_survives_an_edit(cli):
    first, second = cli.tell(OLD), cli.tell(OLD)
    cli("chat", "edit", first["message"], "hello")
    assert cli.texts() == [OLD]
    cli("chat", "edit", second["message"], "hello")
    assert cli.texts() == []


def test_a_replacement_is_as_private_and_as_pinned_as_what_it_replaces(cli):
    old = cli.note(OLD)["memory"]
    cli("memory", "local-only", old), cli("memory", "pin", old)
    memory = cli.show(cli.note(NEW)["memory"])
    assert memory["local_only"] and memory["pinned"]


def test_older_words_do_not_overwrite_newer_ones(cli):
    first = cli.tell(OLD)
    cli.tell(NEW)
    assert cli("chat", "edit", first["message"], f"{OLD}.")["notes"][0]["type"] == "question" and cli.texts() == [NEW]


def test_answering_questions_out_of_order_leaves_the_latest_in_force(cli):
    cli.add(OLD)
    for question in reversed([cli.note(text)["question"] for text in (NEW, NEWER)]):
        cli("decide", question, "remember")
    assert cli.texts() == [NEWER]


def test_a_bare_new_value_amends_what_was_just_remembered(cli):
    note = cli.note("Sorry, I meant 4 May.", "--chat", cli.tell(OLD)["chat"])
    assert note["type"] == "remembered"
    assert (cli.texts(), cli.texts("set-aside")) == (["The launch is on 4 May"], [OLD])


def test_a_change_by_an_amount_that_cannot_be_worked_out_keeps_the_value_that_it_is_counted_from(cli):
    cli.tell(vague := "The launch is in the spring")
    assert [note["replaces"] for note in cli.notes("The launch got pushed back a week")] == [
        []
    ] and vague in cli.texts()


def test_restore_sets_aside_a_replacement_that_is_in_about_you(cli):
    cli("config", "set", "personal", "paused")
    old = cli("decide", cli.note("I live in Porto")["question"], "remember")["memory"]["id"]
    cli("config", "set", "personal", "on")
    new = cli("decide", cli.note("I live in Lisbon now")["question"], "remember")["memory"]
    assert new["scopes"] == ["About you"] and cli.texts() == [new["text"]]
    cli("memory", "remember", old)
    assert cli.texts() == ["I live in Porto"] and "Porto" in cli.sent("Where do I live?")


def test_what_a_moon_says_over_a_local_only_memory_is_local_only(cli):
    cli("world", "add", "Moon", "--parent", "General"), cli("world", "set", "Moon", "parent-context", "on")
    cli("memory", "local-only", cli.note("The budget is 40,000 euros")["memory"])
    assert cli.show(cli.note("The budget is now 55,000 euros", "--world", "Moon")["memory"])["local_only"]


def test_an_amended_time_keeps_the_day_that_was_first_meant(cli):
    chat = cli.tell("The audit is tomorrow at 3pm", "--at", "2027-04-14T23:58")["chat"]
    amended = cli.note("Sorry, I meant 4pm", "--chat", chat, "--at", "2027-04-15T00:01")["text"]
    assert "4pm" in amended and "15 April 2027" in amended


def test_a_moved_chat_neither_overwrites_newer_words_nor_doubles_a_memory(cli):
    cli.worlds("Atlas")
    chat = cli.tell("The launch is on 3 May. Ines is our CFO.", "--at", "2020-01-01T09:00")["chat"]
    cli.tell("The launch is on 20 June. Ines is our CFO.", "--world", "Atlas")
    cli("chat", "move", chat, "--world", "Atlas")
    assert sorted(cli.texts()) == ["Ines is our CFO", "The launch is on 20 June"]


def test_a_memory_of_two_things_is_not_replaced_unasked_for_one_of_them(cli):
    id = cli.note("The launch is on 3 May")["memory"]
    MemoryRow.update(text="The launch is on 3 May and the press get a preview").where(MemoryRow.id == id).execute()
    note = cli.note("The launch moved to 20 June")
    assert (note["reason"], note["replaces"]) == ("unsure", [id])
