"""The Library, tool calls, coding agents, pinned chats, and vectors for searching chats by meaning."""

from typing import Any

TABLES = """
CREATE TABLE library_source (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    scope_id INTEGER NOT NULL REFERENCES scope ON DELETE CASCADE,
    path TEXT NOT NULL,
    local_only INTEGER NOT NULL DEFAULT 0,
    problem TEXT NOT NULL DEFAULT '',
    UNIQUE (scope_id, path)
)

CREATE TABLE library_file (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    source_id INTEGER NOT NULL REFERENCES library_source ON DELETE CASCADE,
    name TEXT NOT NULL,
    stamp TEXT NOT NULL,
    problem TEXT NOT NULL DEFAULT '',
    UNIQUE (source_id, name)
)

CREATE TABLE passage (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    file_id INTEGER NOT NULL REFERENCES library_file ON DELETE CASCADE,
    place TEXT NOT NULL,
    text TEXT NOT NULL,
    author TEXT NOT NULL DEFAULT '',
    written_at TEXT,
    unread INTEGER NOT NULL DEFAULT 0
)

CREATE INDEX passage_file ON passage (file_id)

CREATE INDEX passage_unread ON passage (id) WHERE unread = 1

CREATE VIRTUAL TABLE passage_words USING fts5(words, tokenize = "porter unicode61 remove_diacritics 2 categories 'L* N* Co M*'")

CREATE TRIGGER passage_deleted AFTER DELETE ON passage BEGIN DELETE FROM passage_words WHERE rowid = old.id; END

CREATE TABLE passage_vector (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    passage_id INTEGER NOT NULL UNIQUE REFERENCES passage ON DELETE CASCADE,
    encoder TEXT NOT NULL,
    length INTEGER NOT NULL,
    vector BLOB NOT NULL
)

CREATE INDEX passage_vector_encoder ON passage_vector (encoder)

CREATE TABLE message_vector (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    message_id INTEGER NOT NULL UNIQUE REFERENCES message ON DELETE CASCADE,
    encoder TEXT NOT NULL,
    length INTEGER NOT NULL,
    vector BLOB NOT NULL
)

CREATE TRIGGER message_reworded AFTER UPDATE OF text ON message WHEN old.text != new.text
BEGIN DELETE FROM message_vector WHERE message_id = old.id; END

ALTER TABLE message ADD COLUMN sources TEXT NOT NULL DEFAULT '[]'

ALTER TABLE message ADD COLUMN calls TEXT NOT NULL DEFAULT '[]'

ALTER TABLE message ADD COLUMN local_only INTEGER NOT NULL DEFAULT 0

ALTER TABLE chat ADD COLUMN pinned INTEGER NOT NULL DEFAULT 0

ALTER TABLE chat ADD COLUMN agent TEXT NOT NULL DEFAULT ''

ALTER TABLE scope ADD COLUMN trust_agents INTEGER NOT NULL DEFAULT 0

CREATE INDEX IF NOT EXISTS memory_uid ON memory (uid)

CREATE TABLE agent_usage (
    memory_id INTEGER NOT NULL REFERENCES memory ON DELETE CASCADE,
    agent TEXT NOT NULL,
    session TEXT NOT NULL,
    PRIMARY KEY (memory_id, agent, session)
)

CREATE INDEX agent_usage_session ON agent_usage (session)

INSERT OR IGNORE INTO usage (message_id, memory_id)
SELECT copy.id, link.memory_id
FROM (SELECT message_id, memory_id FROM usage UNION SELECT message_id, memory_id FROM evidence) link
JOIN message original ON original.id = link.message_id
JOIN (SELECT id, created_at, text FROM message WHERE copied) copy
    ON copy.created_at = original.created_at AND copy.text = original.text
"""
REVISION_TRIGGERS = [
    f"CREATE TRIGGER {table}_{event.lower()}_revises AFTER {event} ON {table} BEGIN UPDATE revision SET number = number + 1; END"
    for table in ("library_source", "library_file")
    for event in ("INSERT", "UPDATE", "DELETE")
]


def up(migrator: Any, db: Any) -> None:
    for statement in [*TABLES.split("\n\n"), *REVISION_TRIGGERS]:
        db.execute_sql(statement)
