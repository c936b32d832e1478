"""The job queue, topic pages, deep reviews and advisors."""

from typing import Any

TABLES = """
CREATE TABLE job (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL,
    target INTEGER NOT NULL,
    priority INTEGER NOT NULL,
    attempts INTEGER NOT NULL DEFAULT 0,
    failed_at TEXT,
    UNIQUE (kind, target)
)

CREATE TABLE topic_entry (
    id INTEGER PRIMARY KEY,
    memory_id INTEGER NOT NULL REFERENCES memory ON DELETE CASCADE,
    name TEXT NOT NULL,
    name_key TEXT NOT NULL,
    UNIQUE (memory_id, name_key)
)

CREATE INDEX topic_entry_name ON topic_entry (name_key, memory_id)

CREATE TABLE topic_merge (
    id INTEGER PRIMARY KEY,
    scope_id INTEGER NOT NULL REFERENCES scope ON DELETE CASCADE,
    from_key TEXT NOT NULL,
    into_key TEXT NOT NULL,
    UNIQUE (scope_id, from_key)
)

CREATE TABLE review (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    scope_id INTEGER NOT NULL REFERENCES scope ON DELETE CASCADE,
    name TEXT NOT NULL,
    created_at TEXT NOT NULL
)

ALTER TABLE evidence ADD COLUMN review_id INTEGER REFERENCES review ON DELETE SET NULL

CREATE INDEX evidence_review ON evidence (review_id)

CREATE TABLE advisor (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    name_key TEXT NOT NULL UNIQUE,
    model TEXT NOT NULL DEFAULT '',
    instructions TEXT NOT NULL DEFAULT ''
)

ALTER TABLE chat ADD COLUMN advisor_id INTEGER REFERENCES advisor ON DELETE SET NULL

ALTER TABLE chat ADD COLUMN summary TEXT NOT NULL DEFAULT ''

ALTER TABLE message ADD COLUMN advisor_id INTEGER REFERENCES advisor ON DELETE SET NULL

CREATE INDEX message_advisor ON message (advisor_id) WHERE advisor_id IS NOT NULL

CREATE TABLE lesson (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    advisor_id INTEGER NOT NULL REFERENCES advisor ON DELETE CASCADE,
    message_id INTEGER NOT NULL REFERENCES message ON DELETE CASCADE,
    kind TEXT NOT NULL,
    text TEXT NOT NULL,
    style TEXT NOT NULL DEFAULT '',
    support INTEGER NOT NULL DEFAULT 1,
    created_at TEXT NOT NULL
)

CREATE INDEX lesson_message ON lesson (message_id)
"""


def up(migrator: Any, db: Any) -> None:
    for statement in TABLES.split("\n\n"):
        db.execute_sql(statement)
