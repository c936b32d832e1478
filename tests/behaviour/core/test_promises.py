"""The three promises, held after every step of random use."""

import os
import re
import tempfile
from unittest import mock

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from core.memory.dates import unanchored
from core.store.memories import cards
from core.store.memories.model import Pane, State
from tests.support.cli import Cli

WORLDS = ["General", "Atlas", "Mobile"]
SAYINGS = [
    "The launch is on 3 May",
    "The launch moved to 20 June",
    "The launch moved to 9 July, can you tell Ines?",
    "The launch party is tomorrow",
    "I live in Porto",
    "I live in Leeds now",
    "Always copy Dana on launch invoices",
    "Remember that the launch PIN is 4821",
    "Forget that the launch is on 3 May",
    "too long",
    "hello",
]
PROBE = "When is the launch, and where do I live?"
worlds = st.lists(st.sampled_from(WORLDS), min_size=1, max_size=2, unique=True).map(
    lambda names: [part for name in names for part in ("--world", name)]
)
sayings, picks = st.sampled_from(SAYINGS), st.integers(0, 30)


def pick(items, number):
    return items[number % len(items)]


class Use(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.patch = mock.patch.dict(os.environ, HEEDFUL_HOME=self.folder.name)
        self.patch.start()
        self.cli = Cli()
        self.cli.worlds("Atlas")
        self.cli("world", "add", "Mobile", "--parent", "Atlas")
        self.turns, self.questions, self.typed, self.deleted, self.known = [], [], set(), set(), {}
        self.tell(SAYINGS[0], ["--world", "Atlas"], False, 0)

    def teardown(self):
        self.cli.session.close()
        self.patch.stop()
        self.folder.cleanup()

    def heard(self, text, turn):
        self.typed.add(text)
        self.turns.append(turn)
        self.questions += [note["question"] for note in turn["notes"] if "question" in note]
        shown = {id for note in turn["notes"] for id in (note.get("memory"), *note.get("replaces", []))}
        assert {card.id for card in self.cards()} - set(self.known) <= shown

    def cards(self):
        return cards.many(id for pane in Pane for id in cards.pane_ids(None, pane))

    @rule(text=sayings, where=worlds, carry_on=st.booleans(), number=picks)
    def tell(self, text, where, carry_on, number):
        chat = ["--chat", pick(self.turns, number)["chat"]] if carry_on and self.turns else where
        self.heard(text, self.cli.correct(text, *chat))

    @precondition(lambda self: self.turns)
    @rule(text=sayings, number=picks)
    def edit_message(self, text, number):
        self.heard(text, self.cli("chat", "edit", pick(self.turns, number)["message"], text))

    @precondition(lambda self: self.questions)
    @rule(answer=st.sampled_from(["remember", "not-now", "keep-both"]), number=picks)
    def decide(self, answer, number):
        reply = self.cli.raw("decide", pick(self.questions, number), answer)
        assert re.match("There is no question|That was already remembered|$", reply.get("error", ""))

    @precondition(lambda self: self.known)
    @rule(
        action=st.sampled_from(["undo", "set-aside", "remember", "move"]),
        where=worlds,
        everywhere=st.booleans(),
        number=picks,
    )
    def change(self, action, where, everywhere, number):
        self.cli("memory", action, pick(list(self.known), number), *([] if everywhere and action != "move" else where))

    @precondition(lambda self: self.known)
    @rule(number=picks)
    def edit_memory(self, number):
        self.typed.add(text := f"The launch has {number} guests")
        self.cli("memory", "edit", pick(list(self.known), number), text)

    @precondition(lambda self: self.known)
    @rule(number=picks)
    def delete_memory(self, number):
        self.deleted.add(self.cli("memory", "delete", "--yes", pick(list(self.known), number))["memory"]["id"])

    @precondition(lambda self: self.turns)
    @rule(where=worlds, number=picks)
    def move_chat(self, where, number):
        self.cli("chat", "move", pick(self.turns, number)["chat"], *where)

    @precondition(lambda self: self.turns)
    @rule(number=picks)
    def delete_chat(self, number):
        chat = self.cli("chat", "delete", "--yes", pick(self.turns, number)["chat"])["chat"]["id"]
        self.turns = [turn for turn in self.turns if turn["chat"] != chat]
        self.deleted |= {
            id
            for id, (card, _) in self.known.items()
            if card.scope_ids(State.REVIEW) == card.scope_ids() and not cards.existing([id])
        }

    @rule(value=st.sampled_from(["on", "off", "paused"]))
    def about_you(self, value):
        self.cli("config", "set", "personal", value)

    @rule(
        key=st.sampled_from(
            [
                ("config", "set", "remember"),
                ("world", "set", "Atlas", "review-first"),
                ("world", "set", "Mobile", "parent-context"),
            ]
        ),
        value=st.sampled_from(["on", "off"]),
    )
    def switch(self, key, value):
        self.cli(*key, value)

    @invariant()
    def only_memory_is_read(self):
        listed = {world["name"]: world for world in self.cli("world", "list")["worlds"]}
        for name in WORLDS:
            readable = {
                name,
                *["About you"] * self.cli.home.settings.is_on("personal"),
                *["Atlas"] * listed[name]["parent_context"],
            }
            allowed = {
                card.id: card.text
                for card in self.cards()
                if any(p.state is State.MEMORY and p.scope in readable for p in card.placements)
            }
            context, recalled = (
                self.cli("context", "--world", name, PROBE),
                self.cli("recall", "--world", name, "--limit", 99, PROBE),
            )
            assert {memory["id"] for memory in context["memories"] + context["left_out"] + recalled["memories"]} <= set(
                allowed
            )
            lines = [line for line in context["messages"][-1]["content"].splitlines() if line.startswith(("- ", "["))]
            assert len(lines) == len(context["memories"])
            assert all(any(text in line for text in allowed.values()) for line in lines)

    @invariant()
    def nothing_is_invented(self):
        for card in self.cards():
            quotes = [evidence.quote for evidence in cards.evidence(card.id)]
            assert quotes and all(any(quote in text for text in self.typed) for quote in quotes)
            assert "4821" not in card.text + "".join(quotes)
            assert card.origin == "learned" or unanchored(card.text).lower() in [quote.lower() for quote in quotes]

    @invariant()
    def nothing_is_silent(self):
        now = {card.id: (card, len(cards.history(card.id).changes)) for card in self.cards()}
        assert set(self.known) - set(now) <= self.deleted
        for id, (card, logged) in now.items():
            before, logged_before = self.known.get(id, (None, 0))
            is_same = before and (before.text, before.approved, before.placements) == (
                card.text,
                card.approved,
                card.placements,
            )
            assert logged > logged_before or is_same
        self.known = now


TestUse = Use.TestCase
TestUse.settings = settings(max_examples=int(os.environ.get("PROMISE_RUNS", 10)), stateful_step_count=25)
