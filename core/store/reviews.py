"""The deep reviews that were run."""

from dataclasses import dataclass
from datetime import datetime

from core.base import clock
from core.base.errors import NotFoundError
from core.store.database import scrub, transaction
from core.store.memories import writer
from core.store.tables import ReviewRow


@dataclass(frozen=True)
class Review:
    id: int
    name: str
    at: datetime


def in_world(scope: int) -> list[Review]:
    return [Review(row.id, row.name, row.created_at) for row in ReviewRow.select().where(ReviewRow.scope_id == scope)]


def delete(id: int) -> None:
    """Its memories stay, with a note of where they came from. Its cards still in Review go with it."""
    with transaction():
        writer.orphan(review_id=id)
        if not ReviewRow.delete().where(ReviewRow.id == id).execute():
            raise NotFoundError(f"There is no review {id}. `heedful deep-review --world W --list` shows them.")
    scrub()


def add(scope: int, name: str) -> int:
    return ReviewRow.add(scope_id=scope, name=name, created_at=clock.now())
