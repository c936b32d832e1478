"""The memories' vectors, held as one matrix and kept in step with the store."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from peewee import fn

from core.memory.reader import Reader, visible
from core.store.database import epoch, revision
from core.store.tables import MemoryVectorRow, db
from learners.encoder import Encoder
from learners.words import Floats, Slots

_CENTRE_SAMPLE = 1000


@dataclass(frozen=True)
class View:
    """The memories that one reader may see."""

    ids: Slots
    lengths: Floats
    centre: Floats


def numbers(query: Any, parameters: Any = ()) -> Slots:
    """Reads one `group_concat` of ids, which is many times as fast as a row for each."""
    cursor = db.execute_sql(query, parameters) if isinstance(query, str) else db.execute(query)
    return np.fromstring(cursor.fetchone()[0] or "", dtype=np.int64, sep=",")


class VectorIndex:
    """Row `n` belongs to memory `n`. A vector made by another encoder counts as zero."""

    def __init__(self, encoder: Encoder) -> None:
        self.encoder = encoder
        self.matrix = np.zeros((1024, encoder.size), np.float32)
        self._lengths = np.ones(1024, np.float32)
        self._last_row = self._epoch = 0
        self._views: dict[Reader, tuple[int, View]] = {}

    def view(self, reader: Reader) -> View:
        current = revision()
        if reader not in self._views or self._views[reader][0] != current:
            allowed = visible(reader).alias("allowed")
            ids = np.unique(numbers(allowed.select_from(fn.group_concat(allowed.c.memory_id))))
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
        row, size = MemoryVectorRow, self.encoder.size
        query = row.select(row.id, row.memory_id, row.encoder, row.length, fn.substr(row.vector, 1, size * 2))
        for number, id, encoder, length, vector in db.execute(query.where(row.id > self._last_row).order_by(row.id)):
            self._grow(id)
            self.matrix[id] = np.frombuffer(vector, "<f2") if size and encoder == self.encoder.name else 0
            self._lengths[id], self._last_row = max(length, 1), number

    def sentence_vectors(self, ids: Slots) -> dict[int, Floats]:
        row, size = MemoryVectorRow, self.encoder.size
        marks = ",".join(map(str, ids.tolist()))
        query = f"SELECT memory_id, vector FROM {row._meta.table_name} WHERE memory_id IN ({marks}) AND +encoder = ? AND length(vector) > ?"
        found = db.execute_sql(query, (self.encoder.name, size * 2))
        return {id: np.frombuffer(vector, "<f2").reshape(-1, size)[1:].astype(np.float32) for id, vector in found}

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
