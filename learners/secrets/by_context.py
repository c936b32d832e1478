"""Finds secrets by the words around them ("the safe opens with 3086"). It needs no encoder, so it can guard every route."""

import re
from array import array
from bisect import bisect_left
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import pairwise
from math import log
from pathlib import Path
from zlib import crc32

from learners.text.patterns import lazy, scan
from learners.text.stopwords import COMMON

SECRET_FROM = 0.4
WEIGHTS = Path(__file__).with_name("weights.bin")  # one signed byte a slot, so that light commands need no numpy
SLOTS, STEPS_A_UNIT = 2**16, 25
_REACH = 120  # characters on each side of a cue
_MOST_CUES = 300
# Only text near one of these is worth the model's time.
_STRONG_CUE = (
    r"pass(?:w|ph|c|[ -]?word|[ -]?phrase|\b(?= is|:|=))|\bpwd?\b|\bpsk\b|unlock|log(?:s|ged|ging)?[ -]?[io]ns?\b|sign(?:s|ed)?[ -]?in\b"
    r"|wi-?fi|memorable word|security (?:question|answer)|_secret|secret[_=:]|shared key|\b[up]:|(?:changed|reset) it to"
)
_CUE = lazy(
    rf"{_STRONG_CUE}|\bpins?\b|\bpass\b|codes?\b|key(?:s|pad)?\b|secret|token|lock(?:s|er|box)?\b|alarm|\bsafe\b|\bgate|\bopens?\b"
    r"|auth\b|\bcred(?:s|ent)|ssh|admin\b|\buser(?:name)?\b|\broot\b|cvv|card\b|combination|punch|buzz|override|cookie\b"
    r"|@\w|set it to|\bdoor\b|voicemail|encrypt|account\b",
    re.IGNORECASE,
)
_STRONG = lazy(_STRONG_CUE, re.IGNORECASE)
_WORD = lazy(r"[^\s=:,;()\[\]{}\"“”`]+|[=:,;\"“”`]")


@lru_cache(maxsize=2**14)
def _shape(word: str) -> str:
    classes = (
        "A" if c.isupper() else "a" if c.isalpha() else "0" if c.isdigit() else c if c in "-.'" else "#"
        for c in word[:32]
    )
    return re.sub(r"(.)\1+", r"\1", "".join(classes))[:6]


@lru_cache(maxsize=2**14)
def _is_unusual(word: str) -> bool:
    return bool(re.search(r"\d|\w[^\w'’.!?…/—–-]\w|[a-z][A-Z]|-\w+-", word))


@lru_cache(maxsize=2**14)
def _plain(word: str) -> str:
    return re.sub(r"\d+", "0", word.lower())[-20:]


@lru_cache(maxsize=2**14)
def _cues_in(word: str) -> list[str]:
    return [cue.lower() for cue in _CUE.findall(word[:40])]


def candidates(text: str) -> Iterator[tuple[int, int, list[str]]]:
    """Each word near a cue, with its features."""
    regions = _regions(text)
    strong = [cue.span() for cue in scan(_STRONG, text)] if regions else []
    for start, end in regions:
        if bisect_left(strong, (start - 70,)) == bisect_left(strong, (end + 50,)) and not any(
            map(_is_unusual, text[start:end].split())
        ):
            continue
        found = list(_WORD.finditer(text, start, end))
        typed = [match[0].rstrip(".?").strip("'‘’") for match in found]
        words = ["<"] * 3 + list(map(_plain, typed)) + [">"] * 3
        shapes = ["<", *map(_shape, typed), ">"]
        cues = list(map(_cues_in, typed))
        for n, (match, word) in enumerate(zip(found, typed, strict=True)):
            # An ordinary word is a secret only where the text plainly speaks of one.
            if not _is_unusual(word) and not (
                (after := bisect_left(strong, (match.start() - 70,))) < len(strong)
                and strong[after][1] <= match.end() + 50
            ):
                continue
            if word.isdigit() and not _CUE.search(_sentence_around(text, match.start())):
                continue
            if len(word) >= 3 and word.lower() not in COMMON and not word.startswith("•"):
                at = match.start() + match[0].index(word)
                yield at, at + len(word), _features(word, words[n : n + 7], shapes[n : n + 3], cues, n, words)


def _sentence_around(text: str, at: int) -> str:
    """With the sentence before, if this one only says "it's …"."""
    before = re.split(r"[.!?]\s+(?!It\b|it\b)", text[max(0, at - _REACH) : at])[-1]
    return before + re.split(r"[.!?]\s", text[at : at + _REACH])[0]


def _features(
    word: str, near: list[str], shapes: list[str], cues: list[list[str]], n: int, words: list[str]
) -> list[str]:
    size = min(len(word), 14) if word.isdigit() else min(len(word) // 3, 5)
    is_odd = not re.fullmatch(r"[A-Za-z]?[a-z'-]*|[A-Z]+|[\d$€£.,:/%-]+[a-z]{0,2}", word)
    sort = f"digits{min(size, 5)}" if word.isdigit() else "odd" if is_odd else f"word{len(word) > 8}{word[0].isupper()}"
    before = {cue for group in cues[max(0, n - 10) : n] for cue in group}
    after = {cue for group in cues[n + 1 : n + 12] for cue in group}
    features = [
        f"shape:{shapes[1]}",
        f"size:{sort}{size}",
        f"start:{near[3][:3]}",
        f"end:{near[3][-3:]}",
        f"tail:{near[3][-2:]}",
    ]
    features += [f"w{place}:{other}" for place, other in enumerate(near)] + [
        f"{sort} w{p}:{near[p]}" for p in (1, 2, 4)
    ]
    features += [f"pair{place}:{a} {b}" for place, (a, b) in enumerate(pairwise(near))]
    features += [f"shapes:{' '.join(shapes)}", f"follows:{shapes[0]} {sort}", f"{sort} cued:{bool(before)} {near[2]}"]
    features += [f"{sort} before:{cue}" for cue in before] + [f"{sort} after:{cue}" for cue in after]
    features += [f"before:{cue} {near[2]}" for cue in before] + [
        f"just:{cue}" for group in cues[max(0, n - 2) : n] for cue in group
    ]
    return features + [f"{sort[:4]} near:{other}" for other in words[max(3, n - 4) : n + 8] if other not in COMMON]


def _regions(text: str) -> list[tuple[int, int]]:
    regions: list[tuple[int, int]] = []
    for count, cue in enumerate(scan(_CUE, text)):
        if count == _MOST_CUES:
            break
        start = max(
            0, text.rfind(" ", max(0, cue.start() - 2 * _REACH), max(0, cue.start() - _REACH)), cue.start() - 2 * _REACH
        )
        if regions and start <= regions[-1][1]:
            start = regions.pop()[0]
        space = text.find(" ", cue.end() + _REACH, cue.end() + 2 * _REACH)
        regions.append((start, space if space > 0 else min(len(text), cue.end() + 2 * _REACH)))
    return regions


def find(text: str) -> list[tuple[int, int]]:
    """Logistic regression over hashed features."""
    return [
        (start, end)
        for start, end, features in candidates(text)
        if _log_odds(features) >= log(SECRET_FROM / (1 - SECRET_FROM))
    ]


def slots(features: list[str]) -> list[int]:
    return sorted({crc32(feature.encode(errors="replace")) % SLOTS for feature in ["bias", *features]})


def _log_odds(features: list[str]) -> float:
    return sum(_weights()[slot] for slot in slots(features)) / STEPS_A_UNIT


@cache
def _weights() -> "array[int]":
    return array("b", WEIGHTS.read_bytes())
