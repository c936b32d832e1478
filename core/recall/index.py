"""A shelf's vectors, held as one matrix and kept in step with the store."""

from dataclasses import dataclass

import numpy as np

from core.store.database import epoch, revision
from core.store.memories.indexing import MEMORIES
from core.store.memories.reader import Reader
from core.store.shelves import Shelf
from learners.encoders.encoder import Encoder
from learners.text.words import Floats, Slots

_CENTRE_SAMPLE = 1000


@dataclass(frozen=True)
class View:
    """What one reader may see."""

    ids: Slots
    lengths: Floats
    centre: Floats


def numbers(listed: str) -> Slots:
    return np.fromstring(listed, dtype=np.int64, sep=",")


class VectorIndex:
    """Row `n` belongs to the text with id `n`. A vector that cannot be compared with this encoder's counts as zero."""

    def __init__(self, encoder: Encoder, shelf: Shelf = MEMORIES) -> None:
        self.shelf = shelf
        self.encoder, self._encoders = encoder, (encoder.name, *encoder.comparable)
        self.matrix = np.zeros((1024, encoder.size), np.float32)
        self._lengths = np.ones(1024, np.float32)
        self._last_row = self._epoch = 0
        self._views: dict[Reader, tuple[int, View]] = {}

    def view(self, reader: Reader) -> View:
        current = revision()
        if reader not in self._views or self._views[reader][0] != current:
            ids = np.flatnonzero(np.bincount(numbers(self.shelf.ids_visible_to(reader))))
            self.sync()  # after the ids, so that each of them has its row
            self._grow(int(ids.max(initial=0)))
            sample = self.matrix[ids[:: len(ids) // _CENTRE_SAMPLE + 1]]
            # A few memories say little about what is usual in their World.
            centre = sample.sum(axis=0) / (len(sample) + 10)
            self._views = {
                **dict(list(self._views.items())[-7:]),
                reader: (current, View(ids, self._lengths[ids], centre)),
            }
        else:
            self.sync()
        return self._views[reader][1]

    def sync(self) -> None:
        if self._epoch != (current := epoch()):
            self._epoch, self._last_row = current, 0
        size = self.encoder.size
        for number, id, encoder, length, vector in self.shelf.vectors_after(self._last_row, size):
            self._grow(id)
            self.matrix[id] = np.frombuffer(vector, "<f2") if size and encoder in self._encoders else 0
            self._lengths[id], self._last_row = max(length, 1), number

    def sentence_vectors(self, ids: Slots) -> tuple[Slots, Floats]:
        """Of those memories that have several sentences: the memory of each sentence, and its vector."""
        size = self.encoder.size
        found = self.shelf.sentence_vectors(ids, self.encoder.name, size)
        owners = np.array([id for id, vectors in found for _ in range(len(vectors) // (size * 2))], np.int64)
        halves = np.frombuffer(b"".join(vectors for _, vectors in found), "<f2")
        return owners, halves.astype(np.float32).reshape(-1, size)

    def mark(self) -> int:
        return self._last_row

    def rewind(self, mark: int) -> None:
        """Forgets what was read inside a transaction that was then rolled back."""
        self._last_row = min(mark, self._last_row)
        self._views.clear()

    def _grow(self, id: int) -> None:
        if id >= len(self.matrix):
            rows, held = id + id // 2, len(self.matrix)
            matrix, lengths = np.zeros((rows, self.encoder.size), np.float32), np.ones(rows, np.float32)
            matrix[:held], lengths[:held] = self.matrix, self._lengths
            self.matrix, self._lengths = matrix, lengths
