"""Which messages hold a secret, and mirrored files that are kept while their memory is out of force."""

from typing import Any

TABLES = """
ALTER TABLE message ADD COLUMN has_secret INTEGER NOT NULL DEFAULT 0

UPDATE message SET has_secret = 1 WHERE id IN (SELECT message_id FROM note WHERE type = 'secret' AND NOT closed)

CREATE INDEX message_secret ON message (chat_id) WHERE has_secret = 1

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
