"""Import contracts keep the tables inside the store. This keeps the writes to a memory inside the writer."""

import re
from pathlib import Path

CORE = Path(__file__).parents[2] / "core"
WRITES = re.compile(
    r"\b(?:Memory|Placement|Succession|Evidence|Change)Row\.(?:add|create|insert|replace|update|delete)\b"
    r"|(?:INTO|UPDATE|DELETE FROM) (?:memory|placement|succession|evidence|change)\b"
)


def test_only_the_writer_and_its_steps_write_a_memory():
    writing = {
        path.name for path in CORE.rglob("*.py") if "migrations" not in path.parts and WRITES.search(path.read_text())
    }
    assert writing == {"writer.py", "placing.py", "erasure.py"}
