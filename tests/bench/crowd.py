"""Fills a home with many memories and messages."""

import json
from dataclasses import replace

import numpy as np

from core.base import clock
from core.memory.wording import describe
from core.store.chats.conversation import Conversation
from core.store.chats.model import Chat, Message
from core.store.database import transaction
from core.store.memories import writer
from core.store.memories.model import Draft, Evidence, State
from core.store.tables import db
from core.store.worlds import GENERAL
from learners.text.words import unit
from tests.bench.common import grouped
from tests.support.cli import DATA

SETS = [json.loads(line) for line in (DATA / "recall.jsonl").read_text(encoding="utf-8").splitlines()]
QUESTIONS = [question["text"] for row in SETS for question in row["questions"]]
STATEMENTS = [text for texts in grouped("kept.txt").values() for text in texts]
ANSWER = "There are **three** things to weigh up:\n\n- the cost\n- the time\n- the risk\n\nStart with the cheapest, and see how it goes."


def add_memories(home, count):
    """Encoding each would take ten minutes, so copies get their original's vector with a little noise."""
    rng = np.random.default_rng(0)
    wordings = [describe(home, text, clock.today(), "fact") for row in SETS for text in row["memories"]]
    for start in range(0, count, 5000):
        with transaction():
            for n in range(start, min(count, start + 5000)):
                wording = wordings[n % len(wordings)]
                vector = (
                    unit(np.frombuffer(wording.vectors, "<f2")[:384] + rng.normal(0, 0.01, 384)).astype("<f2").tobytes()
                )
                wording = replace(wording, text=f"{wording.text} (note {n})", vectors=vector)
                writer.create(
                    Draft(wording, "written", (Evidence(wording.text, "Written by you", clock.now()),), True),
                    {GENERAL: State.MEMORY},
                )


def add_chat(messages):
    conversation = Conversation(Chat())
    with transaction():
        for n in range(messages // 2):
            conversation.add(Message("user", QUESTIONS[n % len(QUESTIONS)]))
            conversation.add(Message("assistant", ANSWER))
    db.execute_sql("PRAGMA wal_checkpoint(TRUNCATE)")
    return conversation.chat
