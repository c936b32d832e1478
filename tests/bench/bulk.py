"""A large import, at one size and at ten times that, and topic pages for 10,000 memories."""

import json
import multiprocessing
import resource
import sys
import tempfile
import time
from pathlib import Path

from core.exchange.importing import Import
from core.manage import topics
from core.store.database import transaction
from core.store.memories import topic_names
from core.store.tables import MemoryRow
from core.store.worlds import GENERAL
from tests.bench import crowd
from tests.bench.common import fresh_home, milliseconds, show
from tests.support.exports import chatgpt


def importing(messages):
    """About 4 kB a message: its text, and the citations and metadata that real exports carry."""
    with tempfile.TemporaryDirectory() as folder, fresh_home() as cli:
        path = Path(folder) / "conversations.json"
        with path.open("w") as file:
            for number in range(messages // 20):
                texts = [
                    " ".join(crowd.STATEMENTS[(number + n * 7 + m) % 360] for m in range(2 + 50 * (n % 2)))
                    for n in range(20)
                ]
                chat = chatgpt(str(number), *texts)
                for node in list(chat["mapping"].values())[1:]:
                    node["message"]["metadata"] = {
                        "citations": [{"start": n, "text": "lorem ipsum " * 18} for n in range(10)]
                    }
                file.write(("," if number else "[") + json.dumps(chat))
            file.write("]")
        start = time.perf_counter()
        for _ in Import(cli.home, path).steps():
            pass
        seconds, peak = (
            time.perf_counter() - start,
            resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3),
        )
        assert cli("search", "budget")["passages"]
        show(f"import of {messages:,} messages", mb=path.stat().st_size / 1e6, searchable_s=seconds, peak_mb=peak)
    return seconds


def topic_pages():
    def build():
        with transaction():
            for id, text, kind in list(MemoryRow.select(MemoryRow.id, MemoryRow.text, MemoryRow.kind).tuples()):
                topic_names.store(id, text, kind)
        topics.page(GENERAL, topics.in_world(GENERAL)[0].name)

    with fresh_home() as cli:
        storing = milliseconds(crowd.add_memories, cli.home, 10_000)
        show(
            "topic pages for 10,000 memories",
            seconds=(taken := milliseconds(build)) / 1000,
            as_a_share_of_storing_them=taken / storing,
        )


if __name__ == "__main__":
    size = int(sys.argv[1]) if sys.argv[1:] else 50_000
    with multiprocessing.Pool(1, maxtasksperchild=1) as pool:
        small, large = pool.map(importing, [size // 10, size], 1)
    show("ten times the size", time_ratio=large / small)
    topic_pages()
