"""Every row of the store, on its way into an export and on its way in from one."""

import base64
import json
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Generator
from dataclasses import dataclass
from importlib import import_module
from typing import Any

import sqlcipher3
from peewee import IntegrityError

from core.base.secrets import has_secret
from core.base.text import fingerprint, fold
from core.store import keywords, library, worlds
from core.store.chats.conversation import searchable
from core.store.memories import writer
from core.store.tables import db, insert

REFUSALS = (IntegrityError, sqlite3.ProgrammingError, sqlcipher3.ProgrammingError)
_OF_MEMORIES = ("memory", "placement", "succession", "evidence", "change")
# Each after those that it refers to. Word indexes and weights are rebuilt, and mirrors belong to one machine.
TABLES = ["scope", "advisor", "review", "chat", "chat_scope", "message", "attachment", "memory", "memory_vector"]
TABLES += ["placement", "succession", "evidence", "change", "usage", "note", "note_link", "correction", "example"]
TABLES += ["lesson", "topic_entry", "topic_merge", "imported", "library_source", "library_file", "passage"]
_MAY_EXIST = ("imported", "topic_merge")
_IDENTITY = {
    "chat": ("uid",),
    "memory": ("uid",),
    "review": ("created_at", "name"),
    "library_source": ("scope_id", "path"),
}
_HOW_FAR = """SELECT id, (SELECT count(*) FROM message WHERE chat_id = chat.id),
    (SELECT coalesce(max(created_at), '') FROM message WHERE chat_id = chat.id) FROM chat WHERE uid = ?"""
Row = dict[str, Any]


@dataclass
class _Known:
    id: int
    messages: int
    until: str


def rows() -> Generator[Row, None, None]:
    """From one consistent view of the store."""
    with db.atomic():
        for table in TABLES:
            cursor = db.execute_sql(f"SELECT * FROM {table} ORDER BY rowid")
            names = [column[0] for column in cursor.description]
            for values in cursor:
                plain = (base64.b64encode(value).decode() if isinstance(value, bytes) else value for value in values)
                yield {"table": table, **_as_published(dict(zip(names, plain, strict=True)))}


def _as_published(row: Row) -> Row:
    """The format's fields keep the names and the meaning that they were released with."""
    if former := row.pop("former", ""):
        row["text"] += f". It read: {former}"
    return {"promise" if name == "confidence" else name: value for name, value in row.items()}


class Intake:
    """Rows keep their ids in an empty home. Elsewhere they move past those in use, and what is there already is skipped."""

    def __init__(self) -> None:
        self.ids: dict[str, dict[int, int]] = defaultdict(dict)
        self._known_chats: dict[int, _Known] = {}
        self._offsets = {
            table: db.execute_sql(f"SELECT coalesce(max(rowid), 0) FROM {table}").fetchone()[0] for table in TABLES
        }
        for table, used in db.execute_sql("SELECT name, seq FROM sqlite_sequence"):
            self._offsets[table] = max(used, self._offsets.get(table, 0))
        self._columns = {table: {column.name for column in db.get_columns(table)} for table in TABLES}
        self._links = {
            table: [(key[3], key[2], key[6]) for key in db.execute_sql(f"PRAGMA foreign_key_list({table})")]
            for table in TABLES
        }
        self._held = {
            table: set(db.execute_sql(f"SELECT {', '.join(names)} FROM {table}")) for table, names in _IDENTITY.items()
        }
        self.was_empty = not any(self._held.values()) and len(worlds.all_worlds(archived=True)) == 1

    def add(self, row: Row) -> None:
        table, old_id = row.pop("table"), row.get("id", 0)
        if table == "memory" and "promise" in row:
            row["confidence"] = row.pop("promise")
        if not set(row) <= self._columns[table]:
            raise KeyError(table)
        if (
            table == "chat"
            and (row.setdefault("uid", fingerprint(row["created_at"] + row["title"])),) in self._held["chat"]
        ):
            self._known_chats[old_id] = _Known(*db.execute_sql(_HOW_FAR, [row["uid"]]).fetchone())
        elif table == "message" and row["chat_id"] in self._known_chats:
            self._carry_on(row)
        elif table == "scope" and (known := self._scope(row)):
            self.ids[table][old_id] = known
        elif table == "advisor" and (
            same := db.execute_sql("SELECT id FROM advisor WHERE name_key = ?", [row["name_key"]]).fetchone()
        ):
            self.ids[table][old_id] = same[0]
        elif self._relink(table, row) and self._is_wanted(table, row):
            if "id" in row:
                self.ids[table][old_id] = row["id"] = (
                    self._next_scope(old_id) if table == "scope" else old_id + self._offsets[table]
                )
            self._insert(table, row)

    def finish(self) -> None:
        """Rows that schema 4 exported have no codes."""
        import_module("core.store.migrations.0005_codes").fill_codes(db, self._offsets)

    def _carry_on(self, row: Row) -> None:
        """A chat that is here already gains what was said after its end. Its own messages may have been edited since."""
        known = self._known_chats[row["chat_id"]]
        known.messages -= 1
        if known.messages < 0 and row["created_at"] >= known.until:
            id = self.ids["message"][row["id"]] = row["id"] + self._offsets["message"]
            self._insert("message", row | {"id": id, "chat_id": known.id, "advisor_id": None})
            db.execute_sql("UPDATE chat SET updated_at = ? WHERE id = ?", [row["created_at"], known.id])

    def _scope(self, row: Row) -> int | None:
        is_built_in = row["id"] in (worlds.ABOUT_YOU, worlds.GENERAL)
        if is_built_in and self.was_empty:
            db.execute_sql(
                f"UPDATE scope SET {', '.join(f'{name} = ?' for name in row)} WHERE id = ?", [*row.values(), row["id"]]
            )
        found = db.execute_sql("SELECT id FROM scope WHERE name_key = ?", [fold(row["name"])]).fetchone()
        return int(row["id"]) if is_built_in else found and int(found[0])

    def _next_scope(self, old_id: int) -> int:
        return int(old_id + self._offsets["scope"] - worlds.GENERAL)

    def _relink(self, table: str, row: Row) -> bool:
        """False if a row that it hangs from was skipped."""
        for column, target, on_delete in self._links[table]:
            if row.get(column) is not None:
                row[column] = self.ids[target].get(row[column])
                if row[column] is None and on_delete == "CASCADE":
                    return False
        shift = self._offsets["message"]
        if table == "message" and "sources" in row:
            cited = json.loads(row["sources"])
            row["sources"] = json.dumps(
                [each | {"id": each["id"] and each["id"] + self._offsets["passage"]} for each in cited]
            )
        if table == "correction":
            row["answer_id"] += shift
        if table == "example" and row["learner"] == "routing":
            row["label"] = str(row["scope_id"])
        if table == "note":
            data = json.loads(row["data"])
            moved: dict[str, Callable[[Any], Any]] = {
                "answer": lambda id: id + shift,
                "messages": lambda ids: [id + shift for id in ids],
            }
            moved["context"] = lambda pairs: [[words, id and id + shift] for words, id in pairs]
            moved["world"] = lambda id: self.ids["scope"].get(id, 0)
            row["data"] = json.dumps(
                {key: moved[key](value) if key in moved else value for key, value in data.items()}, ensure_ascii=False
            )
        return True

    def _is_wanted(self, table: str, row: Row) -> bool:
        if table in _IDENTITY and tuple(row[name] for name in _IDENTITY[table]) in self._held[table]:
            return False
        if table == "placement" and row["state"] == "memory" and not self.was_empty:
            row["state"] = "review"  # it may be something that was deleted here, or that this home contradicts
        return table != "memory" or not has_secret(row["text"])

    def _insert(self, table: str, row: Row) -> None:
        row |= {"vector": base64.b64decode(row["vector"], validate=True)} if "vector" in row else {}
        if table == "message" and row["role"] == "user":
            row["has_secret"] = has_secret(row["text"])
        if table in _OF_MEMORIES:
            writer.take_in(table, row)
        else:
            insert(table, row, "INSERT OR IGNORE" if table in _MAY_EXIST else "INSERT")
        if table == "message":
            keywords.store(
                "message_words",
                row["id"],
                searchable(row["role"], row["text"], row["copied"], row.get("has_secret", False)),
            )
        elif table == "memory":
            keywords.store("memory_words", row["id"], row["text"])
        elif table == "passage":
            library.index_passage(row["id"], row["text"])
