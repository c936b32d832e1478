"""Switches, Review, cards, and deleting."""

from datetime import timedelta

import pytest

from core.base import clock
from core.manage.coming_up import coming_up
from core.store.chats import chats
from tests.support.cli import files_holding

OLD, NEW = "The launch is on 3 May", "The launch moved to 20 June"


def test_remember_what_i_say_off_stops_capture_and_deletes_nothing(cli):
    cli.tell(OLD)
    cli("config", "set", "remember", "off")
    assert cli.notes("Ines is our CFO") == [] and cli.texts() == [OLD]
    assert cli.note("Remember that Ines is our CFO")["type"] == "remembered"


def test_review_before_remembering_replaces_nothing_until_approved(cli):
    cli.tell(OLD)
    cli("world", "set", "General", "review-first", "on")
    note = cli.note(NEW)
    assert (note["type"], cli.texts(), cli.note(NEW)["memory"]) == ("review", [OLD], note["memory"])
    assert "20 June" not in cli.sent("When is the launch?")
    cli("memory", "remember", note["memory"])
    assert (cli.texts(), cli.texts("set-aside")) == ([NEW], [OLD])


def test_remembering_from_review_can_choose_where(cli):
    cli.worlds("Atlas")
    cli("world", "set", "General", "review-first", "on")
    assert cli("memory", "remember", cli.note(OLD)["memory"], "--world", "Atlas")["memory"]["states"] == {
        "Atlas": "memory"
    }


def test_use_memory_and_add_to_memory_are_separate(cli):
    assert cli.note(OLD, "--no-memory")["type"] == "remembered"
    assert "3 May" not in cli.sent("When is the launch?", "--no-memory")
    assert cli.notes("Ines is our CFO. Remember that the sofa is green.", "--no-remember") == []
    assert "3 May" in cli.sent("When is the launch?", "--no-remember")


def test_a_temporary_chat_reads_memory_and_is_never_stored(cli, server, folder):
    cli.add(OLD)
    server.say("A quokka answer")
    turn = cli("ask", "--temporary", "Ines Zabaleta is our CFO. When is the launch?")
    assert turn["chat"] is None and "3 May" in server.last_request
    assert files_holding(folder, "Zabaleta") == files_holding(folder, "quokka") == []


def test_a_fork_does_not_contribute_its_copied_messages_again(cli):
    turn = cli.tell(OLD)
    fork = cli("chat", "fork", turn["chat"])["chat"]["id"]
    assert [message["text"] for message in cli("chat", "show", fork)["chat"]["messages"]] == [OLD]
    assert len(cli.show(turn["notes"][0]["memory"])["evidence"]) == len(cli("search", "launch")["passages"]) == 1


def test_a_scenario_remembers_and_replaces_nothing_and_an_outcome_is_set_aside(cli):
    cli.tell(OLD)
    turn = cli.tell(NEW, "--scenario")
    cli.tell("Forget that the launch is on 3 May", "--chat", turn["chat"])
    outcome = cli.note("/remember we hire two testers", "--chat", turn["chat"])
    assert (turn["notes"], outcome["type"], cli.texts()) == ([], "set-aside", [OLD])
    assert cli("memory", "remember", outcome["memory"])["memory"]["origin"] == "scenario"


def test_an_edit_keeps_identity_and_history_and_approves(cli):
    id = cli.note(OLD)["memory"]
    memory = cli("memory", "edit", id, "The party is on 4 May")["memory"]
    assert (memory["id"], memory["approved"], memory["quote"]) == (id, True, "The party is on 4 May")
    assert any(OLD in change["text"] for change in cli.show(id)["changes"])
    assert "4 May" in cli.sent("When is the party?")


@pytest.mark.parametrize(
    "action", [["pin"], ["local-only"], ["set-aside"], ["undo"], ["remember"], ["move", "--about-you"]]
)
def test_every_change_is_logged(cli, action):
    id = cli.note(OLD)["memory"]
    cli("memory", *action, id)
    assert len(cli.show(id)["changes"]) > 1


def test_recalling_one_end_of_a_relationship_brings_the_link(cli):
    assert cli.show(cli.add("The launch depends on the hiring plan"))["kind"] == "relationship"
    assert "depends on" in cli.sent("Draft a tweet for the launch, upbeat and with two hashtags")
    assert "depends on" in cli.sent("Who should review the hiring plan before Monday's board meeting?")


def test_coming_up_lists_near_deadlines_and_what_waits_in_review(cli):
    for text, days in (("The audit is on", 3), ("The tender closes on", 200), ("The report was due on", -3)):
        cli.add(f"{text} {clock.spell(clock.today() + timedelta(days))}")
    cli("world", "set", "General", "review-first", "on")
    cli.tell("Ines is our CFO")
    soon = coming_up(cli.home.settings)
    assert [card.text[:9] for card in soon.deadlines] == ["The audit"]
    assert [(world.name, count) for world, count in soon.waiting] == [("General", 1)]


def test_deleting_a_chat_keeps_its_memories_with_a_note_and_drops_its_review_cards(cli):
    turn = cli.tell(OLD)
    cli("world", "set", "General", "review-first", "on")
    cli.tell("Ines is our CFO", "--chat", turn["chat"])
    cli("chat", "delete", "--yes", turn["chat"])
    memory = cli.show(turn["notes"][0]["memory"])
    assert memory["quote"] == OLD and "deleted" in memory["source"] and cli.texts("review") == []


def test_delete_for_good_leaves_the_text_in_no_file(cli, folder):
    turn = cli.tell("The Zabaleta audit is on 12 June")
    id = turn["notes"][0]["memory"]
    cli("memory", "remember", id)
    cli("memory", "edit", id, "The Zabaleta audit is on 13 June")
    cli("chat", "delete", "--yes", turn["chat"])
    assert files_holding(folder, "zabaleta")
    cli("memory", "delete", "--yes", id)
    assert files_holding(folder, "zabaleta") == []


def test_deleting_asks_unless_told_yes(cli):
    assert "--yes" in cli.error("memory", "delete", cli.add(OLD))
    assert "--yes" in cli.error("chat", "delete", cli.tell("hello")["chat"])
    assert cli.texts() == [OLD]


@pytest.mark.parametrize("second", ["He charges us 900 a day.", "He must always be copied on every invoice."])
@pytest.mark.parametrize("edited", [False, True])
def test_delete_for_good_reaches_the_words_that_named_someone_for_another_memory(cli, folder, second, edited):
    turn = cli.tell("The supplier we use in Århus is Jensen.")
    first = turn["notes"][0].get("memory") or cli("decide", turn["notes"][0]["question"], "remember")["memory"]["id"]
    assert "Jensen" in cli.note(second, "--chat", turn["chat"])["text"]
    if edited:
        cli("memory", "edit", first, "Something else")
    cli("chat", "edit", turn["message"], "hello")
    cli("memory", "delete", "--yes", first)
    assert files_holding(folder, "supplier we use") == []


def test_a_rule_that_is_edited_is_still_a_rule(cli):
    id = cli.add("Always copy Ines on every invoice")
    assert cli("memory", "edit", id, "Copy Ines and Tom on invoices")["memory"]["kind"] == "rule"
    assert "Ines and Tom" in cli.sent("What is the capital of Peru?")


def test_a_chat_is_found_by_its_title_in_any_letter_case(cli):
    cli.tell("Émile's plan")
    assert [chat.title for chat in chats.recent(search="émile")] == ["Émile's plan"]
