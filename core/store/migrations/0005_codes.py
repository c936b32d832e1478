"""Codes for what was told apart by its wording, and what reading whole conversations needs."""

from typing import Any

TABLES = """
ALTER TABLE memory RENAME COLUMN promise TO confidence

ALTER TABLE memory ADD COLUMN repeats TEXT NOT NULL DEFAULT ''

ALTER TABLE evidence ADD COLUMN role TEXT NOT NULL DEFAULT 'said'

ALTER TABLE placement ADD COLUMN cause TEXT NOT NULL DEFAULT ''

ALTER TABLE change ADD COLUMN former TEXT NOT NULL DEFAULT ''

ALTER TABLE lesson ADD COLUMN advice TEXT NOT NULL DEFAULT ''

CREATE INDEX memory_repeats ON memory (repeats) WHERE repeats > ''

CREATE INDEX memory_created ON memory (created_at)

CREATE INDEX note_type ON note (type, message_id)
"""
# Also run on the rows of an export. `:table` is the last id that each table had before they arrived.
CODES = """
UPDATE evidence SET role = CASE
    WHEN source LIKE '%. Its message was edited' THEN 'withdrawn'
    WHEN source LIKE 'Said just before, naming who or what is meant%' THEN 'context'
    WHEN source = 'Edited by you' OR source LIKE 'Edited in %' THEN 'edit'
    WHEN source = 'The set-up of About you' THEN CASE
        WHEN quote LIKE 'My name: %' THEN 'name'
        WHEN quote LIKE 'My work: %' THEN 'work'
        WHEN quote LIKE 'Where I live: %' THEN 'home'
        ELSE 'answers' END
    ELSE 'said' END
WHERE id > :evidence AND role = 'said'

UPDATE placement SET cause = CASE reason
    WHEN 'You asked to forget it' THEN 'forgotten' WHEN 'Undone' THEN 'undone' WHEN 'Replaced' THEN 'replaced' ELSE '' END
WHERE id > :placement AND cause = ''

UPDATE change SET former = substr(text, instr(text, '. It read: ') + 11), text = substr(text, 1, instr(text, '. It read: ') - 1)
WHERE id > :change AND instr(text, '. It read: ')

UPDATE lesson SET advice = substr(text, instr(text, 'this worked: ') + 13) WHERE id > :lesson AND kind = 'worked' AND advice = ''
"""


def up(migrator: Any, db: Any) -> None:
    for statement in TABLES.split("\n\n"):
        db.execute_sql(statement)
    fill_codes(db, dict.fromkeys(("evidence", "placement", "change", "lesson"), 0))


def fill_codes(db: Any, after: dict[str, int]) -> None:
    for statement in CODES.split("\n\n"):
        db.execute_sql(statement, after)
