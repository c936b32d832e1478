"""What is remembered, what is asked about, and what is left alone."""

import pytest

PASTE = (
    "Summarise these notes:\nThe audit is on 12 June.\nInes owns the billing service.\nWe chose Stripe for payments."
)


def test_a_durable_fact_is_remembered_at_once_with_its_words(cli):
    memory = cli.show(cli.note("fyi the audit is on 12 June")["memory"])
    assert (memory["text"], memory["quote"]) == ("The audit is on 12 June", "the audit is on 12 June")
    assert (memory["kind"], memory["origin"], memory["approved"]) == ("deadline", "said", False)
    assert cli.texts("recent") == [memory["text"]]


def test_recently_learned_holds_only_what_arrived_on_its_own_in_fourteen_days(cli):
    cli.tell("Ines is our CFO", "--at", "2020-01-01T10:00")
    cli.add("The office is in Leeds")
    assert cli.texts("recent") == []


def test_each_fact_is_its_own_memory_without_the_request(cli):
    notes = cli.notes("The audit is on 12 June. Ines owns the billing service, can you draft a reminder for her?")
    assert [note["text"] for note in notes] == ["The audit is on 12 June", "Ines owns the billing service"]


def test_a_decision_keeps_its_reason(cli):
    assert (
        cli.note("We chose Postgres because the reports need joins.")["text"]
        == "We chose Postgres because the reports need joins"
    )


def test_a_memory_is_understandable_alone(cli):
    assert [n["text"] for n in cli.notes("Ines is our new CFO. She approves all the invoices.")][
        -1
    ] == "Ines approves all the invoices"
    before = cli.texts()
    cli.tell("He manages the Leeds warehouse.")
    assert cli.texts() == before and len(before) == 2


def test_a_relative_date_gets_its_calendar_date_from_the_time_of_the_message(cli):
    assert "15 April 2027" in cli.note("The audit is tomorrow", "--at", "2027-04-14T23:30-08:00")["text"]


def test_an_ambiguous_date_stays_as_typed(cli):
    memory = cli.show(cli.note("The tax return is due on 3/4")["memory"])
    assert (memory["text"], memory["due"]) == ("The tax return is due on 3/4", None)


@pytest.mark.parametrize(
    "text",
    [
        "What's 17 times 4?",
        "Is the launch on 3 May?",
        "What if the launch slipped to 20 June?",
        "Suppose our budget is 2 million. We hire ten people. What then?",
        "I think the audit might be in June, not sure",
        "I'm so tired today",
        "I'm running late, stuck on the train",
        "Pretend you are a pirate. Our ship sails on 3 May.",
        "Water boils at 100 degrees Celsius.",
        "hey, what's up",
        PASTE,
        "```\nThe audit is on 12 June.\n```",
        "> Remember that the audit is on 12 June.",
    ],
)
def test_only_the_users_own_statements_count(cli, text):
    assert cli.notes(text) == []
    assert cli.texts() == []


def test_an_answer_is_never_stored_as_a_fact(cli, server):
    server.say("Use Postgres. The launch is on 3 May.")
    cli("ask", "Suggest a database")
    assert cli.texts() == []


def test_recalled_text_is_not_stored_again(cli, server):
    cli.add("I live in Porto")
    for _ in range(5):
        server.say("I live in Porto.")
        cli("ask", "Where do I live?")
    assert "Porto" in server.last_request and cli.texts() == ["I live in Porto"]


@pytest.mark.parametrize(
    "question", ["Who owns the billing service?", "who owns the billing service", "Ines owns the billing service?"]
)
def test_a_question_about_a_memory_brings_it_and_is_no_repeat(cli, server, question):
    cli.add("Ines owns the billing service")
    assert cli("ask", question)["notes"] == [] and "Ines owns the billing service." in server.last_request


def test_attached_material_is_not_remembered(cli, server, tmp_path):
    (tmp_path / "notes.txt").write_text("The audit is on 12 June.")
    cli("ask", "--attach", tmp_path / "notes.txt", "What does this say?")
    assert "12 June" in server.last_request and cli.texts() == []


def test_pasted_notes_are_offered_for_review(cli):
    turn = cli.tell(PASTE)
    assert [offer["type"] for offer in turn["offers"]] == ["pasted"] and cli.texts("review") == []
    cli("chat", "file", turn["message"])
    assert "The audit is on 12 June" in cli.texts("review") and cli.texts() == []


def test_a_standing_instruction_is_asked_about(cli):
    note = cli.note("Always copy Dana on every invoice")
    assert (note["type"], note["reason"]) == ("question", "rule")
    assert cli("decide", note["question"], "remember")["memory"]["approved"]


def test_ignoring_a_question_stores_nothing_and_it_can_be_answered_later(cli):
    turn = cli.tell("I live in Porto")
    assert [cli.texts(state) for state in ("memory", "review", "set-aside")] == [[], [], []]
    assert "Porto" in cli.sent("Where do I live?", "--chat", turn["chat"])
    assert cli("decide", turn["notes"][0]["question"], "not-now") == {"memory": None}
    cli.restart()
    first, again = (cli("decide", turn["notes"][0]["question"], "remember")["memory"]["id"] for _ in range(2))
    assert first == again and cli.texts() == ["I live in Porto"]


@pytest.mark.parametrize(
    "text",
    [
        "Remember that the sky over Leeds is grey",
        "/remember the sky over Leeds is grey",
        "The sky over Leeds is grey. Remember that.",
    ],
)
def test_an_explicit_request_to_remember_is_approval(cli, text):
    memory = cli.show(cli.note(text)["memory"])
    assert (memory["text"].lower(), memory["approved"]) == ("the sky over leeds is grey", True)


@pytest.mark.parametrize(
    "text",
    [
        "Remember when we talked about boats?",
        "Remember to add a title.",
        "Forget it.",
        "I always forget how to tie a tie",
    ],
)
def test_those_words_are_not_always_commands(cli, text):
    cli.add("We talked about boats")
    turn = cli.tell(text)
    assert (turn["notes"], turn["offers"]) == ([], [])
    assert cli.texts() == ["We talked about boats"]


def test_a_bare_remember_that_offers_a_card_from_the_last_answer(cli):
    turn = cli.correct("remember that")
    assert [offer["type"] for offer in turn["offers"]] == ["draft"] and cli.texts() == []


def test_forget_sets_aside_and_keeps_it_out_of_the_next_chat(cli):
    id = cli.note("We use Jira")["memory"]
    note = cli.note("Forget that we use Jira")
    assert (note["type"], note["memory"], cli.texts("set-aside")) == ("set-aside", id, ["We use Jira"])
    assert "Jira" not in cli.sent("What do we use for tickets?")


def test_forget_asks_which_when_several_match(cli):
    ids = {cli.add("The audit is on 12 June"), cli.add("Ines runs the audit")}
    (offer,) = cli.tell("/forget the audit")["offers"]
    assert {memory["id"] for memory in offer["memories"]} == ids and cli.texts("set-aside") == []


def test_what_do_you_remember_is_answered_by_the_app(cli):
    cli.add("The audit is on 12 June")
    cli.add("The sofa is green")
    (offer,) = cli.tell("What do you remember about the audit?")["offers"]
    assert [memory["text"] for memory in offer["memories"]] == ["The audit is on 12 June"]


def test_other_scripts_are_stored_unchanged_and_found_by_keyword(cli):
    assert cli.note("Remember: 我的经理叫王芳")["text"] == "我的经理叫王芳"
    for text in ("会议在星期五举行", "Наш бухгалтер — Ирина", "हमारा दफ़्तर पुणे में है"):
        cli.add(text)
    for query, wanted in (("王芳", "我的经理叫王芳"), ("ирина", "Наш бухгалтер — Ирина"), ("पुणे", "हमारा दफ़्तर पुणे में है")):
        assert cli("recall", query)["memories"][0]["text"] == wanted
    assert "王芳" in cli.sent("我的经理是谁？")


@pytest.mark.parametrize(
    "text",
    ["我们的发布会在五月三日", "Die Steuerprüfung findet am 12. Juni statt", "Nuestro presupuesto es de 40.000 euros"],
)
def test_a_fact_in_another_language_is_kept_as_it_was_said(cli, text):
    assert cli.note(text)["text"] == text


def test_a_memory_may_have_ten_thousand_characters_and_no_more(cli):
    longest = ("The wall is white. " * 600)[:9999] + "."
    added = cli("memory", "add", "--world", "General", longest, longest + "!", " ")
    assert [memory["text"] for memory in added["memories"]] == [longest]
    assert "10,000" in added["refused"][0]["reason"] and len(added["refused"]) == 2
    assert "10,000" in cli.tell(f"Remember that {longest} too")["offers"][0]["text"]


def test_an_explicit_request_also_stands_alone_and_leaves_a_question_out(cli):
    assert (
        cli.notes("Marta is our lawyer. Remember that she charges 900 a day.")[0]["text"] == "Marta charges 900 a day"
    )
    assert (
        cli.note("Remember: the depot is in Leeds. What is the capital of France?")["text"] == "the depot is in Leeds"
    )


def test_a_request_to_remember_two_facts_makes_two_approved_memories(cli):
    cli.tell("Remember that the launch is on 3 May and Ines is our CFO")
    found = {memory["text"]: memory["approved"] for memory in cli("memory", "list")["memories"]}
    assert found == {"The launch is on 3 May": True, "Ines is our CFO": True}


def test_a_short_request_to_remember_works_before_a_long_paste(cli):
    cli.tell("Remember that the launch is on 3 May.\n\n" + "lorem ipsum dolor. " * 700)
    assert cli.texts() == ["the launch is on 3 May"]


def test_a_request_to_remember_in_an_archived_world_is_answered(cli):
    cli.worlds("Atlas")
    chat = cli.tell("hello", "--world", "Atlas")["chat"]
    cli("world", "set", "Atlas", "archived", "on")
    assert "archived" in cli.tell("Remember that the launch is on 3 May", "--chat", chat)["offers"][0]["text"]


def test_editing_a_request_to_forget_brings_the_memory_back(cli):
    cli.add("We use Jira")
    cli("chat", "edit", cli.tell("Forget that we use Jira")["message"], "hello")
    assert cli.texts() == ["We use Jira"]


def test_a_paste_that_opens_with_forget_forgets_nothing(cli):
    cli.add("We use Jira")
    cli.tell("Forget that we use Jira. " + "lorem ipsum dolor. " * 120)
    assert cli.texts() == ["We use Jira"]


def test_a_bare_forget_asks_about_what_was_just_remembered(cli):
    chat = cli.tell("The launch is on 3 May")["chat"]
    (offer,) = cli.tell("/forget", "--chat", chat)["offers"]
    assert [memory["text"] for memory in offer["memories"]] == cli.texts() == ["The launch is on 3 May"]


def test_a_filler_at_the_end_is_no_part_of_a_memory(cli):
    assert cli.note("The launch is on 3 May btw")["text"] == "The launch is on 3 May"


def test_clipped_notes_under_a_heading_are_offered_for_review_and_the_heading_is_not(cli):
    turn = cli.tell("Summarise these notes:\nMinutes, 2 March\n- Audit booked for 12 June\n- Noor wants weekly reports")
    cli("chat", "file", turn["message"])
    assert cli.texts() == [] and sorted(cli.texts("review")) == [
        "Audit booked for 12 June",
        "Noor wants weekly reports",
    ]


def test_a_rule_and_the_reason_before_it_are_both_kept(cli):
    reason, rule = cli.notes("Dana hates attachments, so always paste the text into her emails")
    assert (reason["text"], rule["reason"]) == ("Dana hates attachments", "rule")


def test_no_fact_in_the_middle_of_several_is_passed_over(cli):
    facts = ["The launch depends on the security review", "Support opens at 8am on weekdays", "Ines is our CFO"]
    assert [note["text"] for note in cli.notes(". ".join(facts) + ".")] == facts
