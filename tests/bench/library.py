"""A Library of 2,000 files and 50 MB, beside a tenth of it and beside a bare FTS5 table of the same text."""

import random
import sqlite3
import sys
import tempfile
from pathlib import Path

import psutil

from core.library import indexing
from core.memory import vectors
from core.store import worlds
from tests.bench import crowd
from tests.bench.common import fresh_home, milliseconds, p95, show

PROSE = [text for row in crowd.SETS for text in row["memories"]] + crowd.STATEMENTS


def fill(folder, count):
    """Three in four are prose, and the rest Python's own source."""
    rng, code = (
        random.Random(0),
        "".join(path.read_text() for path in sorted(Path(random.__file__).parent.glob("[a-p]*.py"))),
    )
    for number in range(count):
        start = rng.randrange(len(code) - 25_000)
        prose = "\n\n".join(f"Section {n}. {'. '.join(rng.sample(PROSE, 6))}." for n in range(90))
        (path := folder / f"{number % 40}/{number}.{'md' if number % 4 else 'py'}").parent.mkdir(exist_ok=True)
        path.write_text(prose[:25_000] if number % 4 else code[start : start + 25_000])


def bare(folder):
    table = sqlite3.connect(":memory:")
    table.execute("CREATE VIRTUAL TABLE words USING fts5(text, tokenize = porter)")
    table.executemany("INSERT INTO words VALUES (?)", ([path.read_text()] for path in folder.glob("*/*")))


def measure(count):
    with fresh_home() as cli, tempfile.TemporaryDirectory() as name:
        fill(folder := Path(name), count)
        source, before = indexing.add(worlds.get(worlds.GENERAL), folder), psutil.Process().memory_info().rss
        taken = milliseconds(list, indexing.refresh(source)) / 1000
        grown = (psutil.Process().memory_info().rss - before) / 1e6
        again = milliseconds(list, indexing.refresh(source)) / 1000
        size = sum(path.stat().st_size for path in folder.glob("*/*")) / 1e6
        show(
            f"{count:,} files, {size:.0f} MB",
            seconds=taken,
            unchanged_seconds=again,
            grew_mb=grown,
            bare_fts5_seconds=milliseconds(bare, folder) / 1000,
        )
        cli("context", "warm")
        asking = p95([milliseconds(cli, "context", text) for text in crowd.QUESTIONS[:40]])
        show(
            "then",
            context_p95_ms=asking,
            vectors_a_second=40_000 / milliseconds(lambda: [vectors.catch_up(cli.home) for _ in range(10)]),
        )


if __name__ == "__main__":
    for count in map(int, sys.argv[1:] or (200, 2000)):
        measure(count)
