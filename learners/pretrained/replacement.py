"""Tells whether a new statement replaces an old one, repeats it, or stands beside it.

Similarity alone cannot: a replacement and a neighbour are about equally close. So the words of the two are aligned,
and the model sees what they share (the subject and attribute) apart from what is left over on each side (the values).
"""

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby, product
from typing import Literal

import numpy as np

from learners.encoders.encoder import Encoder
from learners.pretrained.network import Features, shipped
from learners.text.stopwords import COMMON
from learners.text.words import Floats, grams, slots, stem, tokens, unit

LABELS = ("both", "replace", "same")
MAX_WORDS = 48

_KINDS = {
    "day": r"(?:mon|tues?|wed(?:nes)?|thur?s?|fri|sat(?:ur)?|sun)(?:days?)?",
    "month": r"jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sept?(?:ember)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?",
    "time": r"\d+(?:[:.]\d+)?[ap]m|\d+:\d+|noon|midnight",
    "money": r"[$€£¥].*|[\d.,]+[km]",
    "share": r".*%",
    "number": r"[\d.,]+(?:st|nd|rd|th)?",
    "code": r".*\d.*",
    "not": r"not?|never|\w+n't|dont|cant|doesnt|isnt|wont|cannot",
}
_KIND = re.compile("|".join(f"(?P<{name}>{pattern})" for name, pattern in _KINDS.items()))
_LINKS = frozenset(["is", "are", "has", "now", "moved", "slipped", "pushed", "changed", "postponed", "rescheduled"])
_ADDITIONS = frozenset(["also", "too", "another", "there", "was", "were", "he", "she", "they", "it"])
_SPELLED = "zero one two three four five six seven eight nine ten eleven twelve"
_NUMBERS = {word: str(n) for n, word in enumerate(_SPELLED.split())} | {"fifteen": "15", "twenty": "20", "thirty": "30"}


@dataclass(frozen=True)
class _Side:
    words: list[str]
    keys: list[str]
    kinds: list[str]
    vectors: Floats
    states: Floats


@lru_cache(maxsize=8)
def _side_of(text: str, encoder: Encoder) -> _Side:
    reading = encoder.read(text)
    raw = [word.replace("’", "'").strip(".,;:!?()\"'“”—") for word in reading.words[:MAX_WORDS]]
    words = [_NUMBERS.get(word.lower(), word.lower()) for word in raw]
    kinds = [_kind(word, typed, position) for position, (word, typed) in enumerate(zip(words, raw, strict=True))]
    keys = [_key(word, kind) for word, kind in zip(words, kinds, strict=True)]
    return _Side(words, keys, kinds, reading.word_vectors[:MAX_WORDS], reading.word_states[:MAX_WORDS])


def _kind(word: str, typed: str, position: int) -> str:
    if match := _KIND.fullmatch(word):
        return match.lastgroup or ""
    if word in COMMON or not word:
        return "common"
    return "word" if typed.islower() else "name" if position else "opener"


def _key(word: str, kind: str) -> str:
    if kind in ("day", "month"):
        return word[:3]
    if kind in ("time", "money", "share", "number"):
        return re.sub(r"[:.]00\b|[^\d.:k]", "", word).replace("k", "000")
    return "not" if kind == "not" else stem(word)


def _skeleton(side: _Side, shared: list[bool]) -> list[str]:
    """The sentence with shared words as `=`, and left-over values as their kind."""
    marks = [
        word if kind == "common" else "=" if same else word if kind == "word" else f"<{kind}>"
        for word, kind, same in zip(side.words, side.kinds, shared, strict=True)
    ]
    return [mark for n, mark in enumerate(marks) if not n or mark != marks[n - 1]]


def _describe(side: _Side, other: _Side, tag: str) -> tuple[list[float], list[str], Floats, Floats, list[int]]:
    shared = [key in other.keys for key in side.keys]
    closest = np.maximum((side.vectors @ other.vectors.T).max(axis=1), np.array(shared, np.float32))
    content = [n for n, kind in enumerate(side.kinds) if kind != "common"] or [0]
    left = [n for n in content if not shared[n]]
    ordered = np.sort(closest[content])
    halves = closest[content[: (middle := (len(content) + 1) // 2)]], closest[content[middle:]]
    numbers = [len(left) / len(content), min(len(left), 5) / 3, len(content) / 8, not left, ordered.mean()]
    numbers += [*ordered[np.minimum([0, 1, 2], len(ordered) - 1)], ordered[-1], closest[content[0]]]
    numbers += [closest[content[-1]], *(half.mean() if half.size else 1 for half in halves)]
    numbers += [((ordered >= low) & (ordered < low + 0.2)).sum() / 2 for low in (0.0, 0.2, 0.4, 0.6, 0.8)]
    for kind in (*_KINDS, "name", "opener", "word"):
        numbers += [any(side.kinds[n] == kind and shared[n] == wanted for n in content) for wanted in (True, False)]
    skeleton = _skeleton(side, shared)
    pattern = " ".join(mark for mark, _ in groupby("=" if shared[n] else side.kinds[n] for n in content))
    words = [f"{tag}pattern:{pattern}", *grams(skeleton, tag)]
    words += [f"{tag}only:{word}" for word, same in zip(side.words, shared, strict=True) if not same]
    weights = np.array([0.15 if kind == "common" else 1 for kind in side.kinds], np.float32)
    apart, together = (weights * (1 - closest)) @ side.vectors, (weights * closest**2) @ side.vectors
    return [float(number) for number in numbers], words, unit(apart), unit(together), left


def _aligned(side: _Side, other: _Side, *, is_new: bool) -> tuple[Floats, Floats]:
    """Each word's state, with how well the other side matches it and its neighbours."""
    half = side.states.shape[1] // 2
    early, late = (unit(side.states[:, part]) @ unit(other.states[:, part]).T for part in (np.s_[:half], np.s_[half:]))
    same = np.equal.outer(side.keys, other.keys)
    shared, count = same.any(axis=1), len(side.keys)
    # A rival is the closest word that the other side alone has: the same role with another value.
    unshared = np.asarray(~same.any(axis=0))
    match = late.argmax(axis=1)
    around = np.concatenate([[0, 0], shared * 2 - 1, [0, 0]])
    columns = [shared, early.max(axis=1), late.max(axis=1), (side.vectors @ other.vectors.T).max(axis=1)]
    columns += [
        (late * unshared).max(axis=1),
        (early * unshared).max(axis=1),
        late.argmax(axis=0)[match] == np.arange(count),
    ]
    columns += [around[offset : offset + count] / 2 for offset in (0, 1, 3, 4)]
    columns += [np.arange(count) / count, match / len(other.keys), np.full(count, is_new)]
    columns += [np.array([own == kind for own in side.kinds]) for kind in (*_KINDS, "name", "common")]
    rival_kinds = {kind for kind, alone in zip(other.kinds, unshared, strict=True) if alone}
    columns += [np.array([kind in rival_kinds for kind in side.kinds]) & ~shared]
    states = np.hstack([side.states[:, half:], (side.states[:, half:] - other.states[match, half:])])
    return states, np.stack(columns, axis=1).astype(np.float32)


def pair_features(old: str, new: str, encoder: Encoder) -> Features:
    before, after = encoder.read(old), encoder.read(new)
    a, b = _side_of(old, encoder), _side_of(new, encoder)
    numbers_a, words_a, apart_a, together_a, left_a = _describe(a, b, "old:")
    numbers_b, words_b, apart_b, together_b, left_b = _describe(b, a, "new:")
    rivals = a.vectors[left_a] @ b.vectors[left_b].T
    numbers = [*numbers_a, *numbers_b, before.vector @ after.vector, apart_a @ apart_b, together_a @ together_b]
    numbers += [rivals.max(initial=0), rivals.sum() / max(rivals.size, 1)]
    words = words_a + words_b + [f"shared:{key}" for key in a.keys if key in b.keys]
    words += [f"rivals:{a.kinds[m]} {b.kinds[n]}" for m, n in product(left_a, left_b)]
    words += [words_a[0] + words_b[0], f"opens:{tokens(old)[:1]} {tokens(new)[:1]}"]
    sides = _aligned(a, b, is_new=False), _aligned(b, a, is_new=True)
    sequence = tuple(np.concatenate(part) for part in zip(*sides, strict=True))
    return {"dense": np.array(numbers, np.float32), "sequence": sequence, "slots": slots(words)}


def compare(old: str, new: str, encoder: Encoder) -> dict[str, float]:
    """The chance of each of LABELS."""
    if _only_the_value_differs(_side_of(old, encoder), _side_of(new, encoder)):
        return {"both": 0.02, "replace": 0.98, "same": 0.0}
    return shipped(encoder.name, "replacement").predict_proba_one(pair_features(old, new, encoder))


def _only_the_value_differs(old: _Side, new: _Side) -> bool:
    """The regular case needs no model: the very same subject and attribute, with another date or amount."""
    parts = []
    for side in (old, new):
        link = next((n for n, word in enumerate(side.words) if word in _LINKS), 0)
        telling = [n for n, word in enumerate(side.words) if side.kinds[n] != "common" and word not in _LINKS]
        values = [n for n in telling if n > link and side.kinds[n] in _KINDS and side.kinds[n] not in ("not", "code")]
        owners = {"my", "his", "her", "their", "your", "a", "an"}.intersection(side.words[:link])
        if not values or not link or not _ADDITIONS.isdisjoint(side.words):
            return False
        rest = owners, [side.keys[n] for n in telling if n not in values], sorted(side.kinds[n] for n in values)
        parts.append((rest, {side.keys[n] for n in values}))
    return bool(parts[0][0][1]) and parts[0][0] == parts[1][0] and parts[0][1] != parts[1][1]


def difference(old: str, new: str, encoder: Encoder) -> Literal["none", "added", "changed"]:
    """Whether the new text brings a date, amount or name that the old one lacks, and whether it takes one's place."""
    before, after = _side_of(old, encoder), _side_of(new, encoder)
    gone, brought = _values(before) - set(after.keys), _values(after) - set(before.keys)
    return "none" if not brought else "changed" if gone else "added"


def _values(side: _Side) -> set[str]:
    kinds = ("day", "month", "money", "number", "code", "share", "time", "name")
    return {key for key, kind in zip(side.keys, side.kinds, strict=True) if kind in kinds}
