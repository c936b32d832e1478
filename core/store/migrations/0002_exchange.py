"""Imports, and folders that mirror a scope."""

from typing import Any

TABLES = """
ALTER TABLE message ADD COLUMN unread INTEGER NOT NULL DEFAULT 0

ALTER TABLE memory ADD COLUMN uid TEXT NOT NULL DEFAULT ''

UPDATE memory SET uid = lower(hex(randomblob(8)))

CREATE INDEX message_unread ON message (created_at, id) WHERE unread = 1

CREATE TABLE imported (key TEXT PRIMARY KEY, chat_id INTEGER REFERENCES chat ON DELETE CASCADE, messages INTEGER NOT NULL DEFAULT 0)

CREATE INDEX imported_chat ON imported (chat_id)

CREATE TABLE mirror (
    id INTEGER PRIMARY KEY,
    scope_id INTEGER UNIQUE REFERENCES scope ON DELETE SET NULL,
    folder TEXT NOT NULL UNIQUE
)

CREATE TABLE mirror_file (
    id INTEGER PRIMARY KEY,
    mirror_id INTEGER NOT NULL REFERENCES mirror ON DELETE CASCADE,
    memory_id INTEGER REFERENCES memory ON DELETE SET NULL,
    name TEXT NOT NULL,
    is_ours INTEGER NOT NULL DEFAULT 1,
    file_digest TEXT NOT NULL DEFAULT '',
    text_digest TEXT NOT NULL DEFAULT '',
    UNIQUE (mirror_id, name)
)

CREATE INDEX mirror_file_memory ON mirror_file (memory_id)
"""


def up(migrator: Any, db: Any) -> None:
    for statement in TABLES.split("\n\n"):
        db.execute_sql(statement)
