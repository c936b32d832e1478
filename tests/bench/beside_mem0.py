"""Heedful beside mem0, on the same local model and encoder. Optional: `.venv/bin/pip install mem0ai` first."""

import os
import sys
import tempfile
import time
from statistics import mean, median

from core.base import paths
from core.upkeep.setup import FALLBACK
from learners.encoders.encoder import MiniLM
from tests.bench import crowd
from tests.bench.common import fresh_home, milliseconds, show
from tests.support.real import real_model

os.environ["MEM0_TELEMETRY"] = "False"
# The four sets as one memory, so that ten results are a small part of it.
MEMORIES = [text for row in crowd.SETS for text in row["memories"]]
QUESTIONS = [
    (each["text"], [row["memories"][n] for n in each["gold"]]) for row in crowd.SETS for each in row["questions"]
]


def measure(name, remember, store, search, messages):
    for text in MEMORIES:
        store(text)
    shares, times = [], []
    for question, evidence in QUESTIONS:
        start = time.perf_counter()
        found = search(question)
        times.append((time.perf_counter() - start) * 1000)
        shares.append(mean(text in found for text in evidence))
    remembering = median(milliseconds(remember, text) for text in crowd.STATEMENTS[:messages])
    show(name, remember_ms=remembering, search_ms=median(times), recall_at_10=mean(shares))


def main(wanted, messages=3):
    with (
        fresh_home() as cli,
        real_model(wanted) as model,
        tempfile.TemporaryDirectory() as folder,
    ):
        os.environ["MEM0_DIR"] = folder
        from mem0 import Memory

        cli("model", "list")  # keeps the server up
        measure(
            "heedful",
            cli.tell,
            cli.add,
            lambda text: [memory["text"] for memory in cli("recall", text)["memories"]],
            messages,
        )
        ollama = {
            "provider": "ollama",
            "config": {"model": model, "ollama_base_url": f"http://{os.environ['OLLAMA_HOST']}", "max_tokens": 200},
        }
        store = {"provider": "qdrant", "config": {"path": folder, "embedding_model_dims": 384}}
        # Its embedder is replaced before any use, so this one's address is never called.
        unused = {"provider": "openai", "config": {"api_key": "none", "openai_base_url": "http://127.0.0.1:1"}}
        mem0 = Memory.from_config(
            {"llm": ollama, "vector_store": store, "embedder": unused, "history_db_path": f"{folder}/history.db"}
        )
        encoder = MiniLM(paths.model_folder("encoder"))  # a second copy, which has none of these texts cached
        mem0.embedding_model.embed = lambda text, *_, **__: encoder.vector(text).tolist()
        mem0.embedding_model.embed_batch = lambda texts, *_, **__: list(map(mem0.embedding_model.embed, texts))

        def search(text):
            return [
                hit["memory"] for hit in mem0.search(text, filters={"user_id": "u"}, top_k=10, threshold=0)["results"]
            ]

        measure(
            "mem0",
            lambda text: mem0.add(text, user_id="u"),
            lambda text: mem0.add(text, user_id="u", infer=False),
            search,
            messages,
        )


if __name__ == "__main__":
    main(sys.argv[1] if sys.argv[1:] else FALLBACK)
