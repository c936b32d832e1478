"""Seeded, simulated users. Each learner is tested on an event before it learns from it, beside itself frozen."""

import random
import sys
from collections import Counter
from statistics import mean

import numpy as np

from core.home.trainer import LEARNERS, Trainer
from core.learning import suggestions
from core.store.chats import chats
from core.store.chats.conversation import Conversation
from core.store.chats.model import Chat
from core.store.database import transaction
from core.store.tables import ExampleRow
from learners.online.corrections import LABELS
from learners.text.words import unit
from tests.bench.common import fresh_home, grouped, milliseconds, p95, show
from tests.support.cli import ANSWER

# The subjects that each user wants kept, before and after the middle of the run.
TASTES = {
    "planner": [{"dates", "money", "people"}] * 2,
    "engineer": [{"tools", "dates", "places", "people"}] * 2,
    "bookkeeper": [{"money", "dates", "places"}] * 2,
    "changes midway": [{"dates", "money", "people"}, {"dates", "tools", "people"}],
}
PHRASES = {"shorter": "bonsai", "table": "gridify", "simpler": "granny mode", "longer": "full banquet"}
FRAMES = [
    "{} it",
    "{} please",
    "can you {} that",
    "ok, {} this one",
    "{}",
    "{} again",
    "hmm, {} that for me",
    "let's {} it",
]
PROMPTS = [
    "Draft the weekly update",
    "Draft a reply to the client",
    "Draft the release notes",
    "Draft an agenda",
    "Draft a job advert",
    "Draft a thank-you note",
]
FOLLOW_UPS = [
    "What are the risks?",
    "What did you leave out?",
    "What should I do first?",
    "What would it cost?",
    "What could go wrong?",
    "What is the evidence?",
]


def kept(tastes, seed, *, frozen, start=None):
    """The user answers every question, undoes what is unwanted, and asks for a wanted fact that was missed.

    Counting begins after 100 decisions, or for the frozen model at the same message, `start`.
    """
    stream = [(topic, text) for topic, texts in grouped("kept.txt").items() for text in texts]
    random.Random(seed).shuffle(stream)
    bothered, caught, decisions = [], [], 0
    with fresh_home() as cli:
        cli("config", "set", "learn", "off" if frozen else "on")
        cli("config", "set", "personal", "on")
        for position, (topic, text) in list(enumerate(stream))[start:]:
            wanted = topic in tastes[position >= len(stream) // 3]
            notes = [note for note in cli.notes(text) if note["type"] in ("remembered", "question")]
            start = start or (position if decisions >= 100 else None)
            if start:
                (caught if wanted else bothered).append(bool(notes))
            if wanted and not notes:
                cli.tell(f"Remember that {text}")
                decisions += 1
            for note in notes:
                if note["type"] == "question":
                    cli(
                        "decide",
                        note["question"],
                        ("keep-both" if note["replaces"] else "remember") if wanted else "not-now",
                    )
                elif not wanted:
                    cli("memory", "undo", note["memory"])
                decisions += note["type"] == "question" or not wanted
    return mean(bothered), mean(caught), start


def routing(seed, *, frozen):
    topics = grouped("worlds.txt")
    stream = [(world, text) for world, texts in topics.items() for text in texts]
    random.Random(seed).shuffle(stream)
    right = []
    with fresh_home() as cli:
        cli.worlds(*topics)
        for world, text in stream[:320]:
            right.append(cli("route", "--", text)["worlds"][0]["name"] == world)
            if not frozen:
                cli.tell(text, "--world", world)
    return mean(right[100:])


def corrections(seed, *, frozen):
    rng, right = random.Random(seed), []
    with fresh_home() as cli:
        for kind, phrase in PHRASES.items():
            for number, frame in enumerate(rng.sample(FRAMES, len(FRAMES))):
                turn = cli.correct(frame.format(phrase))
                right += [turn["corrections"] == [kind]] * (number >= 3)
                if number < 3 and not frozen:
                    cli("learning", "mark", turn["message"], kind)
        others = [
            bool(cli.correct(text)["corrections"]) for texts in grouped("worlds.txt").values() for text in texts[:10]
        ]
    return mean(right), mean(others)


def composer(seed):
    """Each prompt has a favourite follow-up, and the user's favourite prompts change midway."""
    rng, right, recent = random.Random(seed), {"heedful": [], "frozen": [], "most_recent_first": []}, []
    usual = dict(zip(PROMPTS, rng.sample(FOLLOW_UPS, 6), strict=True))
    with fresh_home() as cli:
        first_day = LEARNERS["suggestions"](0)
        for number in range(100):
            weights = [8, 4, 2, 1, 1, 1][:: 1 if number < 50 else -1]
            prompt, conversation = rng.choices(PROMPTS, weights)[0], Conversation(Chat())
            for text in (prompt, usual[prompt] if rng.random() < 0.7 else rng.choice(FOLLOW_UPS)):
                shown = suggestions.suggest(cli.home, conversation).completions(text[:3])
                right["heedful"].append([s.text for s in shown[:1]] == [text])
                right["frozen"].append(
                    bool(shown) and max(shown, key=lambda s: first_day.score(s.features)).text == text
                )
                right["most_recent_first"].append(next((t for t in reversed(recent) if t[:3] == text[:3]), "") == text)
                for taken in (s for s in shown if s.text == text):
                    suggestions.teach(cli.home, conversation, taken, shown)
                chat = ("--chat", conversation.chat.id, "--after", ANSWER) if conversation.chat.id else ()
                conversation = Conversation(chats.get(cli.tell(text, *chat)["chat"]))
                recent.append(text)
    return {name: mean(outcomes[40:]) for name, outcomes in right.items()}


def speed():
    rng, texts = np.random.default_rng(0), [text for group in grouped("worlds.txt").values() for text in group]
    labels = {
        "corrections": LABELS,
        "routing": list(map(str, range(50))),
        "kept": ["kept", "dropped"],
        "suggestions": ["0", "1", "2"],
    }
    for name, kind in LEARNERS.items():
        with fresh_home() as cli, transaction():
            events = []
            for n in range(10_000):
                x = {
                    "text": texts[n % len(texts)],
                    "vector": unit(rng.normal(size=384).astype(np.float32)),
                    "kind": "fact",
                    "confidence": 0.8,
                }
                x |= {
                    "prior": [0.0] * len(LABELS),
                    "options": [{"count": rng.random(), f"is:{rng.integers(200)}": 1} for _ in range(3)],
                }
                events.append((x, str(rng.choice(labels[name]))))
                cli.home.trainer.teach(kind, *events[-1])
            trainer = Trainer(cli.home.folder, cli.home.settings, lambda: cli.home.encoder)
            rebuild = milliseconds(trainer.trained, kind) / 1000
            assert len(trainer.trained(kind).outcomes) == ExampleRow.select().count() == 10_000
            learn, encode = trainer.model(kind).learn_one, cli.home.encoder.vector
            times, baseline = (
                [milliseconds(learn, *event) for event in events[:200]],
                [milliseconds(encode, text) for text in texts[:200]],
            )
            show(
                f"{name}: speed",
                one_event_ms_p95=p95(times),
                as_a_share_of_encoding=p95(times) / p95(baseline),
                rebuild_s=rebuild,
            )


def main():
    for seed, (user, tastes) in enumerate(TASTES.items()):
        live = kept(tastes, seed, frozen=False)
        still = kept(tastes, seed, frozen=True, start=live[2])
        show(f"kept: {user}", unwanted=live[0], frozen=still[0], wanted_caught=live[1], frozen_caught=still[1])
    show(
        "routing: right World first",
        heedful=routing(0, frozen=False),
        frozen=routing(0, frozen=True),
    )
    live, still = (np.mean([corrections(seed, frozen=frozen) for seed in range(3)], axis=0) for frozen in (False, True))
    show(
        "corrections: private phrase after 3 marks",
        heedful=live[0],
        frozen=still[0],
        false_alarms=live[1],
        frozen_false_alarms=still[1],
    )
    totals = sum((Counter(composer(seed)) for seed in range(2)), Counter())
    show("composer: ghost text right", **{name: total / 2 for name, total in totals.items()})


if __name__ == "__main__":
    speed() if "speed" in sys.argv else main()
