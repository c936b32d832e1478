"""How much of what is lasting in hurried messages is caught, on `tests/data/hurried.txt`."""

from statistics import mean

from learners.training.examples import parse_marks
from tests.bench.common import fresh_home, show
from tests.support.cli import DATA


def main():
    caught, remembered, misplaced, idle = [], [], [], []
    with fresh_home() as cli:
        for number, line in enumerate((DATA / "hurried.txt").read_text(encoding="utf-8").splitlines()):
            example = parse_marks(line)
            cli.worlds(str(number))
            notes = cli.notes(example.text, "--world", number)
            for span, labels in example.spans.items():
                words = set(span.of(example.text).split())
                note = next((n for n in notes if len(words & set(n["quote"].split())) >= 0.7 * len(words)), None)
                caught.append(bool(note))
                if note and labels[0] not in ("me", "taste", "rule"):
                    remembered.append(note["type"] == "remembered")
                    misplaced.append(note.get("reason") == "personal")
            idle += [] if example.spans else [{note["type"] for note in notes}]
    show("facts", caught=mean(caught), with_no_question=mean(remembered), taken_as_personal=mean(misplaced))
    show("no fact", **{name: mean(name in types for types in idle) for name in ("remembered", "question")})


if __name__ == "__main__":
    main()
