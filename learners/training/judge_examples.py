"""The judge's pairs, each with every relation that would be right."""

import random
import re
from collections import defaultdict
from typing import NamedTuple

from learners.reading.labels import STATEMENTS
from learners.training import corpus


class Pair(NamedTuple):
    relations: tuple[str, ...]
    memory: str
    statement: str


def written(*, held_out: bool, theme: str = "") -> list[Pair]:
    """A memory's whole family falls on one side of the split."""
    pairs = [Pair((label,), old, new) for label, old, new in corpus.columns("pairs", 3, theme)]
    # These were labelled without telling an ending from a replacement.
    pairs += [
        Pair((label, "ends") if label == "replace" else (label,), old, new)
        for label, old, new in corpus.columns("replace", 3, theme)
    ]
    return [pair for pair in pairs if corpus.is_held_out(pair.memory) == held_out]


def varied(seed: int, theme: str = "") -> list[Pair]:
    rng, pairs = random.Random(seed), written(held_out=False, theme=theme)
    for number, (relations, old, new) in enumerate(pairs):
        if relations == ("same",) and " now" not in new and rng.random() < 0.3:
            old, new = new, old
        if rng.random() < 0.15:
            new = new.lower()
        pairs[number] = Pair(relations, old, new[0].upper() + new[1:] if rng.random() < 0.7 else new)
    return pairs + _strangers(pairs, rng) + _passers_by(pairs, rng, abroad=theme == "languages")


def _strangers(pairs: list[Pair], rng: random.Random) -> list[Pair]:
    """A full memory always holds something that shares a word with a statement and has nothing to do with it."""
    holding = defaultdict(list)
    for pair in pairs:
        for word in _words(pair.memory):
            holding[word].append(pair.memory)
    found = []
    for pair in rng.sample(pairs, len(pairs) // 8):
        words = _words(pair.statement)
        memory = rng.choice([old for word in sorted(words) for old in holding[word]] or [rng.choice(pairs).memory])
        if len(words & _words(memory)) <= 1 and len(words) > 2 < len(_words(memory)) and memory != pair.memory:
            found.append(Pair(("both",), memory, pair.statement))
    return found


def _passers_by(pairs: list[Pair], rng: random.Random, *, abroad: bool) -> list[Pair]:
    """Most of what the judge is shown is only the nearest of many unrelated memories: another person, another figure."""
    themes = ("abroad", "languages", "threads") if abroad else ("",)
    said = [
        (act.labels[0], message.text[act.start : act.end])
        for theme in themes
        for chat in corpus.chats(held_out=False, theme=theme)
        for message in chat
        for act in message.acts
        if act.labels[0] in (*STATEMENTS, "cancelled", "done") and not act.links and (abroad or message.text.isascii())
    ]
    said += [("fact", rng.choice(pair[1:])) for pair in rng.sample(pairs, min(len(pairs), len(said) // 2))]
    alike = defaultdict(list)
    for label, text in said:
        alike[label, any(map(str.isdigit, text))].append(text)
    found = []
    for label, text in rng.choices(said, k=len(pairs) * 2 // 3):
        is_alike = label in STATEMENTS and rng.random() < 0.6
        memory = rng.choice(alike[label, any(map(str.isdigit, text))]) if is_alike else rng.choice(said)[1]
        if not _words(memory) & _words(text):
            found.append(Pair(("both",), memory[0].upper() + memory[1:], text))
    return found


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w{4,}", text.lower()))
