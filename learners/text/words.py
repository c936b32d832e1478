"""Words, and the hashed features that the models make of them."""

import re
import zlib
from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Slots = NDArray[np.int64]

SLOTS = 2**16
_TOKEN = re.compile(r"\w+(?:'\w+)?|[^\w\s]")
_DIGITS = re.compile(r"\d+")


def tokens(text: str) -> list[str]:
    """Lower-case words and punctuation marks, with every run of digits alike."""
    return _TOKEN.findall(_DIGITS.sub("0", text.lower().replace("’", "'")))


def stem(word: str) -> str:
    """Rough, but the same for `owns`, `owned` and `owning`."""
    return re.sub(r"(?<=\w{3})(?:'s|ing|ed|es|e|s)$", "", word)


def shape(word: str) -> str:
    """What a word looks like, such as `Aa,` for `Ines,`."""
    classes = ("A" if c.isupper() else "a" if c.isalpha() else "0" if c.isdigit() else c for c in word[:24])
    return re.sub(r"(.)\1+", r"\1", "".join(classes))


def grams(words: Sequence[str], prefix: str = "") -> list[str]:
    """Single words and pairs, with the start and the end marked."""
    return [prefix + word for word in words] + [f"{prefix}{a} {b}" for a, b in pairwise(["<", *words, ">"])]


def letter_grams(words: Iterable[str], size: int = 4) -> list[str]:
    """Pieces of words, which survive a misspelling."""
    padded = (f"<{word[:24]}>" for word in words if word.isalpha())
    return [f"~{word[start : start + size]}" for word in padded for start in range(len(word) - size + 1)]


def slot(feature: str, size: int = SLOTS) -> int:
    return zlib.crc32(feature.encode(errors="replace")) % size


def slots(features: Iterable[str]) -> Slots:
    return np.array(sorted({slot(feature) for feature in features}), dtype=np.int64)


def unit(vector: Floats) -> Floats:
    """Scaled to length one along the last axis. Zero stays zero."""
    length = np.sqrt(np.add.reduce(vector * vector, axis=-1, keepdims=True))
    return np.asarray(vector / np.maximum(length, 1e-9), dtype=np.float32)
