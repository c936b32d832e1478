"""Words, and the hashed features that the models make of them."""

import re
import unicodedata
import zlib
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Slots = NDArray[np.int64]

_TOKEN = re.compile(r"\w+(?:'\w+)?|[^\w\s]")
_DIGITS = re.compile(r"\d+")


def tokens(text: str) -> list[str]:
    """Lower-case words and punctuation marks, with every run of digits alike."""
    return _TOKEN.findall(_DIGITS.sub("0", text.lower().replace("’", "'")))


def stem(word: str) -> str:
    """Rough, but the same for `owns`, `owned` and `owning`."""
    return re.sub(r"(?<=\w{3})(?:'s|ing|ed|es|e|s)$", "", word)


def letter_grams(words: Iterable[str], size: int = 4) -> list[str]:
    """Pieces of words, which survive a misspelling."""
    padded = (f"<{word[:24]}>" for word in words if word.isalpha())
    return [f"~{word[start : start + size]}" for word in padded for start in range(len(word) - size + 1)]


def slot(feature: str, size: int) -> int:
    return zlib.crc32(feature.encode(errors="replace")) % size


def unit(vector: Floats) -> Floats:
    """Scaled to length one along the last axis. Zero stays zero."""
    length = np.sqrt(np.add.reduce(vector * vector, axis=-1, keepdims=True))
    return np.asarray(vector / np.maximum(length, 1e-9), dtype=np.float32)


def softmax(logits: Floats) -> Floats:
    raised = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return np.asarray(raised / raised.sum(axis=-1, keepdims=True), dtype=np.float32)


def is_latin(text: str) -> bool:
    letters = [] if text.isascii() else [character for character in text if character.isalpha()]
    return sum(unicodedata.name(letter, "").startswith("LATIN") for letter in letters) >= 0.6 * len(letters)


def is_unspaced(character: str) -> bool:
    """Whether it is of a script that is written without spaces."""
    return unicodedata.name(character, "").startswith(("CJK", "HIRAGANA", "KATAKANA", "THAI", "LAO", "KHMER"))
