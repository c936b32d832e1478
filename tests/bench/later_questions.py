"""With a real model: 40 conversations are played into one World, and their later questions asked in new chats.

`ARGS="MODEL OTHER"` also measures OTHER, the `heedful` command of another version. Answers go to standard error.
`MANY_LIVES=1` takes conversations of unrelated people, whose facts compete.
"""

import os
import sys
from statistics import mean

from tests.bench.common import batch_of, fresh_home, show
from tests.bench.conversations import holds, play, rows
from tests.support.cli import PROGRAM
from tests.support.real import real_model

UNRELATED = {
    "What is the capital of Australia?": "canberra",
    "Which planet is nearest the sun?": "mercury",
    "Who wrote Pride and Prejudice?": "austen",
    "What is 12 times 12?": "144",
    "Which gas do plants take in?": "carbon",
    "In which country is Kyoto?": "japan",
    "How many legs has a spider?": "eight",
    "What is the chemical symbol for gold?": "au",
}


def measure(program, model, ways):
    asked = rows("conversations-one-life.jsonl")
    if os.environ.get("MANY_LIVES"):
        asked = [row for row in rows("conversations-everyday.jsonl") if row.get("ask")][1::2][:40]
    with batch_of(program) as cli:
        cli("config", "set", "personal", "on")
        cli("config", "set", "model", model)
        cli("world", "set", "General", "options", "temperature=0 num_predict=60")
        for row in asked:
            play(cli, row, "General")
        for name, options in ways.items():
            answers = []
            for text in [*(row["ask"] for row in asked), *UNRELATED]:
                answers.append(cli("ask", "--temporary", *options, "--", text)["answer"])
                print(f"  {text} {answers[-1]!r}", file=sys.stderr)
            right = mean(holds(answer, row["need"]) for answer, row in zip(answers, asked, strict=False))
            unspoilt = mean(
                word in answer.lower() for answer, word in zip(answers[len(asked) :], UNRELATED.values(), strict=True)
            )
            show(name, later_questions_right=right, unrelated_right=unspoilt)


if __name__ == "__main__":
    with fresh_home() as own, real_model(*sys.argv[1:2] or ["hf:HuggingFaceTB/SmolLM2-1.7B-Instruct"]) as name:
        own("ask", "--temporary", "Say yes")  # which keeps the server up for the others
        measure(PROGRAM, name, {"this version": [], "memory off": ["--no-memory"]})
        for other in sys.argv[2:]:
            measure(other, name, {"the other version": []})
