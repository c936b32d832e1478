"""The English sentence encoder, and the stand-in with which search works on words alone."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from learners.encoders.onnx import open_session
from learners.text.words import Floats, is_latin, unit

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
CHECKSUMS = {
    "onnx/model_quantized.onnx": "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
    "tokenizer.json": "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
}
FILES = tuple(CHECKSUMS)
MAX_TOKENS = 256
MAX_WORDS = 200

# A dash between words parts them even when it is typed without spaces.
WORD = re.compile(r"[^\s—]+—*|—+")
_KEPT = 400  # readings
_START, _END, _UNKNOWN = 101, 102, 100
_FIRST_WORD, _A_SIGNS_RANK = 1990, 1500


@dataclass(frozen=True)
class Reading:
    """What the encoder makes of a text: one vector for it all, and one for each word."""

    vector: Floats
    words: list[str]
    word_vectors: Floats


class Encoder(ABC):
    """Encodes one text a run: an int8 model's output would otherwise vary with the rest of its batch."""

    name: str
    size: int
    comparable: tuple[str, ...] = ()  # other encoders of the same space, whose vectors serve too

    def __init__(self) -> None:
        self._read = lru_cache(maxsize=_KEPT)(self._run)

    @abstractmethod
    def _run(self, words: tuple[str, ...]) -> Reading: ...

    def read(self, text: str) -> Reading:
        return self._read(tuple(split_words(text)))

    def vector(self, text: str) -> Floats:
        return self.read(text).vector

    def is_english(self, *texts: str) -> bool:
        return all(map(is_latin, texts))

    def read_ahead(self, texts: Iterable[str]) -> None:
        """Reads these on two cores. The runtime lets go of Python's lock, and one thread a text beats two on each."""
        wanted = sorted({tuple(split_words(text)) for text in texts}, key=lambda words: -len(" ".join(words)))
        waiting = iter(wanted[: _KEPT // 2])

        def work() -> None:
            for words in waiting:
                self._read(words)

        if len(wanted) > 1 and self.size:
            with ThreadPoolExecutor(1) as helper:
                helper.submit(work)  # should it fail, `read` meets the same fault
                work()


def split_words(text: str) -> list[str]:
    return WORD.findall(text[: MAX_WORDS * 40])[:MAX_WORDS]


class WordsOnly(Encoder):
    """Gives vectors of length zero, for use until the real encoder has been downloaded."""

    name = "words"
    size = 0

    def _run(self, words: tuple[str, ...]) -> Reading:
        return Reading(np.zeros(0, np.float32), list(words), np.zeros((len(words), 0), np.float32))


class MiniLM(Encoder):
    name = "minilm-l6-int8"
    size = 384
    comparable = ("minilm-l6+multilingual-l12",)

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self._session = open_session(str(folder / FILES[0]))
        self._tokenizer = Tokenizer.from_file(str(folder / FILES[1]))
        self._tokenizer.no_padding()

    def surprise(self, text: str) -> float:
        """How unlikely a text is in English. The vocabulary is in order of frequency, so Zipf's law gives each piece's."""
        ranks = [
            id - _FIRST_WORD if id > _FIRST_WORD else _A_SIGNS_RANK
            for word in text.split()
            for id in self._pieces(word)
        ]
        return float(np.log(12.0 * np.array(ranks)).sum())

    def pieces_of(self, text: str) -> list[int]:
        return [id for word in split_words(text) for id in self._pieces(word)]

    def _pieces(self, word: str) -> list[int]:
        word = word[:64].replace("’", "'").encode(errors="replace").decode()
        return self._tokenizer.encode(word, add_special_tokens=False).ids or [_UNKNOWN]

    def _run(self, words: tuple[str, ...]) -> Reading:
        pieces = [self._pieces(word) for word in words]
        flat = [piece for word in pieces for piece in word]
        ids = np.array([[_START, *flat[: MAX_TOKENS - 2], _END]], dtype=np.int64)
        feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        states = self._session.run(None, feed)[0][0]
        starts = np.minimum(np.cumsum([1, *map(len, pieces)]), len(states) - 1)[:-1]
        return Reading(unit(states.mean(axis=0)), list(words), unit(states[starts]))


@lru_cache(maxsize=1)
def load(folder: Path) -> MiniLM:
    return MiniLM(folder)
