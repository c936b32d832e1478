"""Cuts text into a base model's word pieces."""

import json
import re
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import sentencepiece

from learners.reading.bases import PIECES_FILE, TOKENISER_FILE, Base

_UNKNOWN = 3  # in both word tables
_SURROGATE = re.compile("[\ud800-\udfff]")
_PAIR_SIDE = 62


class Piece(NamedTuple):
    id: int
    start: int
    end: int


@cache
def _load(path: Path) -> Any:
    return sentencepiece.SentencePieceProcessor(model_file=str(path))


class Splitter:
    def __init__(self, base: Base, folder: Path) -> None:
        self.base = base
        self._model = _load(folder / PIECES_FILE)

    def split(self, text: str) -> list[Piece]:
        """A piece's place leaves out the space before it."""
        text = _SURROGATE.sub("?", text)
        found, unknown = self._model.encode(text, return_type="offset_mapping"), self._model.unk_id()
        return [
            Piece(_UNKNOWN if id == unknown else id + self.base.first_piece, end - len(text[start:end].lstrip()), end)
            for id, (start, end) in zip(found["ids"], found["offsets"], strict=True)
            if text[start:end].strip()
        ]

    def likelihood(self, word: str) -> float | None:
        """The log probability of a word that the vocabulary holds whole."""
        id = self._model.piece_to_id(f"▁{word}")
        return None if id == self._model.unk_id() else float(self._model.get_score(id))

    def surprise(self, text: str) -> float:
        """How unlikely the vocabulary finds a text, as a negative log probability."""
        return -sum(float(self._model.get_score(id)) for id in self._model.encode(_SURROGATE.sub("?", text)))

    def pair(self, first: str, second: str) -> list[int]:
        ids = [self.base.start]
        for text in (first, second):
            ids += [*(piece.id for piece in self.split(text)[:_PAIR_SIDE]), self.base.separator]
        return ids


def write_pieces(folder: Path) -> None:
    """Makes a SentencePiece model of `tokenizer.json`, which as it is takes five times the memory."""
    from sentencepiece.sentencepiece_model_pb2 import ModelProto  # type: ignore[attr-defined]

    source = json.loads((folder / TOKENISER_FILE).read_text(encoding="utf-8"))["model"]
    model = ModelProto()
    model.normalizer_spec.name = "identity"
    for number, (piece, score) in enumerate(source["vocab"]):
        kind = "UNKNOWN" if number == source["unk_id"] else "CONTROL" if number < source["unk_id"] else "NORMAL"
        model.pieces.add(piece=piece, score=score, type=kind)
    (folder / PIECES_FILE).write_bytes(model.SerializeToString())
