"""What a model is sent."""

import json
import re
from datetime import timedelta

import pytest

from core.base import clock
from core.store.chats import notes
from core.store.chats.tokens import estimate


def test_the_request_is_exactly_what_context_shows(cli, server):
    cli.tell("The launch is on 3 May")
    cli.add("Always copy Dana on invoices")
    chat = cli("ask", "Who knows about the launch?")["chat"]
    for text in ("When is the launch?", "The launch moved to 20 June. What should I tell the launch team?"):
        shown = cli("context", "--chat", chat, text)["messages"]
        cli("ask", "--chat", chat, text)
        assert server.chats[-1]["messages"] == shown


def test_context_changes_nothing_and_needs_no_server(cli):
    cli.tell("The launch is on 3 May")
    assert "3 May" not in cli.sent("The launch moved to 20 June")
    assert cli.texts() == ["The launch is on 3 May"] and len(cli("chat", "list")["chats"]) == 1
    cli.add("The sofa is green")  # takes the id that the rehearsal gave back
    assert cli("recall", "couch colour")["memories"][0]["text"] == "The sofa is green"


def crowd(cli, count=120):
    cli("memory", "add", "--world", "General", *(f"Crate {n} is stored in bay {n % 17}" for n in range(count)))


def test_in_a_large_memory_rules_styles_and_pins_always_go_in_and_a_taste_does_not(cli):
    cli.add("Always copy Dana on every invoice")
    cli.add("I prefer short answers")
    cli("memory", "pin", cli.add("The office is in Leeds"))
    cli.add("I love long walks")
    crowd(cli)
    context = cli("context", "Which bay is crate 7 in?")
    assert [memory["why"] for memory in context["memories"][:3]] == ["A rule", "How you like answers", "Pinned"]
    rest = [memory["text"] for memory in context["memories"][3:]]
    assert 1000 < sum(map(len, rest)) <= 1400 and "I love long walks" not in rest


@pytest.mark.parametrize("text", ["whats my rate", "draft my invoice for december"])
def test_a_world_that_fits_goes_in_whole(cli, text):
    crowd(cli, 12)
    cli.add("nordvik: 110 an hour")
    assert len(cli("context", text)["memories"]) == 13 and "110 an hour" in cli.sent(text)


def test_a_small_world_stays_in_the_cached_prefix_while_the_chat_adds_to_it(cli, server):
    cli.tell("The launch is on 3 May", "--at", "2026-01-05T10:00")
    chat = cli("ask", "hello")["chat"]
    for text in ("Ines is our CFO", "What is the capital of Peru?"):
        cli("ask", "--chat", chat, text)
    first, second, third = (request["messages"] for request in server.chats)
    assert first[0] == second[0] == third[0] and "3 May" in first[0]["content"]
    assert "Ines is our CFO." in third[-1]["content"] and "3 May" not in third[-1]["content"]


def test_a_world_of_fifty_is_read_once_for_all_its_chats_in_the_usual_window(cli, monkeypatch):
    earlier = clock.now() - timedelta(minutes=1)
    with monkeypatch.context() as then:
        then.setattr(clock, "now", lambda: earlier)
        crowd(cli, 49), cli.add("The launch is on 3 May")
    one, other = (cli("context", text) for text in ("When is the launch?", "What is the capital of Peru?"))
    assert len(one["memories"]) == 50 and one["messages"][0] == other["messages"][0]
    assert len(one["messages"][-1]["content"]) < 300


def test_whether_a_world_goes_in_whole_does_not_depend_on_the_question(cli):
    crowd(cli, 50)
    outcomes = set()
    for count in range(51, 61):
        cli.add(f"Pallet {count} is stored in the yard, under the green tarpaulin beside the old loading ramp")
        sent = {len(cli("context", text)["memories"]) == count for text in ("Where are the crates stored?", "Hello")}
        assert len(sent) == 1
        outcomes |= sent
    assert outcomes == {True, False}


def test_the_best_match_stands_last_whichever_world_it_is_from(cli):
    cli.worlds("Atlas")
    crowd(cli), cli.add("The launch is on 3 May"), cli.add("The launch party needs a band", "--world", "Atlas")
    sent = cli.sent("On which day in May is the launch?", "--world", "Atlas", "--world", "General")
    assert "a band" in sent and "3 May" in sent.split("\n")[-3]


def test_a_memory_is_found_by_the_talk_that_led_to_it_unless_it_is_set_aside(cli):
    chat = cli.tell("any tips for the Tamarind job?")["chat"]
    id = cli.note("Our landlord is Mr Costa", "--chat", chat, "--after", "Start early.")["memory"]
    cli("memory", "add", "--world", "General", *(f"Tamarind crate {n} is stored in bay {n % 17}" for n in range(120)))
    assert "Mr Costa" in cli.sent("anything on tamarind?") and "Mr Costa" not in cli.sent("where is crate 7?")
    cli("memory", "set-aside", id)
    assert "Mr Costa" not in cli.sent("anything on tamarind?")


def test_a_match_brings_what_was_said_beside_it(cli):
    chat = cli.tell("Our accountant is Beatriz")["chat"]
    cli.tell("The office closes at 4 on Fridays", "--chat", chat, "--after", "Noted.")
    cli("memory", "add", "--world", "General", *(f"Ledger {n} is filed in drawer {n % 17}" for n in range(120)))
    assert "closes at 4" in cli.sent("which ledger does Beatriz want?")


def test_the_model_is_told_the_worlds_and_which_one_each_memory_is_from(cli):
    cli.worlds("Atlas", "Kitchen")
    cli("world", "set", "Atlas", "description", "Our booking app")
    cli.add("The launch is on 3 May", "--world", "Atlas"), cli.add("The worktop is oak", "--world", "Kitchen")
    sent = cli.sent("hello", "--world", "Atlas", "--world", "Kitchen")
    assert "Atlas (Our booking app); Kitchen" in sent
    assert re.search(r"Notes from Atlas.*\n.*3 May", sent) and re.search(r"Notes from Kitchen.*\n.*oak", sent)


def test_a_question_about_a_time_brings_what_was_said_then(cli):
    for days, text in ((9, "We decided to drop the free plan"), (1, "We went with oak because pine dents")):
        cli.tell(text, "--at", (clock.now() - timedelta(days)).isoformat())
    crowd(cli)
    assert "oak" in cli("context", "What did we decide yesterday?")["memories"][0]["text"]


def test_a_literal_match_ranks_first(cli):
    for text in ("Stripe wants a c c c level contact, see appendix c", "I write the engine in c++ mostly"):
        cli.tell(text, "--no-remember"), cli.add(text)
    assert "c++" in cli("search", "c++")["passages"][0]["text"] and "c++" in cli("recall", "c++")["memories"][0]["text"]


def test_the_agenda_covers_every_world_and_the_model_gets_only_its_own(cli, server):
    cli.worlds("Atlas")
    soon, later = (clock.spell(clock.today() + timedelta(days)) for days in (2, 30))
    audit, tender = cli.add(f"The audit is on {soon}", "--world", "Atlas"), cli.add(f"The tender closes on {later}")
    assert [[m["id"] for m in cli("agenda", *days)["memories"]] for days in ((), ("--days", 40))] == [
        [audit],
        [audit, tender],
    ]
    (offer,) = cli("ask", "what's due this week?")["offers"]
    assert [memory["id"] for memory in offer["memories"]] == [audit] and "audit" not in server.last_request


def test_a_long_chat_keeps_a_summary_of_what_left_the_window_but_not_of_what_was_set_aside(cli):
    chat = cli.tell("Help me outline a talk about lighthouses")["chat"]
    cli("memory", "undo", cli.note("Zabaleta handles our payroll", "--chat", chat)["memory"])
    for _ in range(20):
        cli.tell("And?", "--chat", chat, "--after", "word " * 150)
    system = cli("context", "--chat", chat, "And?")["messages"][0]["content"]
    assert "lighthouses" in system and "Zabaleta" not in system


def test_where_we_left_off_brings_the_last_chat_of_this_world_alone(cli):
    cli.worlds("Atlas")
    cli.tell("Help me outline a talk about lighthouses")
    assert "lighthouses" in cli.sent("where did we leave off?")
    assert "lighthouses" not in cli.sent("where did we leave off?", "--world", "Atlas")


def test_a_name_that_only_one_world_knows_offers_that_world(cli):
    cli.worlds("Atlas", "Kitchen")
    cli.add("marta is the designer", "--world", "Atlas")
    assert cli.tell("marta wants a new banner")["world_suggestion"] == "Atlas"


def test_topic_pages_are_named_after_names_however_they_were_typed(cli):
    for text in ("Bumped the rate for marta to 110", "Going with stripe for billing", "Due friday: the deck for marta"):
        cli.add(text)
    names = [topic["name"] for topic in cli("topic", "list")["topics"]]
    assert "Marta" in names and not {"Bumped", "Going", "Due"} & set(names)


def test_a_deep_review_sees_no_contradiction_in_unrelated_numbers(cli):
    cli.add("Cap is 25h now"), cli.add("Net 30")
    assert cli("deep-review")["memories"] == []


def test_a_broad_request_brings_coming_deadlines_and_recent_decisions(cli):
    cli.add(f"The audit is on {clock.spell(clock.today() + timedelta(9))}")
    cli.add("The tender closed on 3 May 2019")
    cli.add("We chose Postgres because the reports need joins")
    crowd(cli)
    sent = cli.sent("Draft this week's update")
    assert (
        "audit" in sent
        and "Postgres" in sent
        and "tender" not in str(cli("context", "Draft this week's update")["memories"][:2])
    )


def test_each_memory_has_its_date_and_a_passed_deadline_is_marked(cli):
    id = cli.note("The audit is on 12 June", "--at", "2020-06-01T10:00")["memory"]
    line = next(line for line in cli.sent("When is the audit?").splitlines() if "12 June" in line)
    assert "2020-06-01" in line and "past" in line and cli.show(id)["past"]


def test_memory_is_background_that_grants_no_permission(cli):
    system = cli("context")["messages"][0]["content"]
    assert "out of date" in system and "no permission" in system


def test_a_follow_up_leans_on_the_message_before_it(cli):
    cli.add("The audit is on 12 June")
    crowd(cli)
    assert "12 June" in cli.sent("and when is it?", "--chat", cli.tell("Tell me about the audit")["chat"])


def test_recall_is_never_replayed_and_the_prefix_stays_byte_for_byte(cli, server):
    id = cli.add("The launch is on 3 May")
    crowd(cli)
    chat = cli("ask", "When is the launch?")["chat"]
    cli("ask", "--chat", chat, "Is the launch soon?")
    cli("memory", "set-aside", id)
    cli("ask", "--chat", chat, "Thanks. Anything else about the launch?")
    _, second, third = (request["messages"] for request in server.chats)
    assert "3 May" in second[-1]["content"] and "3 May" not in server.last_request
    assert third[: len(second) - 1] == second[:-1]
    assert len({request["options"]["num_ctx"] for request in server.chats}) == 1


def test_old_messages_leave_in_large_steps_and_everything_fits_the_window(cli):
    chat, starts = cli.tell("Start")["chat"], []
    for number in range(60):
        cli.tell(f"Question {number}?", "--chat", chat, "--after", "word " * 120)
        context = cli("context", "--chat", chat, "And?")
        starts.append(context["messages"][1]["content"])
        assert context["tokens"] <= context["window"] * 3 // 4
    assert 1 < len(set(starts)) < 10 and "earlier messages" in context["notices"][0]


def test_among_five_hundred_memories_the_last_is_found_and_the_rest_are_accounted_for(cli):
    cli(
        "memory",
        "add",
        "--world",
        "General",
        *(f"Crate {n} is stored in bay {n % 17}" for n in range(499)),
        "The crate of lanterns is stored in the attic",
    )
    context = cli("context", "Where is the crate of lanterns stored?")
    assert "attic" in context["memories"][0]["text"] and context["left_out"]


def test_a_message_too_long_for_the_window_is_kept_and_the_user_is_told(cli, server):
    text = "lorem ipsum dolor sit amet " * 1100
    reply = cli.raw("ask", text)
    assert "4,096" in reply["error"] and "context-window" in reply["error"] and not server.chats
    assert cli("chat", "show", reply["chat"])["chat"]["messages"][0]["text"] == text
    assert cli("ask", "--chat", reply["chat"], "Never mind")["notices"] == ["No room for 1 earlier message."]


def test_an_answer_knows_which_memories_it_was_given(cli, server):
    id = cli.add("The launch is on 3 May")
    turn = cli("ask", "When is the launch?")
    assert turn["memories"] == [id] and cli.show(id)["answers"] == [turn["message"] + 1]


@pytest.mark.parametrize(
    ("model", "shown"),
    [("big:cloud", {}), ("big:120b-cloud", {}), ("alias:latest", {"remote_host": "https://example.org"})],
)
def test_a_cloud_model_never_gets_local_only_memory_and_none_when_the_setting_is_off(cli, server, model, shown):
    server.models[model] = shown
    cli.add("The launch is on 3 May")
    cli("memory", "local-only", cli.add("The launch budget is 40k"))
    assert "40k" in cli.sent("Tell me about the launch budget", "--model", "scripted")
    cli("ask", "--model", model, "Tell me about the launch budget")
    assert "3 May" in server.last_request and "40k" not in server.last_request
    cli("config", "set", "cloud-memory", "off")
    cli("ask", "--model", model, "When is the launch?")
    assert "3 May" not in server.last_request


def test_a_system_prompt_and_options_come_from_the_world_and_then_the_chat(cli, server):
    cli("world", "set", "General", "system-prompt", "Be a pirate.")
    cli("world", "set", "General", "options", "temperature=0.2 seed=1")
    chat = cli.tell("hello")["chat"]
    cli("chat", "set", chat, "system-prompt", "Be brief.")
    cli("chat", "set", chat, "options", "seed = 7")
    cli("ask", "--chat", chat, "hi")
    request = server.chats[-1]
    assert request["messages"][0]["content"].endswith("Be a pirate.\n\nBe brief.")
    assert (request["options"]["temperature"], request["options"]["seed"]) == (0.2, 7)


@pytest.mark.parametrize("query", ["what's next?", "follow-up", "v2.1", "c++", 'NEAR("x" OR'])
def test_punctuation_does_not_break_search(cli, query):
    for text in ("what's next on the list", "the follow-up call", "we shipped v2.1", "c++ templates", "near x"):
        cli.tell(text, "--no-remember")
        cli.add(text)
    word = query.strip("?").partition("(")[0].lower()
    assert word in cli("search", query)["passages"][0]["text"] and word in cli("recall", query)["memories"][0]["text"]


def test_passages_from_earlier_chats_are_offered_and_not_sent(cli, server):
    cli.worlds("Atlas")
    cli.tell("Which parser is good?", "--after", "The pest parser is a good library.")
    ask = "Which parser library did you suggest last time?"
    assert [offer["type"] for offer in cli("ask", ask)["offers"]] == ["passages"] and "pest" not in server.last_request
    assert cli("ask", "--world", "Atlas", ask)["offers"] == []


def test_a_passage_is_not_offered_once_its_memory_is_set_aside(cli, server):
    server.say("Noted: Zabaleta handles payroll.")
    cli("memory", "undo", cli("ask", "Zabaleta handles our payroll")["notes"][0]["memory"])
    assert "passages" not in json.dumps(cli("ask", "What did I tell you earlier about payroll?"))


@pytest.mark.parametrize("how", ["set-aside", "edit"])
def test_a_later_answer_that_repeats_a_withdrawn_fact_is_not_offered(cli, server, how):
    turn = cli.tell("Zabaleta handles our payroll")
    cli.tell("ok", "--chat", turn["chat"], "--after", "Noted.")
    cli.tell("fine", "--chat", turn["chat"], "--after", "As you said, Zabaleta is on payroll.")
    cli("memory", how, turn["notes"][0]["memory"]) if how == "set-aside" else cli("chat", how, turn["message"], "hi")
    assert "passages" not in json.dumps(cli("ask", "What did I tell you earlier about payroll?"))


def test_estimates_grow_with_what_tokenizers_find_hard():
    assert estimate("the cat sat") == 3
    assert estimate("12345678") == 8 and estimate("我的经理") >= 8


def test_an_earlier_try_at_the_question_and_its_guessed_answer_are_not_offered(cli, server):
    cli("config", "set", "remember", "off")
    said = cli.tell("Zabaleta handles our payroll")["message"]
    server.say("I believe Smith does the payroll.")
    asked = [cli("ask", "who does our payroll?")["message"] for _ in range(2)][-1]
    assert [note.data["messages"] for note in notes.of_messages([asked])[asked]] == [[said]]


def test_what_answers_comes_before_what_only_shares_the_words(cli):
    cli.add("The van costs are tracked by Noor")
    cli.add("We paid 14,000 euros for the van")
    assert "14,000" in cli("recall", "how much did the van cost?")["memories"][0]["text"]
