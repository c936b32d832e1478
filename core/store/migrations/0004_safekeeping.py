"""Messages that hold a secret, an identity for each chat, what goes with a draft, and parked files of a mirror."""

from typing import Any

TABLES = """
ALTER TABLE message ADD COLUMN has_secret INTEGER NOT NULL DEFAULT 0

UPDATE message SET has_secret = 1 WHERE id IN (SELECT message_id FROM note WHERE type = 'secret' AND NOT closed)

CREATE INDEX message_secret ON message (chat_id) WHERE has_secret = 1

ALTER TABLE chat ADD COLUMN uid TEXT NOT NULL DEFAULT ''

UPDATE chat SET uid = lower(hex(randomblob(8)))

CREATE TRIGGER chat_deleted AFTER DELETE ON chat BEGIN UPDATE revision SET number = number + 1; END

CREATE TABLE draft_part (
    id INTEGER PRIMARY KEY,
    chat_id INTEGER REFERENCES chat ON DELETE CASCADE,
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    content TEXT NOT NULL
)

CREATE TABLE parked_file (
    id INTEGER PRIMARY KEY,
    mirror_id INTEGER NOT NULL REFERENCES mirror ON DELETE CASCADE,
    memory_id INTEGER NOT NULL REFERENCES memory ON DELETE CASCADE,
    name TEXT NOT NULL,
    content TEXT NOT NULL,
    UNIQUE (memory_id, mirror_id)
)
"""


def up(migrator: Any, db: Any) -> None:
    for statement in TABLES.split("\n\n"):
        db.execute_sql(statement)
