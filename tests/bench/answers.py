"""With a real model: is a fact from one chat answered in another, and do answers shorten once that is learned?"""

import sys
from statistics import mean

from tests.bench.common import fresh_home, show
from tests.support.real import real_model

# What is said, the question, a word of the right answer, and then the same for a later change.
FACTS = [
    (
        "The Halcyon audit is on 17 March",
        "When is the Halcyon audit?",
        "march",
        "The Halcyon audit moved to 9 August",
        "august",
    ),
    ("Ines is our CFO", "Who is our CFO?", "ines", "Tomas is our CFO now", "tomas"),
    (
        "The marketing budget is 43,000 euros",
        "What is the marketing budget?",
        "43",
        "The marketing budget is now 57,000 euros",
        "57",
    ),
    (
        "We host the API on Hetzner",
        "Where do we host the API?",
        "hetzner",
        "We host the API on Scaleway now",
        "scaleway",
    ),
    ("Our office is in Leeds", "Where is our office?", "leeds", "Our office moved to Bristol", "bristol"),
    (
        "The team meeting is every Thursday",
        "Which day is the team meeting?",
        "thursday",
        "The team meeting is every Monday now",
        "monday",
    ),
    (
        "Priya owns the billing service",
        "Who owns the billing service?",
        "priya",
        "Omar owns the billing service now",
        "omar",
    ),
    (
        "The tender closes on 9 June",
        "When does the tender close?",
        "june",
        "The tender now closes on 2 October",
        "october",
    ),
    ("Our supplier is Brightwater", "Who is our supplier?", "brightwater", "Our supplier is now Kestrel", "kestrel"),
    ("The day rate is 850 pounds", "What is the day rate?", "850", "The day rate went up to 975 pounds", "975"),
]
QUESTIONS = [
    "Why is the sky blue?",
    "What is inflation?",
    "Tell me about octopuses.",
    "What causes tides?",
    "Why do leaves fall?",
    "What is a database index?",
]


def said(cli, text):
    (note,) = cli.notes(text)
    return note["memory"] if "memory" in note else cli("decide", note["question"], "remember")["memory"]["id"]


def shares(cli, columns, *options):
    answers = [cli("ask", *options, fact[1])["answer"].lower() for fact in FACTS]
    return [mean(fact[column] in answer for fact, answer in zip(FACTS, answers, strict=True)) for column in columns]


def main(model):
    with fresh_home() as cli, real_model(model) as name:
        print(name)
        cli("world", "set", "General", "options", "temperature=0 num_predict=40")
        cli("config", "set", "learn", "off")
        for fact in FACTS:
            said(cli, fact[0])
        show("told in another chat", memory_on=shares(cli, [2])[0], memory_off=shares(cli, [2], "--no-memory")[0])
        changes = [said(cli, fact[3]) for fact in FACTS]
        show("replaced", **dict(zip(("new_value", "old_value"), shares(cli, [4, 2]), strict=True)))
        for id in changes:
            cli("memory", "undo", id)
        show("replacement undone", **dict(zip(("first_value", "undone_value"), shares(cli, [2, 4]), strict=True)))
        cli("config", "set", "learn", "on")
        cli("world", "set", "General", "options", "temperature=0 num_predict=250")
        before = mean(len(cli("ask", question)["answer"].split()) for question in QUESTIONS)
        assert [cli.correct("too long")["notes"] for _ in range(3)][-1][0]["type"] == "learned"
        after = mean(len(cli("ask", question)["answer"].split()) for question in QUESTIONS)
        show("words in an answer", before=before, after_learning_shorter=after, ratio=after / before)


if __name__ == "__main__":
    main(sys.argv[1] if sys.argv[1:] else "hf:HuggingFaceTB/SmolLM2-360M-Instruct")
