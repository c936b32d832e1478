"""Whole conversations that nothing was trained on, pressing Remember on every question. `show` prints the wrong ones."""

import json
import sys
from collections import defaultdict
from statistics import mean

from tests.bench.common import fresh_home, show
from tests.support.cli import DATA

SAID = "2026-12-25T10:00"


def rows(name="conversations.jsonl"):
    return [json.loads(line) for line in (DATA / name).read_text().splitlines()]


def holds(text, groups):
    return all(any(part.casefold() in text.casefold() for part in group) for group in groups)


def play(cli, row, world):
    """Returns what Memory holds at the end, and how many questions were asked out of doubt."""
    chats, unsure = {}, 0
    for step in row["steps"]:
        chat = step.get("chat", "a")
        where = ["--chat", chats[chat]] if chat in chats else ["--world", world]
        turn = cli.tell(
            step["text"], *where, "--at", SAID, *([f"--after={step['after']}"] if step.get("after") else [])
        )
        chats[chat] = turn["chat"]
        for question in (note for note in turn["notes"] if note["type"] == "question"):
            unsure += question["reason"] == "unsure"
            cli("decide", question["question"], "remember")
    return cli.texts("memory", "--world", world, "--about-you"), unsure


def clear_about_you(cli):
    for memory in cli("memory", "list", "--about-you")["memories"]:
        cli("memory", "delete", "--yes", memory["id"])


def is_right(row, kept):
    outdated = [text for text in kept if not any(holds(text, groups) for groups in row["have"])]
    is_stale = any(holds(text, groups) for text in outdated for groups in row.get("gone", []))
    return (
        all(any(holds(text, groups) for text in kept) for groups in row["have"])
        and not is_stale
        and len(kept) <= row["most"]
    )


def main():
    right, unsure, played = defaultdict(list), 0, rows(*(name for name in sys.argv if name.endswith(".jsonl")))
    with fresh_home() as cli:
        cli("config", "set", "personal", "on")
        for number, row in enumerate(played):
            cli.worlds(world := f"W{number}")
            kept, asked = play(cli, row, world)
            right[row["kind"]].append(is_right(row, kept))
            unsure += asked
            if "all" in sys.argv or ("show" in sys.argv and not right[row["kind"]][-1]):
                said = " / ".join(
                    f"[{step.get('after', '')[-110:]}] {step['text']}".removeprefix("[] ") for step in row["steps"]
                )
                print(f"{row['kind']}: {said!r}\n    {kept}, wanted {row['have']}")
            clear_about_you(cli)
    show(
        "conversations",
        right=mean(each for kind in right.values() for each in kind),
        unsure=unsure / sum(len(row["steps"]) for row in played),
    )
    show("by kind", **{kind: mean(outcomes) for kind, outcomes in right.items()})


if __name__ == "__main__":
    main()
