"""Scopes, chats, memories, and everything derived from them."""

from typing import Any

TOKENIZER = """tokenize = "porter unicode61 remove_diacritics 2 categories 'L* N* Co M*'" """

TABLES = f"""
CREATE TABLE scope (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    name_key TEXT NOT NULL UNIQUE,
    description TEXT NOT NULL DEFAULT '',
    parent_id INTEGER REFERENCES scope ON DELETE SET NULL,
    parent_context INTEGER NOT NULL DEFAULT 0,
    review_first INTEGER NOT NULL DEFAULT 0,
    archived INTEGER NOT NULL DEFAULT 0,
    folder TEXT NOT NULL DEFAULT '',
    system_prompt TEXT NOT NULL DEFAULT '',
    options TEXT NOT NULL DEFAULT '{{}}'
)

INSERT INTO scope (id, name, name_key) VALUES (1, 'About you', 'about you'), (2, 'General', 'general')

CREATE TABLE chat (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    title TEXT NOT NULL DEFAULT '',
    model TEXT NOT NULL DEFAULT '',
    personal INTEGER NOT NULL DEFAULT 1,
    use_memory INTEGER NOT NULL DEFAULT 1,
    add_memory INTEGER NOT NULL DEFAULT 1,
    scenario INTEGER NOT NULL DEFAULT 0,
    system_prompt TEXT NOT NULL DEFAULT '',
    options TEXT NOT NULL DEFAULT '{{}}',
    draft TEXT NOT NULL DEFAULT '',
    created_at TEXT NOT NULL,
    updated_at TEXT NOT NULL
)

CREATE INDEX chat_updated ON chat (updated_at)

CREATE TABLE chat_scope (
    id INTEGER PRIMARY KEY,
    chat_id INTEGER NOT NULL REFERENCES chat ON DELETE CASCADE,
    scope_id INTEGER NOT NULL REFERENCES scope ON DELETE CASCADE,
    UNIQUE (chat_id, scope_id)
)

CREATE INDEX chat_scope_scope ON chat_scope (scope_id)

CREATE TABLE message (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    chat_id INTEGER NOT NULL REFERENCES chat ON DELETE CASCADE,
    role TEXT NOT NULL,
    text TEXT NOT NULL,
    thinking TEXT NOT NULL DEFAULT '',
    model TEXT NOT NULL DEFAULT '',
    status TEXT NOT NULL DEFAULT 'done',
    tokens INTEGER NOT NULL DEFAULT 0,
    stats TEXT NOT NULL DEFAULT '{{}}',
    copied INTEGER NOT NULL DEFAULT 0,
    withheld INTEGER NOT NULL DEFAULT 0,
    created_at TEXT NOT NULL
)

CREATE INDEX message_chat ON message (chat_id, id, role, tokens)

CREATE VIRTUAL TABLE message_words USING fts5(words, {TOKENIZER})

CREATE TRIGGER message_deleted AFTER DELETE ON message
BEGIN DELETE FROM message_words WHERE rowid = old.id; END

CREATE TABLE attachment (
    id INTEGER PRIMARY KEY,
    message_id INTEGER NOT NULL REFERENCES message ON DELETE CASCADE,
    name TEXT NOT NULL,
    is_image INTEGER NOT NULL,
    content TEXT NOT NULL
)

CREATE INDEX attachment_message ON attachment (message_id)

CREATE TABLE memory (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    text TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    kind TEXT NOT NULL,
    origin TEXT NOT NULL,
    approved INTEGER NOT NULL DEFAULT 0,
    unasked INTEGER NOT NULL DEFAULT 0,
    pinned INTEGER NOT NULL DEFAULT 0,
    local_only INTEGER NOT NULL DEFAULT 0,
    style TEXT NOT NULL DEFAULT '',
    request TEXT NOT NULL DEFAULT '',
    due TEXT,
    promise REAL NOT NULL DEFAULT 0.5,
    created_at TEXT NOT NULL
)

CREATE INDEX memory_fingerprint ON memory (fingerprint)

CREATE INDEX memory_kind ON memory (kind, created_at)

CREATE INDEX memory_due ON memory (due) WHERE due IS NOT NULL

CREATE INDEX memory_flags ON memory (pinned, local_only)

CREATE INDEX memory_local ON memory (local_only)

CREATE INDEX memory_unasked ON memory (unasked, created_at)

CREATE INDEX memory_style ON memory (style)

CREATE VIRTUAL TABLE memory_words USING fts5(words, {TOKENIZER})

CREATE TRIGGER memory_deleted AFTER DELETE ON memory
BEGIN DELETE FROM memory_words WHERE rowid = old.id; END

CREATE TABLE memory_vector (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    memory_id INTEGER NOT NULL UNIQUE REFERENCES memory ON DELETE CASCADE,
    encoder TEXT NOT NULL,
    length INTEGER NOT NULL,
    vector BLOB NOT NULL
)

CREATE INDEX memory_vector_encoder ON memory_vector (encoder)

CREATE TABLE placement (
    id INTEGER PRIMARY KEY,
    memory_id INTEGER NOT NULL REFERENCES memory ON DELETE CASCADE,
    scope_id INTEGER NOT NULL REFERENCES scope ON DELETE CASCADE,
    state TEXT NOT NULL CHECK (state IN ('memory', 'review', 'set-aside')),
    reason TEXT NOT NULL DEFAULT '',
    blocks INTEGER NOT NULL DEFAULT 1,
    replaced_by INTEGER REFERENCES memory ON DELETE SET NULL,
    changed_at TEXT NOT NULL,
    UNIQUE (memory_id, scope_id)
)

CREATE INDEX placement_pane ON placement (scope_id, state, memory_id)

CREATE INDEX placement_replacer ON placement (replaced_by)

CREATE TABLE succession (
    id INTEGER PRIMARY KEY,
    new_id INTEGER NOT NULL REFERENCES memory ON DELETE CASCADE,
    old_id INTEGER NOT NULL REFERENCES memory ON DELETE CASCADE,
    UNIQUE (new_id, old_id)
)

CREATE INDEX succession_old ON succession (old_id)

CREATE TABLE evidence (
    id INTEGER PRIMARY KEY,
    memory_id INTEGER NOT NULL REFERENCES memory ON DELETE CASCADE,
    message_id INTEGER REFERENCES message ON DELETE SET NULL,
    quote TEXT NOT NULL,
    source TEXT NOT NULL,
    created_at TEXT NOT NULL
)

CREATE INDEX evidence_memory ON evidence (memory_id)

CREATE INDEX evidence_message ON evidence (message_id)

CREATE TABLE change (
    id INTEGER PRIMARY KEY,
    memory_id INTEGER NOT NULL REFERENCES memory ON DELETE CASCADE,
    text TEXT NOT NULL,
    created_at TEXT NOT NULL
)

CREATE INDEX change_memory ON change (memory_id)

CREATE TABLE usage (
    id INTEGER PRIMARY KEY,
    message_id INTEGER NOT NULL REFERENCES message ON DELETE CASCADE,
    memory_id INTEGER NOT NULL REFERENCES memory ON DELETE CASCADE,
    UNIQUE (message_id, memory_id)
)

CREATE INDEX usage_memory ON usage (memory_id)

CREATE TABLE note (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    message_id INTEGER NOT NULL REFERENCES message ON DELETE CASCADE,
    memory_id INTEGER REFERENCES memory ON DELETE CASCADE,
    type TEXT NOT NULL,
    text TEXT NOT NULL,
    quote TEXT NOT NULL,
    reason TEXT NOT NULL DEFAULT '',
    closed INTEGER NOT NULL DEFAULT 0,
    data TEXT NOT NULL DEFAULT '{{}}'
)

CREATE INDEX note_message ON note (message_id)

CREATE INDEX note_memory ON note (memory_id)

CREATE TABLE note_link (
    id INTEGER PRIMARY KEY,
    note_id INTEGER NOT NULL REFERENCES note ON DELETE CASCADE,
    memory_id INTEGER NOT NULL REFERENCES memory ON DELETE CASCADE
)

CREATE INDEX note_link_note ON note_link (note_id)

CREATE INDEX note_link_memory ON note_link (memory_id)

CREATE TABLE correction (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    message_id INTEGER NOT NULL REFERENCES message ON DELETE CASCADE,
    answer_id INTEGER NOT NULL,
    memory_id INTEGER REFERENCES memory ON DELETE CASCADE,
    style TEXT NOT NULL,
    request TEXT NOT NULL,
    quote TEXT NOT NULL,
    created_at TEXT NOT NULL
)

CREATE INDEX correction_message ON correction (message_id)

CREATE INDEX correction_memory ON correction (memory_id)

CREATE TABLE example (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    learner TEXT NOT NULL,
    label TEXT NOT NULL,
    text TEXT NOT NULL,
    encoder TEXT NOT NULL,
    vector BLOB NOT NULL,
    data TEXT NOT NULL DEFAULT '{{}}',
    message_id INTEGER REFERENCES message ON DELETE CASCADE,
    memory_id INTEGER REFERENCES memory ON DELETE CASCADE,
    scope_id INTEGER REFERENCES scope ON DELETE CASCADE,
    created_at TEXT NOT NULL
)

CREATE INDEX example_learner ON example (learner, id)

CREATE INDEX example_message ON example (message_id)

CREATE INDEX example_memory ON example (memory_id)

CREATE TABLE snapshot (
    learner TEXT PRIMARY KEY,
    version TEXT NOT NULL,
    last_example INTEGER NOT NULL,
    numbers BLOB NOT NULL
)

CREATE TRIGGER example_deleted AFTER DELETE ON example
BEGIN DELETE FROM snapshot WHERE learner = old.learner AND last_example >= old.id; END

CREATE TABLE state (key TEXT PRIMARY KEY, value TEXT NOT NULL)

CREATE TABLE revision (id INTEGER PRIMARY KEY, number INTEGER NOT NULL)

INSERT INTO revision VALUES (1, 0)
"""

# Any process can tell from one number that what it holds of memory is stale.
REVISION_TRIGGERS = [
    f"CREATE TRIGGER {table}_{event.lower()}_revises AFTER {event} ON {table} "
    "BEGIN UPDATE revision SET number = number + 1; END"
    for table in ("scope", "memory", "placement", "succession")
    for event in ("INSERT", "UPDATE", "DELETE")
]


def up(migrator: Any, db: Any) -> None:
    for statement in [*TABLES.split("\n\n"), *REVISION_TRIGGERS]:
        db.execute_sql(statement)
