"""The online learners' examples, which are the truth, and the snapshots that spare replaying them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from core.base import clock
from core.store.tables import ExampleRow, SnapshotRow, db


@dataclass(frozen=True)
class Example:
    learner: str
    label: str
    text: str
    encoder: str
    vector: bytes
    data: dict[str, Any]
    message_id: int | None = None
    memory_id: int | None = None
    scope_id: int | None = None
    created_at: datetime = field(default_factory=clock.now)
    id: int | None = None


@dataclass(frozen=True)
class Snapshot:
    learner: str
    version: str
    last_example: int
    numbers: bytes


def add(example: Example) -> None:
    ExampleRow.add(**vars(example))


def after(learner: str, id: int) -> list[Example]:
    return [Example(**row) for row in ExampleRow.where("learner = ? AND id > ? ORDER BY id", learner, id)]


def latest(learner: str, limit: int) -> list[Example]:
    return [Example(**row) for row in ExampleRow.where("learner = ? ORDER BY id DESC LIMIT ?", learner, limit)]


def count(learner: str, first: int = 0, last: int = 2**62) -> int:
    query = "SELECT count(*) FROM example WHERE learner = ? AND id BETWEEN ? AND ?"
    return int(db.execute_sql(query, [learner, first, last]).fetchone()[0])


def remove(**columns: Any) -> int:
    """Those that match every column, each given as one value or a list. Returns how many."""
    wanted = {
        name: value if isinstance(value, Sequence) and not isinstance(value, str) else [value]
        for name, value in columns.items()
    }
    return int(
        ExampleRow.delete().where(*(getattr(ExampleRow, name).in_(values) for name, values in wanted.items())).execute()
    )


def snapshot(learner: str, version: str) -> Snapshot | None:
    return next((Snapshot(**row) for row in SnapshotRow.where("learner = ? AND version = ?", learner, version)), None)


def save(snapshot: Snapshot) -> None:
    SnapshotRow.replace(**vars(snapshot)).execute()
