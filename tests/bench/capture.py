"""How much of what is lasting in hurried messages is caught, on `tests/data/hurried.txt`."""

from statistics import mean

from learners.training.marks import parse_message
from tests.bench.common import fresh_home, show
from tests.support.cli import DATA


def main():
    caught, remembered, misplaced, idle = [], [], [], []
    with fresh_home() as cli:
        for number, line in enumerate((DATA / "hurried.txt").read_text(encoding="utf-8").splitlines()):
            example = parse_message(line)
            cli.worlds(str(number))
            notes = cli.notes(example.text, "--world", number)
            for act in example.acts:
                words = set(example.text[act.start : act.end].split())
                note = next((n for n in notes if len(words & set(n["quote"].split())) >= 0.7 * len(words)), None)
                caught.append(bool(note))
                if note and act.labels[0] not in ("me", "taste", "rule"):
                    remembered.append(note["type"] == "remembered")
                    misplaced.append(note.get("reason") == "personal")
            idle += [] if example.acts else [{note["type"] for note in notes}]
    show("facts", caught=mean(caught), with_no_question=mean(remembered), taken_as_personal=mean(misplaced))
    show("no fact", **{name: mean(name in types for types in idle) for name in ("remembered", "question")})


if __name__ == "__main__":
    main()
