"""What is kept about a message besides its words: who has yet to read it, and whether it may leave its chat."""

from collections.abc import Sequence

from peewee import SQL

from core.store.memories import writer
from core.store.tables import CorrectionRow, ExampleRow, LessonRow, MessageRow, NoteRow, UsageRow, db, listed


def exists(id: int) -> bool:
    return bool(MessageRow.select().where(MessageRow.id == id).exists())


def withheld_among(ids: Sequence[int]) -> set[int]:
    return {id for (id,) in db.execute_sql(f"SELECT id FROM message WHERE id IN {listed(ids)} AND withheld")}


def withhold(id: int) -> None:
    MessageRow.update(withheld=True).where(MessageRow.id == id).execute()


def leave_for_advisor(id: int, advisor_id: int) -> None:
    MessageRow.update(advisor_id=advisor_id).where(MessageRow.id == id).execute()


def left_for_advisors(chat_id: int) -> dict[int, int]:
    """A message carries its advisor only until its lessons have been drawn."""
    return {
        row["id"]: row["advisor_id"] for row in MessageRow.where("chat_id = ? AND advisor_id > 0 ORDER BY id", chat_id)
    }


def mark_drawn(ids: Sequence[int]) -> None:
    MessageRow.update(advisor_id=None).where(MessageRow.id.in_(ids)).execute()


def mark_unread(chat_id: int, first: int) -> None:
    own = MessageRow.chat_id == chat_id, MessageRow.role == "user", MessageRow.id >= first
    MessageRow.update(unread=True).where(*own).execute()


def count_unread() -> int:
    return int(MessageRow.select().where(MessageRow.unread == SQL("1")).count())


def oldest_unread(chat_id: int | None = None) -> int | None:
    rows = MessageRow.where("unread = 1 AND coalesce(?, chat_id) = chat_id ORDER BY created_at, id LIMIT 1", chat_id)
    return next((row["id"] for row in rows), None)


def mark_read(id: int) -> bool:
    """False if another process got there first."""
    return bool(MessageRow.update(unread=False).where(MessageRow.id == id, MessageRow.unread == 1).execute())


def drop_derived(id: int) -> None:
    for derived in (ExampleRow, LessonRow):
        derived.delete().where(derived.message_id == id).execute()


def hand_over(id: int, to: int) -> None:
    """All that hangs from a message goes to its copy."""
    old = MessageRow.get_by_id(id)
    MessageRow.update(withheld=old.withheld).where(MessageRow.id == to).execute()
    writer.move_evidence(id, to)
    for table in (NoteRow, UsageRow, CorrectionRow, ExampleRow, LessonRow):
        table.update(message_id=to).where(table.message_id == id).execute()
    CorrectionRow.update(answer_id=to).where(CorrectionRow.answer_id == id).execute()


def pass_on_links(id: int, copy: int) -> None:
    """A fork's copy holds whatever its original gave or was given, should that be made Local only."""
    links = (
        "SELECT memory_id FROM usage WHERE message_id = ?1 UNION SELECT memory_id FROM evidence WHERE message_id = ?1"
    )
    db.execute_sql(
        f"INSERT OR IGNORE INTO usage (message_id, memory_id) SELECT ?2, memory_id FROM ({links})", [id, copy]
    )


def with_copies(id: int) -> list[tuple[int, int]]:
    """The chat and the id of a message, and of each copy or original of it in a fork."""
    query = """SELECT other.chat_id, other.id FROM message own JOIN message other
        ON other.created_at = own.created_at AND other.text = own.text WHERE own.id = ?"""
    return list(db.execute_sql(query, [id]))
