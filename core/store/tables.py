"""The rows of the store. The migrations own the schema, with its keys and indexes."""

import json
import os
from collections.abc import Iterable
from datetime import UTC, date, datetime
from typing import TYPE_CHECKING, Any

from peewee import (
    AutoField,
    BlobField,
    BooleanField,
    DatabaseProxy,
    Field,
    FloatField,
    IntegerField,
    Model,
    TextField,
)

db: Any = DatabaseProxy()

if TYPE_CHECKING:
    _Field = Field[Any]
else:
    _Field = Field


class TimeField(_Field):
    """ISO text in UTC, which sorts by time."""

    def db_value(self, value: Any) -> Any:
        return value and value.astimezone(UTC).isoformat(timespec="seconds")

    def python_value(self, value: Any) -> Any:
        return value and datetime.fromisoformat(value)


class DayField(_Field):
    def db_value(self, value: Any) -> Any:
        return value and value.isoformat()

    def python_value(self, value: Any) -> Any:
        return value and date.fromisoformat(value)


class JsonField(_Field):
    def db_value(self, value: Any) -> Any:
        return json.dumps(value, ensure_ascii=False)

    def python_value(self, value: Any) -> Any:
        return json.loads(value)


def _uid() -> str:
    """The same in every home that its row is exported to."""
    return os.urandom(8).hex()


def listed(ids: Iterable[int]) -> str:
    """For SQL's IN."""
    return f"({','.join(str(int(id)) for id in ids)})"


def insert(table: str, row: dict[str, Any], verb: str = "INSERT") -> int:
    """The caller vouches for the names of the table and its columns."""
    statement = f"{verb} INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})"
    return int(db.execute_sql(statement, list(row.values())).lastrowid)


class Row(Model):
    if TYPE_CHECKING:

        @classmethod
        def select(cls, *fields: Any) -> Any:
            """A query can also give tuples and dicts, which peewee's own types do not allow for."""

        @classmethod
        def replace(cls, *rows: Any, **values: Any) -> Any: ...

    @classmethod
    def where(cls, clause: str, *values: Any) -> list[dict[str, Any]]:
        """This and `add` are for what every turn does: peewee takes longer to spell a query than SQLite to run it."""
        cursor = db.execute_sql(f"SELECT * FROM {cls._meta.table_name} WHERE {clause}", values)
        columns = [cls._meta.columns[column[0]] for column in cursor.description]
        return [{c.name: c.python_value(value) for c, value in zip(columns, row, strict=True)} for row in cursor]

    @classmethod
    def add(cls, **values: Any) -> int:
        values, columns = cls._meta.get_default_dict() | values, cls._meta.columns
        return insert(cls._meta.table_name, {name: columns[name].db_value(value) for name, value in values.items()})

    class Meta:
        database = db
        legacy_table_names = False

        @staticmethod
        def table_function(model: type) -> str:
            name = model.__name__.removesuffix("Row")
            return "".join(f"_{c.lower()}" if c.isupper() else c for c in name).lstrip("_")


class NumberedRow(Row):
    id = AutoField()


class ScopeRow(NumberedRow):
    """A World, or About you."""

    name = TextField()
    name_key = TextField()
    description = TextField(default="")
    parent_id = IntegerField(null=True)
    parent_context = BooleanField(default=False)
    review_first = BooleanField(default=False)
    archived = BooleanField(default=False)
    folder = TextField(default="")
    trust_agents = BooleanField(default=False)  # what coding agents' sessions teach skips Review
    system_prompt = TextField(default="")
    options = JsonField(default=dict)


class ChatRow(NumberedRow):
    uid = TextField(default=_uid)
    title = TextField(default="")
    model = TextField(default="")
    personal = BooleanField(default=True)
    use_memory = BooleanField(default=True)
    add_memory = BooleanField(default=True)
    scenario = BooleanField(default=False)
    system_prompt = TextField(default="")
    options = JsonField(default=dict)
    draft = TextField(default="")
    summary = TextField(default="")
    advisor_id = IntegerField(null=True)
    pinned = BooleanField(default=False)
    agent = TextField(default="")  # the coding agent whose session it is
    created_at = TimeField()
    updated_at = TimeField()


class ChatScopeRow(NumberedRow):
    chat_id = IntegerField()
    scope_id = IntegerField()


class MessageRow(NumberedRow):
    chat_id = IntegerField()
    role = TextField()
    text = TextField()
    thinking = TextField(default="")
    model = TextField(default="")
    status = TextField(default="done")
    tokens = IntegerField(default=0)
    stats = JsonField(default=dict)
    copied = BooleanField(default=False)  # a fork's copy, which contributes nothing again
    advisor_id = IntegerField(null=True)  # who has yet to draw lessons from it
    unread = BooleanField(default=False)  # imported, and not yet read for facts
    withheld = BooleanField(default=False)  # holds words that must not travel to another chat
    has_secret = BooleanField(default=False)  # gives one, or is an answer that repeats one
    local_only = BooleanField(default=False)  # was given Local only text that no usage row shows
    sources = JsonField(default=list)
    calls = JsonField(default=list)
    created_at = TimeField()


class AttachmentRow(NumberedRow):
    message_id = IntegerField()
    name = TextField()
    is_image = BooleanField()
    content = TextField()


class DraftPartRow(NumberedRow):
    chat_id = IntegerField(null=True)  # none for the chat that is yet to start
    kind = TextField()  # paste, long-paste, file or image
    name = TextField(default="")
    content = TextField()


class MemoryRow(NumberedRow):
    text = TextField()
    uid = TextField(default=_uid)
    fingerprint = TextField()
    kind = TextField()
    origin = TextField()
    approved = BooleanField(default=False)
    unasked = BooleanField(default=False)
    pinned = BooleanField(default=False)
    local_only = BooleanField(default=False)
    style = TextField(default="")
    request = TextField(default="")
    due = DayField(null=True)
    repeats = TextField(default="")  # week, month or year, counted from `due`
    confidence = FloatField(default=0.5)  # how likely the user is to keep it, which orders Review
    created_at = TimeField()


class MemoryVectorRow(NumberedRow):
    memory_id = IntegerField()
    encoder = TextField()
    length = IntegerField()
    vector = BlobField()


class PlacementRow(NumberedRow):
    """A memory's state in one scope."""

    memory_id = IntegerField()
    scope_id = IntegerField()
    state = TextField()
    reason = TextField(default="")
    cause = TextField(default="")
    blocks = BooleanField(default=True)  # while set aside, a learned preference is not learned again
    replaced_by = IntegerField(null=True)
    changed_at = TimeField()


class SuccessionRow(NumberedRow):
    """The new memory outdates the old one, wherever the new one is in force."""

    new_id = IntegerField()
    old_id = IntegerField()


class EvidenceRow(NumberedRow):
    memory_id = IntegerField()
    message_id = IntegerField(null=True)
    review_id = IntegerField(null=True)
    quote = TextField()
    source = TextField()
    role = TextField(default="said")
    created_at = TimeField()


class ChangeRow(NumberedRow):
    memory_id = IntegerField()
    text = TextField()
    former = TextField(default="")  # the memory's words before an edit
    created_at = TimeField()


class UsageRow(NumberedRow):
    """An answer was given a memory."""

    message_id = IntegerField()
    memory_id = IntegerField()


class NoteRow(NumberedRow):
    message_id = IntegerField()
    memory_id = IntegerField(null=True)
    type = TextField()
    text = TextField()
    quote = TextField()
    reason = TextField(default="")
    closed = BooleanField(default=False)
    data = JsonField(default=dict)


class NoteLinkRow(NumberedRow):
    note_id = IntegerField()
    memory_id = IntegerField()


class CorrectionRow(NumberedRow):
    message_id = IntegerField()
    answer_id = IntegerField()
    memory_id = IntegerField(null=True)  # the preference that it went into
    style = TextField()
    request = TextField()
    quote = TextField()
    created_at = TimeField()


class ExampleRow(NumberedRow):
    learner = TextField()
    label = TextField()
    text = TextField()
    encoder = TextField()
    vector = BlobField()
    data = JsonField(default=dict)
    message_id = IntegerField(null=True)
    memory_id = IntegerField(null=True)
    scope_id = IntegerField(null=True)
    created_at = TimeField()


class SnapshotRow(Row):
    learner = TextField(primary_key=True)
    version = TextField()
    last_example = IntegerField()
    numbers = BlobField()


class StateRow(Row):
    key = TextField(primary_key=True)
    value = JsonField()


class ImportedRow(Row):
    """Something that was imported once, and is not again."""

    key = TextField(primary_key=True)
    chat_id = IntegerField(null=True)
    messages = IntegerField(default=0)


class MirrorRow(NumberedRow):
    scope_id = IntegerField(null=True)  # none once the scope is deleted, until its files are cleared away
    folder = TextField()


class MirrorFileRow(NumberedRow):
    """A file in a mirror's folder, with what it and its memory held when they last agreed."""

    mirror_id = IntegerField()
    memory_id = IntegerField(null=True)
    name = TextField()
    is_ours = BooleanField(default=True)
    file_digest = TextField(default="")
    text_digest = TextField(default="")


class ParkedFileRow(NumberedRow):
    """A file as the user wrote it, taken out of its folder until its memory is in force again."""

    mirror_id = IntegerField()
    memory_id = IntegerField()
    name = TextField()
    content = TextField()


class JobRow(NumberedRow):
    kind = TextField()
    target = IntegerField()
    priority = IntegerField()
    attempts = IntegerField(default=0)
    failed_at = TimeField(null=True)


class TopicEntryRow(NumberedRow):
    memory_id = IntegerField()
    name = TextField()
    name_key = TextField()


class TopicMergeRow(NumberedRow):
    scope_id = IntegerField()
    from_key = TextField()
    into_key = TextField()


class ReviewRow(NumberedRow):
    scope_id = IntegerField()
    name = TextField()
    created_at = TimeField()


class AdvisorRow(NumberedRow):
    name = TextField()
    name_key = TextField()
    model = TextField(default="")
    instructions = TextField(default="")


class LessonRow(NumberedRow):
    advisor_id = IntegerField()
    message_id = IntegerField()
    kind = TextField()  # method, corrected or worked
    text = TextField()
    style = TextField(default="")
    advice = TextField(default="")  # of a lesson that says what worked, the thing itself
    support = IntegerField(default=1)
    created_at = TimeField()


class LibrarySourceRow(NumberedRow):
    scope_id = IntegerField()
    path = TextField()
    local_only = BooleanField(default=False)
    problem = TextField(default="")


class LibraryFileRow(NumberedRow):
    source_id = IntegerField()
    name = TextField()
    stamp = TextField()
    problem = TextField(default="")


class PassageRow(NumberedRow):
    file_id = IntegerField()
    place = TextField()
    text = TextField()
    author = TextField(default="")
    written_at = TimeField(null=True)
    unread = BooleanField(default=False)  # mail that has yet to be read for facts
