"""The sentence encoder, and the stand-in that lets every model work on words alone."""

import os
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np

from learners.text.words import Floats, unit

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
FILES = ("onnx/model_quantized.onnx", "tokenizer.json")
MAX_TOKENS = 256
MAX_WORDS = 200

# A dash between words parts them even when it is typed without spaces.
WORD = re.compile(r"[^\s—]+—*|—+")
_KEPT = 128  # readings
_START, _END, _UNKNOWN = 101, 102, 100
# The last layer knows what a text is about. These earlier ones know more of how it is said, which classifiers need.
_INNER_LAYERS = [f"/encoder/layer.{layer}/output/LayerNorm/Add_1_output_0" for layer in (1, 3)]


@dataclass(frozen=True)
class Reading:
    """What the encoder makes of a text: one vector for it all, and each word's vector and inner state."""

    vector: Floats
    words: list[str]
    word_vectors: Floats
    word_states: Floats
    pieces_per_word: float = 1.0


class Encoder(ABC):
    name: str
    size: int

    @abstractmethod
    def read(self, text: str) -> Reading: ...

    def vector(self, text: str) -> Floats:
        return self.read(text).vector

    def read_ahead(self, texts: Iterable[str]) -> None:
        """Says that these are about to be read, which is quicker done together."""
        return


def split_words(text: str) -> list[str]:
    return WORD.findall(text[: MAX_WORDS * 40])[:MAX_WORDS]


class WordsOnly(Encoder):
    """Gives vectors of length zero, for use until the real encoder has been downloaded."""

    name = "words"
    size = 0

    def read(self, text: str) -> Reading:
        words = split_words(text)
        nothing = np.zeros((len(words), 0), np.float32)
        return Reading(np.zeros(0, np.float32), words, nothing, nothing)


def _with_outputs(model: bytes, names: list[str]) -> bytes:
    """Protocol buffers merge when joined, so appending `graph { output { name } }` exposes a tensor."""
    for name in names:
        field = name.encode()
        for tag in (0x0A, 0x62, 0x3A):
            field = bytes([tag, len(field)]) + field
        model += field
    return model


class MiniLM(Encoder):
    """Encodes one text a run: the int8 model's output would otherwise vary with the rest of its batch."""

    name = "minilm-l6-int8"
    size = 384

    def __init__(self, folder: Path) -> None:
        # Official builds report usage to their maker unless this is set before they load.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime
        from tokenizers import Tokenizer

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # a second gains little, and its thread would not survive a fork
        options.log_severity_level = 4
        model = _with_outputs((folder / FILES[0]).read_bytes(), _INNER_LAYERS)
        self._session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
        self._tokenizer = Tokenizer.from_file(str(folder / FILES[1])).compile()
        self._read = lru_cache(maxsize=_KEPT)(self._run)

    def read(self, text: str) -> Reading:
        return self._read(tuple(split_words(text)))

    def read_ahead(self, texts: Iterable[str]) -> None:
        """On two cores. The runtime lets go of Python's lock, and one thread a text beats two on each."""
        wanted = sorted({tuple(split_words(text)) for text in texts}, key=lambda words: -len(" ".join(words)))
        waiting = iter(wanted[: _KEPT // 2])

        def work() -> None:
            for words in waiting:
                self._read(words)

        if len(wanted) > 1:
            with ThreadPoolExecutor(1) as helper:
                helper.submit(work)  # should it fail, `read` meets the same fault
                work()

    def _pieces(self, word: str) -> list[int]:
        word = word[:64].replace("’", "'").encode(errors="replace").decode()
        return self._tokenizer.encode(word, add_special_tokens=False, padding=None).ids or [_UNKNOWN]

    def _run(self, words: tuple[str, ...]) -> Reading:
        pieces = [self._pieces(word) for word in words]
        flat = [piece for word in pieces for piece in word]
        ids = np.array([[_START, *flat[: MAX_TOKENS - 2], _END]], dtype=np.int64)
        feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        last, *inner = (output[0] for output in self._session.run(None, feed))
        edges = np.minimum(np.cumsum([1, *map(len, pieces)]), len(last) - 1)
        states = np.add.reduceat(np.hstack(inner), edges)[:-1] / np.maximum(np.diff(edges), 1)[:, None]
        plain = [
            len(word_ids) for word, word_ids in zip(words, pieces, strict=True) if word.isalpha() and word.islower()
        ]
        vector, word_vectors = unit(last.mean(axis=0)), unit(last[edges[:-1]])
        return Reading(vector, list(words), word_vectors, states.astype(np.float32), float(np.mean(plain or [1])))


@lru_cache(maxsize=1)
def load(folder: Path) -> MiniLM:
    return MiniLM(folder)
