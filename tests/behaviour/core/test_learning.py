"""Routing, kept suggestions, composer suggestions, and the examples behind them."""

import threading

import numpy as np
import pytest

from core.chat import offers
from core.home import trainer
from core.learning import suggestions
from core.store.chats import chats, notes
from core.store.chats.conversation import Conversation
from core.store.chats.model import Chat
from core.store.tables import NoteRow, SnapshotRow
from learners.online.kept import KeptLearner
from learners.online.routing import RoutingLearner
from tests.support.cli import ANSWER

CHATS = {
    "Kitchen": [
        "Which worktop suits a kitchen?",
        "How do I tile a kitchen wall?",
        "Is an induction hob worth it?",
        "Where should the kitchen sink go?",
    ],
    "Running": [
        "How do I train for a marathon?",
        "Which running shoes last?",
        "What pace for a long run?",
        "How do I avoid shin splints when running?",
    ],
}
ABOUT_RUNNING = "How long should my marathon training runs be?"
TOOLS = [
    f"We use {tool}"
    for tool in ("Jira for tickets", "Slack for chat", "Figma for design", "Notion for docs", "GitLab for code")
]
TOOLS += [
    f"We use {tool}"
    for tool in ("Zoom for calls", "Xero for accounts", "Sentry for errors", "Asana for tasks", "Miro for boards")
]


def examples(cli, name):
    return cli("learning", "show", name)["learners"][0]["recent"]


@pytest.fixture
def routed(cli):
    cli.worlds(*CHATS)
    for world, texts in CHATS.items():
        for text in texts:
            cli.tell(text, "--world", world)
    return cli


def test_it_offers_a_better_world_and_never_moves_a_chat_unasked(routed):
    turn = routed.tell(ABOUT_RUNNING)
    assert turn["world_suggestion"] == "Running" and routed("chat", "show", turn["chat"])["chat"]["worlds"] == [
        "General"
    ]
    assert routed.tell(ABOUT_RUNNING, "--chat", turn["chat"])["world_suggestion"] is None
    assert routed.tell(ABOUT_RUNNING, "--world", "Running")["world_suggestion"] is None
    assert routed.tell("What is the capital of Peru?")["world_suggestion"] is None


@pytest.mark.parametrize(("answer", "label"), [(offers.accept_move, "Running"), (offers.decline, "General")])
def test_accepting_and_refusing_teach_and_ignoring_does_not(routed, answer, label):
    turn = routed.tell(ABOUT_RUNNING)
    assert len(examples(routed, "routing")) == 8
    answer(
        routed.home,
        Conversation(chats.get(turn["chat"])),
        notes.get(NoteRow.get(NoteRow.message_id == turn["message"]).id),
    )
    assert [examples(routed, "routing")[0][key] for key in ("text", "label")] == [ABOUT_RUNNING, label]


def test_routing_follows_a_world_that_is_renamed_archived_or_deleted(routed):
    routed("world", "set", "Running", "name", "Sport")
    assert routed("route", ABOUT_RUNNING)["suggestion"] == "Sport"
    routed("world", "set", "Sport", "archived", "on")
    assert routed("route", ABOUT_RUNNING)["suggestion"] is None
    routed("world", "delete", "--yes", "Sport")
    assert {example["label"] for example in examples(routed, "routing")} == {"Kitchen"}


def test_a_new_world_can_be_suggested_from_its_name_and_description(routed):
    routed("world", "add", "Thesis", "--description", "My research on soil bacteria and fungi")
    assert routed("route", "How do fungi affect bacteria in the soil?")["suggestion"] == "Thesis"


def test_a_move_takes_memories_and_counts_along_and_restores_what_they_replaced(cli):
    cli.worlds("Atlas")
    cli.tell("The launch is on 3 May")
    chat = cli.tell("The launch moved to 20 June")["chat"]
    cli.tell("The launch moved to 9 July", "--chat", chat)
    cli.correct("too long", "--chat", chat)
    cli("chat", "move", chat, "--world", "Atlas")
    assert cli.texts("memory", "--world", "General") == ["The launch is on 3 May"]
    assert cli.texts("memory", "--world", "Atlas") == ["The launch moved to 9 July"]
    assert cli("learning", "show")["corrections"] == [{"world": "Atlas", "style": "shorter", "count": 1}]


def test_undoing_one_sort_of_fact_stops_it_being_remembered_and_leaves_the_rest(cli):
    cli.worlds(*map(str, range(len(TOOLS))))
    outcomes = []
    for world, text in enumerate(TOOLS):
        outcomes.append(notes := cli.notes(text, "--world", world))
        for note in notes:
            cli("memory", "undo", note["memory"]) if "memory" in note else cli("decide", note["question"], "not-now")
    assert [notes[0]["type"] for notes in outcomes[:2]] == ["remembered"] * 2
    assert not any(note["type"] == "remembered" for notes in outcomes[-3:] for note in notes)
    assert cli.note("The audit is on 12 June")["type"] == "remembered"


def test_review_is_ordered_by_what_this_user_keeps(cli):
    cli("world", "set", "General", "review-first", "on")
    said = [
        "The audit is on 12 June",
        "We host the API on Hetzner",
        "We use Postgres for the API",
        "We deploy the API with Docker",
    ]
    ids = [cli.note(text)["memory"] for text in said]
    for id in ids[1:3]:
        cli("memory", "set-aside", id)
    assert cli.texts("review") == [said[0], said[3]]


def test_only_explicit_choices_train(cli):
    cli.tell("I live in Porto")
    cli("memory", "set-aside", cli.note("The audit is on 12 June", "--at", "2020-01-01T10:00")["memory"])
    cli.tell("The launch is on 3 May")
    cli.tell("The launch moved to 20 June")
    assert [bool(learner["examples"]) for learner in cli("learning", "show")["learners"]] == [False] * 4


def suggested(cli, world_id=2, after=None):
    conversation = Conversation(chats.get(cli.tell(after)["chat"]) if after else Chat((world_id,)))
    return conversation, suggestions.suggest(cli.home, conversation)


def test_recurring_prompts_are_completed_and_recurring_follow_ups_offered(cli):
    for _ in range(2):
        cli.tell("What are the risks?", "--chat", cli.tell("Draft the weekly update")["chat"], "--after", ANSWER)
    cli.tell("Draw a cat")
    assert [s.text for s in suggested(cli)[1].completions("dra")] == ["Draft the weekly update"]
    assert [s.text for s in suggested(cli, after="Plan the offsite")[1].follow_ups] == ["What are the risks?"]


def test_suggestions_hold_no_secret_no_fact_and_nothing_from_another_scope(cli):
    cli.worlds("Atlas")
    for _ in range(2):
        cli.tell("Use the password plum-Otter-42 to log in")
        cli.tell("The launch is on 3 May")
        cli.tell("I live in Porto")
        cli.tell("List the Atlas risks", "--world", "Atlas")
        cli.tell("List the shared risks", "--world", "Atlas", "--world", "General")
        cli.tell("List what could be", "--scenario")
        cli.tell("List my errands")
    assert [suggestion.text for suggestion in suggested(cli)[1].ranked] == ["List my errands"]


def test_suggestions_are_ranked_by_which_get_used(cli):
    for text in ["Draft a memo"] * 2 + ["Draft a tweet"] * 3:
        cli.tell(text)
    for _ in range(4):
        conversation, found = suggested(cli)
        shown = found.completions("draft")
        suggestions.teach(cli.home, conversation, next(s for s in shown if "memo" in s.text), shown)
    assert suggested(cli)[1].completions("draft")[0].text == "Draft a memo"


def test_removing_an_example_equals_never_having_seen_it(routed, monkeypatch):
    monkeypatch.setattr(trainer, "SNAPSHOT_EVERY", 1)
    routed.tell("Which paint for cabinets?", "--world", "Kitchen")
    routed.restart()
    scores = routed("route", ABOUT_RUNNING)
    routed("learning", "remove", examples(routed, "routing")[0]["id"])
    routed.tell("A marathon is long", "--world", "Kitchen")
    routed.tell("Which paint for cabinets?", "--world", "Kitchen")
    assert routed("route", ABOUT_RUNNING) != scores
    routed("learning", "remove", examples(routed, "routing")[1]["id"])
    assert routed("route", ABOUT_RUNNING) == scores
    routed.restart()
    assert routed("route", ABOUT_RUNNING) == scores


def test_a_reset_learner_is_as_on_its_first_day(cli):
    cli("memory", "undo", cli.note("Ines is our CFO")["memory"])
    assert cli.home.trainer.model(KeptLearner).numbers()["weights"].any()
    cli("learning", "reset", "--yes", "kept")
    np.testing.assert_equal(cli.home.trainer.model(KeptLearner).numbers(), KeptLearner(384).numbers())


@pytest.mark.parametrize("damage", [{"numbers": b"rubbish"}, {"version": "0/old"}])
def test_a_damaged_or_outdated_cache_is_rebuilt_in_the_background_with_progress(routed, monkeypatch, damage):
    monkeypatch.setattr(trainer, "SNAPSHOT_EVERY", 1)
    monkeypatch.setattr(trainer, "_FOREGROUND_EXAMPLES", 2)
    scores = routed("route", ABOUT_RUNNING)
    routed.home.trainer.save_due()
    assert SnapshotRow.update(**damage).execute() == 1
    routed.restart()
    go, learn = threading.Event(), RoutingLearner.learn_one
    monkeypatch.setattr(RoutingLearner, "learn_one", lambda *arguments: go.wait(30) and learn(*arguments))
    routed.home.trainer.in_background = True
    before = set(threading.enumerate())
    assert routed("route", ABOUT_RUNNING) != scores and routed.home.trainer.progress == {"routing": 0}
    (rebuilding,) = set(threading.enumerate()) - before
    go.set()
    rebuilding.join()
    assert routed("route", ABOUT_RUNNING) == scores


@pytest.mark.parametrize("name", trainer.LEARNERS)
def test_a_learner_that_fails_never_breaks_a_chat(routed, server, monkeypatch, name, faults_expected):
    if name == "corrections":  # it is asked only once it has an example
        routed("learning", "mark", routed.correct("bonsai it")["message"], "shorter")
    for method in ("learn_one", "predict_proba_one", "scores", "score"):
        monkeypatch.setattr(trainer.LEARNERS[name], method, lambda *_: 1 / 0, raising=False)
    for _ in range(3):
        turn = routed("ask", "--chat", routed("ask", "hello")["chat"], "Too long. The audit is on 12 June.")
    assert (turn["answer"], turn["corrections"]) == ("Very well.", ["shorter"])
    suggested(routed)
    assert routed.home.trainer.failed == {name}


def test_no_example_or_weight_appears_in_any_request(routed, server):
    routed("decide", routed.note("Always sign off as Zabaleta")["question"], "not-now")
    routed("learning", "mark", routed.correct("bonsai it")["message"], "shorter")
    taught = [example["text"] for name in trainer.LEARNERS for example in examples(routed, name)]
    routed("ask", "--world", "Running", "How should I sign off a note about a bonsai marathon?")
    request = server.chats[-1]
    assert len(taught) == 10 and not any(text in server.last_request for text in taught)
    assert set(request) <= {"model", "messages", "options", "stream", "tools"} and set(request["options"]) == {
        "num_ctx",
        "num_predict",
    }
    assert request["messages"][1:] == [
        {"role": "user", "content": "How should I sign off a note about a bonsai marathon?"}
    ]
