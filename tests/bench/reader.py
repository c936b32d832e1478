"""The reader and the pair judge on the held-out twentieth of the training examples, where thresholds are chosen."""

import random
import sys
from collections import Counter, defaultdict
from statistics import mean

from core.memory.matching import compare
from core.memory.reconcile import Relation
from learners.reading.labels import ENDINGS, STATEMENTS
from learners.reading.window import Said
from learners.text.sentences import Span
from learners.training import corpus, judge_examples
from learners.training.marks import parse_message
from learners.training.tagger_examples import dialogues
from tests.bench.common import fresh_home, show
from tests.support.cli import ANSWER

LINES = (0.2, 0.35, 0.5, 0.65, 0.8, 0.9)


def curve(name, wanted, unwanted):
    """At each line, the share of the wanted that pass it, and of the unwanted."""
    rates = (f"{line}: {mean(c >= line for c in wanted):.2f}/{mean(c >= line for c in unwanted):.3f}" for line in LINES)
    print(f"{name} ({len(wanted)}/{len(unwanted)}):", "  ".join(rates))


def held_out(folder):
    return [parse_message(line) for line in corpus.lines(folder) if corpus.is_held_out(line)]


def conversations(models):
    wanted, unwanted, right, total = [], [], Counter(), Counter()
    for dialogue in (each for chat in corpus.chats(held_out=True) for each in dialogues(chat)):
        message, read = dialogue[-1], models.understand([Said(each.by_user, each.text) for each in dialogue])
        if not message.acts:
            unwanted.append(max((each.confidence for each in read.statements if each.whole), default=0))
        for act in message.acts:
            span, label = Span(act.start, act.end), act.labels[0]
            found = max(read.statements, key=lambda each: each.span.overlap(span), default=None)
            found = found if found and found.span.overlap(span) else None
            if label in STATEMENTS:
                wanted.append(found.confidence if found else 0)
                checks = {
                    link: bool(found) and words.casefold() in found.text.casefold() for link, words in act.links.items()
                }
                checks["span"] = bool(found) and found.span.overlap(span) >= 0.9 * (act.end - act.start)
                checks |= {} if act.links else {"no link": not (found and found.leans_on)}
            elif label in ENDINGS or label == "amend":
                checks = {label: bool(found) and (found.amends if label == "amend" else found.ends) >= 0.5}
            else:
                checks = (
                    {label: bool(read.order(label) or (label == "secret" and read.secrets))} if label in LABELS else {}
                )
            right.update(name for name, is_right in checks.items() if is_right)
            total.update(list(checks))
            if "show" in sys.argv and not all(checks.values()):
                print(
                    [each.text[-90:] for each in dialogue[-2:]],
                    act.labels,
                    act.links,
                    "->",
                    found and (found.text, round(found.confidence, 2)),
                )
    curve("statements in conversations", wanted, unwanted)
    show("acts and links", **{name: right[name] / count for name, count in total.items()})


def strangers(home):
    """Each statement meets the nearest of 15 others, as in a small World. A few of them do clash."""
    marked = ((m, act) for chat in corpus.chats(held_out=True) for m in chat for act in m.acts)
    said = sorted({m.text[act.start : act.end] for m, act in marked if act.labels[0] in STATEMENTS and not act.links})
    vectors, rng, related = {text: home.encoder.vector(text) for text in said}, random.Random(0), defaultdict(list)
    for text in said:
        nearest = max(sorted(set(rng.sample(said, 15)) - {text}), key=lambda other: vectors[other] @ vectors[text])
        language = "English" if home.encoder.is_english(nearest, text) else "other"
        related[language].append(compare(home, nearest, text)[0] is not Relation.BOTH)
    show("unrelated statements taken for related", **{language: mean(each) for language, each in related.items()})


LABELS = ("remember", "forget", "recall", "private", "pause", "play", "real", "secret")


def main():
    with fresh_home() as cli:
        models = cli.home.local
        strangers(cli.home)
        conversations(models)
        sure = [
            (bool(m.acts), max((s.confidence for s in models.read(m.text).statements if s.whole), default=0))
            for m in held_out("capture")
        ]
        curve("statements in single messages", [c for has, c in sure if has], [c for has, c in sure if not has])
        read = [
            (bool(m.acts), models.understand([Said(False, ANSWER), Said(True, m.text)]))
            for m in held_out("corrections")
        ]
        sure = [(has, max(remark.chance for remark in each.remarks)) for has, each in read]
        curve("corrections", [c for has, c in sure if has], [c for has, c in sure if not has])
        judged = [
            (relations[0], models.judge(old, new)) for relations, old, new in judge_examples.written(held_out=True)
        ]
        outdates = [(label, chances["replace"] + chances["ends"]) for label, chances in judged]
        curve(
            "replacements",
            [c for label, c in outdates if label in ("replace", "ends")],
            [c for label, c in outdates if label == "both"],
        )
        curve(
            "repeats",
            [c["same"] for label, c in judged if label == "same"],
            [c["same"] for label, c in judged if label != "same"],
        )


if __name__ == "__main__":
    main()
