"""Runs an assembled model. Word vectors are looked up in the downloaded file, which is mapped and never loaded."""

import json
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np

from learners.encoders.onnx import open_session
from learners.reading.bases import WEIGHTS_FILE, Base
from learners.reading.pieces import Splitter
from learners.text.words import Floats


def mapped_weights(folder: Path) -> dict[str, Floats]:
    """A safetensors file is the length of a JSON header, the header, and then the numbers."""
    file = np.memmap(folder / WEIGHTS_FILE, mode="r")
    start = 8 + int.from_bytes(file[:8].tobytes(), "little")
    return {
        name: file[start + entry["data_offsets"][0] : start + entry["data_offsets"][1]]
        .view("<f4")
        .reshape(entry["shape"])
        for name, entry in json.loads(file[8:start].tobytes()).items()
        if entry.get("dtype") == "F32"
    }


class Model:
    """One text a run: an int8 model's output would otherwise vary with the rest of its batch."""

    def __init__(self, base: Base, folder: Path) -> None:
        self._base, self._folder = base, folder
        self._words = mapped_weights(folder)[base.word_table]
        self._session = open_session(str(base.assembled(folder)))
        self._outputs = [output.name for output in self._session.get_outputs()]

    @cached_property
    def splitter(self) -> Splitter:
        return Splitter(self._base, self._folder)

    def run(self, ids: list[int], **inputs: Any) -> dict[str, Floats]:
        feed = {"words": np.array(self._words[ids])[None]} | {name: np.array([row]) for name, row in inputs.items()}
        return {name: output[0] for name, output in zip(self._outputs, self._session.run(None, feed), strict=True)}


@cache
def load(base: Base, folder: Path) -> Model:
    return Model(base, folder)
