"""Rebuilds the shipped weights: `make starters`."""

import argparse
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from learners.encoders.encoder import Encoder, MiniLM, WordsOnly
from learners.online import corrections
from learners.pretrained import facts, replacement, requests
from learners.pretrained.clauses import Cutter
from learners.pretrained.network import Network, weights_path
from learners.training.datasets import Labelled, clause_rows, gap_rows, secret_rows
from learners.training.examples import Marked, columns, marked
from learners.training.fit import fit


def _clauses(encoder: Encoder) -> Network:
    rows = list(gap_rows([*marked("capture"), *marked("corrections")], encoder))
    return fit(["join", "cut"], rows, epochs=5, hidden=96, smoothing=0)


def _facts(encoder: Encoder) -> Network:
    # A second line of defence: a secret that the guard misses should not look like a fact either.
    secrets = [Marked(example.text, {}) for example in marked("secrets") if example.spans][::2]
    rows = list(clause_rows([*marked("capture"), *secrets], Cutter(encoder)))
    # Project facts outnumber these five to one, and taking one of these for a project fact is the worse mistake.
    rows += [(row, labels) for row, labels in rows if labels[0] in ("rule", "me", "taste")] * 2
    return fit(facts.LABELS, rows, epochs=12, detectors=256)


def _corrections(encoder: Encoder) -> Network:
    # Statements of fact are no corrections, and they often follow an answer.
    statements = [example for example in marked("capture") if example.spans and ["rule"] not in example.spans.values()]
    rows = list(clause_rows(marked("corrections"), Cutter(encoder), spelling=True))
    rows += [
        (row, [facts.NOTHING])
        for row, labels in clause_rows(statements[::5], Cutter(encoder), spelling=True)
        if labels != [facts.NOTHING]
    ]
    return fit(corrections.LABELS, rows, epochs=12, detectors=256)


def _replacement(encoder: Encoder) -> Network:
    pairs = columns("replace", 3)
    # A repeat is one in either order, and two facts that stand together do so in either order.
    pairs += [[label, new, old] for label, old, new in pairs[::2] if label != "replace" and " now" not in new]
    pairs += _strangers(pairs, encoder)
    pairs += [["same", old, old] for _, old, _ in pairs[::40]]
    rows: Sequence[Labelled] = [(replacement.pair_features(old, new, encoder), [label]) for label, old, new in pairs]
    return fit(replacement.LABELS, rows, epochs=12, dropout=0.2, detectors=256)


def _strangers(pairs: list[list[str]], encoder: Encoder) -> list[list[str]]:
    """A full memory always holds something that is loosely like a new statement. Those must stand together."""
    random = np.random.default_rng(0)
    olds, news = ([pairs[n][side] for n in random.permutation(len(pairs))[:3000]] for side in (1, 2))
    likeness = np.stack([encoder.vector(new) for new in news]) @ np.stack([encoder.vector(old) for old in olds]).T
    wanted = random.uniform(0.2, 0.45, (len(news), 1))
    closest = np.abs(likeness - wanted + random.normal(0, 0.01, likeness.shape)).argmin(axis=1)
    return [["both", olds[n], new] for n, new in zip(closest, news, strict=True)]


def _requests(encoder: Encoder) -> Network:
    # A bare statement of fact has the words of a question about it, and asks for nothing.
    bare = [e.text for e in marked("capture") if any(len(span.of(e.text)) >= len(e.text) - 1 for span in e.spans)]
    examples = [*columns("requests", 2), *(["other", text] for text in bare[::3])]
    rows: Sequence[Labelled] = [(requests.request_features(text, encoder), [label]) for label, text in examples]
    return fit(requests.LABELS, rows, epochs=25, detectors=96, hidden=64)


def _secrets(_: Encoder) -> Network:
    everyday = [Marked(example.text, {}) for example in [*marked("capture"), *marked("corrections")]]
    everyday += [Marked(f"{old}. {new}", {}) for _, old, new in columns("replace", 3)[::2]]
    return fit(
        ["plain", "secret"],
        list(secret_rows([*marked("secrets"), *everyday])),
        epochs=12,
        hidden=1,
        smoothing=0,
        dropout=0.15,
    )


MODELS: dict[str, Callable[[Encoder], Network]] = {
    "clauses": _clauses,  # first, because the next two learn from its cuts
    "facts": _facts,
    "corrections": _corrections,
    "replacement": _replacement,
    "requests": _requests,
    "secrets": _secrets,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("encoder", type=Path, help="the folder of the downloaded encoder")
    parser.add_argument("--only", nargs="+", choices=MODELS, default=list(MODELS))
    arguments = parser.parse_args()
    np.seterr(over="raise", invalid="raise")
    for name in arguments.only:
        for encoder in [WordsOnly()] if name == "secrets" else [MiniLM(arguments.encoder), WordsOnly()]:
            path = weights_path(encoder.name, name)
            MODELS[name](encoder).save(path)
            print(f"{encoder.name}/{path.name}: {path.stat().st_size:,} bytes", flush=True)


if __name__ == "__main__":
    main()
