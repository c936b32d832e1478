"""Recall@10 beside keyword-only and vector-only search, and how well context tells relevant from unrelated.

Takes a folder of `*.jsonl` files. A line is {"memories": [TEXT], "questions": [{"text": TEXT, "gold": [INDEX]}]}, and
may add "unrelated": [TEXT].
"""

import json
import sys
from pathlib import Path
from statistics import mean

from core.base.text import fold
from core.manage import actions
from core.memory.ranking import best_matches
from core.recall.search import search
from core.store.memories.reader import Reader
from tests.bench.common import fresh_home, show
from tests.support.cli import DATA

MODES = {"heedful": {}, "keywords": {"by_meaning": False}, "vectors": {"by_words": False}}


def measure(path):
    found, sent, noise = {mode: [] for mode in MODES}, [], []
    with fresh_home() as cli:
        for number, line in enumerate(path.read_text(encoding="utf-8").splitlines()):
            row, scope = json.loads(line), cli("world", "add", f"W{number}")["world"]["id"]
            ids = {fold(card.text): card.id for card in actions.add(cli.home, row["memories"], [scope])[0]}
            for question in row["questions"]:
                gold = {ids.get(fold(row["memories"][index]), -index) for index in question["gold"]}
                for mode, how in MODES.items():
                    asked = Reader((scope,)), question["text"], 10
                    hits = search(cli.home.index, *asked, **how) if how else best_matches(cli.home, *asked)
                    found[mode].append(len(gold & {hit.id for hit in hits}) / len(gold))
                    sent += [len(gold & {hit.id for hit in hits if hit.relevant}) / len(gold)] * (not how)
            noise += [
                any(hit.relevant for hit in search(cli.home.index, Reader((scope,)), text, 10))
                for text in row.get("unrelated", [])
            ]
    show(f"{path.stem}: recall@10", **{mode: mean(shares) for mode, shares in found.items()})
    show(
        f"{path.stem}: context", evidence_sent=mean(sent), **({"unrelated_with_a_memory": mean(noise)} if noise else {})
    )


if __name__ == "__main__":
    for path in sorted(Path(sys.argv[1] if sys.argv[1:] else DATA).glob("*.jsonl" if sys.argv[1:] else "recall.jsonl")):
        measure(path)
