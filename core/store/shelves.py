"""What can be searched by words and by meaning: memories, the Library's passages, and messages."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from core.store import keywords
from core.store.tables import db, insert, listed


@dataclass(frozen=True)
class Shelf:
    """A table `name`, with `name_words` and `name_vector` beside it. Lists of ids have commas between: one
    `group_concat` is many times as fast as a row for each."""

    name: str
    visible: Callable[[Any], tuple[str, Sequence[Any]]]  # for a reader, a query of one column: `id`

    def ids_visible_to(self, reader: Any) -> str:
        query, parameters = self.visible(reader)
        return db.execute_sql(f"SELECT group_concat(id) FROM ({query})", parameters).fetchone()[0] or ""

    def ids_holding(self, term: str, *, literally: bool = False) -> str:
        words = f"{self.name}_words"
        query = f"SELECT group_concat(rowid) FROM {words} WHERE {words} MATCH ? AND (NOT ? OR instr(lower(words), ?))"
        return db.execute_sql(query, [keywords.phrase(term), literally, term]).fetchone()[0] or ""

    def set_vectors(self, id: int, text: str, encoder: str, vectors: bytes) -> None:
        row = {f"{self.name}_id": id, "encoder": encoder, "length": keywords.length(text), "vector": vectors}
        insert(f"{self.name}_vector", row, "REPLACE")

    def made_by_others(self, encoder: str, limit: int) -> list[int]:
        """Those whose vectors are missing, or another encoder's."""
        query = f"SELECT {self.name}_id FROM {self.name}_vector WHERE encoder < ?1 OR encoder > ?1 LIMIT ?2"
        return [id for (id,) in db.execute_sql(query, [encoder, limit])]

    def vectors_after(self, row: int, size: int) -> Iterable[tuple[int, int, str, int, bytes]]:
        """Each later row's number, owner, encoder and length in words, and the vector of its whole text."""
        columns = f"id, {self.name}_id, encoder, length, substr(vector, 1, ?)"
        found: Iterable[tuple[int, int, str, int, bytes]] = db.execute_sql(
            f"SELECT {columns} FROM {self.name}_vector WHERE id > ? ORDER BY id", [size * 2, row]
        )
        return found

    def sentence_vectors(self, ids: Iterable[int], encoder: str, size: int) -> list[tuple[int, bytes]]:
        query = f"""SELECT {self.name}_id, substr(vector, ?1 + 1) FROM {self.name}_vector
            WHERE {self.name}_id IN {listed(ids)} AND +encoder = ?2 AND length(vector) > ?1"""
        return list(db.execute_sql(query, (size * 2, encoder)))
