"""Named assistants, each with a model, working instructions and lessons of its own."""

from dataclasses import dataclass
from typing import Any

from core.base import clock, limits
from core.base.errors import HeedfulError, NotFoundError
from core.base.text import fold, one_line, storable
from core.store.chats.disclosure import may_disclose
from core.store.database import scrub, transaction
from core.store.memories.reader import Reader
from core.store.tables import AdvisorRow, LessonRow, MessageRow

METHOD = "method"  # one of Heedful's own phrases, so it names nothing from any World


@dataclass(frozen=True)
class Advisor:
    id: int
    name: str
    model: str
    instructions: str


@dataclass(frozen=True)
class Lesson:
    id: int
    kind: str
    text: str
    style: str
    support: int
    advice: str


def _select(*conditions: Any) -> list[Advisor]:
    rows = AdvisorRow.select().where(AdvisorRow.id > 0, *conditions).order_by(AdvisorRow.name_key)
    return [Advisor(row.id, row.name, row.model, row.instructions) for row in rows]


def all_advisors() -> list[Advisor]:
    return _select()


def get(id: int | None) -> Advisor | None:
    return next(iter(_select(AdvisorRow.id == id)), None) if id else None


def find(name: str) -> Advisor:
    for advisor in _select(AdvisorRow.name_key == fold(name)):
        return advisor
    known = ", ".join(advisor.name for advisor in all_advisors()) or "none yet"
    raise NotFoundError(
        f"There is no advisor called {name!r}. There are: {known}. `heedful advisor add NAME` makes one."
    )


def save(id: int | None = None, **values: str) -> Advisor:
    values = {key: storable(value).strip() for key, value in values.items()}
    with transaction():
        if "name" in values:
            values |= {"name": one_line(values["name"]), "name_key": fold(one_line(values["name"]))}
            if not 0 < len(values["name_key"]) <= limits.NAME_CHARACTERS or _select(
                AdvisorRow.name_key == values["name_key"], AdvisorRow.id != (id or 0)
            ):
                raise HeedfulError(
                    f"An advisor needs a name of its own, of up to {limits.NAME_CHARACTERS} characters. Choose another."
                )
        if id:
            AdvisorRow.update(**values).where(AdvisorRow.id == id).execute()
        return _select(AdvisorRow.id == (id or AdvisorRow.insert(**values).execute()))[0]


def delete(advisor: Advisor) -> None:
    """With its lessons. Its chats stay."""
    AdvisorRow.delete().where(AdvisorRow.id == advisor.id).execute()
    scrub()


def lessons(advisor_id: int, reader: Reader | None = None) -> list[Lesson]:
    """Latest first. With a reader, only those that may reach it: general methods, and lessons from its own Worlds."""
    query = LessonRow.select().where(LessonRow.advisor_id == advisor_id).order_by(LessonRow.id.desc())
    if reader is not None:
        query = query.join(MessageRow, on=MessageRow.id == LessonRow.message_id).where(
            (LessonRow.kind == METHOD) | may_disclose(reader)
        )
    return [Lesson(row.id, row.kind, row.text, row.style, row.support, row.advice) for row in query]


def add_lesson(advisor_id: int, message_id: int, **lesson: Any) -> None:
    """Nothing, if the advisor or the message has been deleted since."""
    if get(advisor_id) and MessageRow.where("id = ?", message_id):
        LessonRow.add(advisor_id=advisor_id, message_id=message_id, created_at=clock.now(), **lesson)


def remove_lesson(id: int) -> None:
    if not LessonRow.delete().where(LessonRow.id == id).execute():
        raise NotFoundError(f"There is no lesson {id}. `heedful advisor show NAME` lists them.")
