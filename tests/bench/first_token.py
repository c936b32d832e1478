"""With a real model: the time to an answer of one token, on each turn of a chat in a World of 13, 50 and 240 memories.

`ARGS="MODEL OTHER"` also measures OTHER, the `heedful` command of another version.
"""

import sys
import time
from statistics import median

from tests.bench import crowd
from tests.bench.common import batch_of, fresh_home, milliseconds, show
from tests.support.cli import PROGRAM
from tests.support.real import real_model

MEMORIES = [text for row in crowd.SETS for text in row["memories"]]


def measure(program, model, name, count):
    with batch_of(program) as cli:
        cli("config", "set", "model", model)
        cli("world", "set", "General", "options", "temperature=0 num_predict=1")
        cli("memory", "add", "--world", "General", "--", *MEMORIES[:count])
        cli("ask", "--temporary", "--no-memory", "Say yes")  # loads all, and empties the prompt cache
        time.sleep(1)  # so that the memories are older than the chat
        first = milliseconds(cli, "ask", "--", crowd.QUESTIONS[0])
        chat = cli("chat", "list")["chats"][0]["id"]
        later = median(milliseconds(cli, "ask", "--chat", chat, "--", text) for text in crowd.QUESTIONS[1:6])
        show(f"{name}, {count} memories", first_turn_s=first / 1000, later_turns_s=later / 1000)


if __name__ == "__main__":
    with fresh_home() as own, real_model(*sys.argv[1:2] or ["hf:HuggingFaceTB/SmolLM2-360M-Instruct"]) as model:
        own("ask", "--temporary", "Say yes")  # which keeps the server up for the others
        for count in (13, 50, len(MEMORIES)):
            measure(PROGRAM, model, "this version", count)
            for other in sys.argv[2:]:
                measure(other, model, "the other version", count)
