"""The rounds of training. Each starts from the weights of the round before it of the same model."""

import random
from dataclasses import dataclass
from pathlib import Path

import torch

from learners.reading import bases
from learners.reading.pieces import Splitter
from learners.training import judge_examples, loop
from learners.training.losses import judge_loss, tagger_loss
from learners.training.networks import Judge, Tagger
from learners.training.shipping import as_shipped
from learners.training.tagger_examples import Examples


@dataclass(frozen=True)
class Round:
    base: bases.Base
    rates: tuple[float, float]
    shares: dict[str, float]  # of each folder of examples
    undone: float = 0  # the share of the way back to its starting weights, which keeps more of what they knew


_LATE_SHARES = {
    "conversations": 0.45,
    **{f"conversations/{theme}": 1 for theme in ("buried", "options", "threads", "abroad", "details")},
    "conversations/agents": 0.7,
    "pairs": 0.2,
    "pairs/languages": 1.3,
    "capture": 0.3,
    "corrections": 0.22,
    "corrections/public": 0.6,
    "requests": 0.8,
    "secrets": 0.08,
    "standing": 0.6,
}
ROUNDS = {
    "tagger-1": Round(
        bases.TAGGER,
        (2e-4, 1.6e-4),
        {"conversations": 1, "capture": 0.55, "corrections": 0.5, "requests": 0.6, "secrets": 0.3},
    ),
    "judge-1": Round(bases.JUDGE, (1e-4, 6e-5), {}),
    "tagger-2": Round(
        bases.TAGGER,
        (1.8e-4, 1e-4),
        {"conversations": 1, "capture": 0.15, "corrections": 0.15, "requests": 0.5, "secrets": 0.12, "standing": 1},
    ),
    "tagger-3": Round(
        bases.TAGGER,
        (1.7e-4, 1.1e-4),
        {"conversations": 1, "capture": 0.25, "corrections": 0.2, "requests": 0.4, "secrets": 0.1, "standing": 1},
    ),
    "tagger-4": Round(
        bases.TAGGER,
        (1.5e-4, 9e-5),
        {"conversations": 1, "capture": 0.3, "corrections": 0.2, "requests": 0.4, "secrets": 0.1, "standing": 0.7},
    ),
    "tagger-5": Round(
        bases.TAGGER,
        (9e-5, 0),
        {"conversations": 1, "capture": 0.4, "corrections": 0.6, "requests": 1, "secrets": 0.12, "standing": 1},
    ),
    "tagger-6": Round(
        bases.TAGGER,
        (7e-5, 0),
        {
            "conversations": 0.4,
            "conversations/details": 5,
            "capture": 0.6,
            "corrections": 0.36,
            "requests": 1.5,
            "secrets": 0.05,
            "standing": 1,
        },
    ),
    "judge-2": Round(bases.JUDGE, (7e-5, 0), {}),
    "tagger-7": Round(
        bases.TAGGER,
        (1.5e-4, 1.3e-4),
        {"pairs": 0.55, "conversations": 0.12, "capture": 0.3, "corrections": 0.25, "requests": 1},
    ),
    "tagger-8": Round(bases.TAGGER, (1.3e-4, 9e-5), _LATE_SHARES),
    "tagger-9": Round(bases.TAGGER, (9e-5, 0), _LATE_SHARES),
    "tagger-10": Round(
        bases.TAGGER,
        (1.1e-4, 0),
        {name: share * 0.55 for name, share in _LATE_SHARES.items()}
        | {f"conversations/{theme}": 2 for theme in ("terse", "followups", "taken", "passing", "mends")}
        | {
            "conversations": 0.36,
            "conversations/control": 0.2,
            "conversations/ordinary": 0.2,
            "pairs/languages": 1.8,
            "standing": 2,
            "corrections": 0.16,
            "corrections/boundary": 1.3,
            "capture": 0.25,
        },
    ),
    "judge-3": Round(bases.JUDGE, (5e-5, 0), {"pairs": 0.6}),
    "tagger-11": Round(
        bases.TAGGER,
        (7e-5, 0),
        {name: share * 0.45 for name, share in _LATE_SHARES.items()}
        | {f"conversations/{theme}": 2 for theme in ("replies", "asides", "seconds", "haste")}
        | {f"conversations/{theme}": 0.6 for theme in ("terse", "followups", "taken", "passing", "mends")}
        | {
            "conversations": 0.34,
            "conversations/states": 3,
            "pairs/languages": 1.2,
            "standing": 1,
            "corrections": 0.2,
            "corrections/boundary": 0.5,
            "capture": 0.35,
            "requests": 0.6,
            "requests/outcomes": 0.8,
        },
    ),
    "tagger-12": Round(
        bases.TAGGER,
        (9e-5, 0),
        {name: share * 0.4 for name, share in _LATE_SHARES.items()}
        | {f"conversations/{theme}": 0.6 for theme in ("replies", "asides", "seconds", "haste", "firms", "conventions")}
        | {f"conversations/{theme}": 0.3 for theme in ("terse", "followups", "taken", "passing", "mends")}
        | {
            "conversations": 0.3,
            "conversations/lived": 2.8,
            "conversations/lived-31": 3,
            "conversations/lived-32": 3,
            "conversations/states": 2,
            "pairs/languages": 1.2,
            "standing": 1,
            "corrections": 0.2,
            "corrections/boundary": 0.5,
            "capture": 0.35,
            "requests": 0.6,
            "requests/outcomes": 0.8,
        },
        undone=0.35,
    ),
}


def checkpoint_of(name: str, folder: Path) -> Path:
    return folder / f"{name}.pt"


def train(name: str, folder: Path, *, from_shipped: bool = False) -> Tagger | Judge:
    plan, seed = ROUNDS[name], list(ROUNDS).index(name)
    torch.manual_seed(seed)
    base_folder = folder / plan.base.name
    splitter = Splitter(plan.base, base_folder)
    model = Tagger(base_folder) if plan.base is bases.TAGGER else Judge(base_folder)
    if from_shipped:
        model.load_state_dict(as_shipped(model, plan.base, base_folder), strict=False)
    elif before := [other for other in list(ROUNDS)[:seed] if ROUNDS[other].base is plan.base]:
        loop.load(model, checkpoint_of(before[-1], folder))
    if isinstance(model, Judge):
        pairs = [(splitter.pair(old, new), relations) for relations, old, new in judge_examples.varied(seed)]
        pairs = random.Random(seed).sample(pairs, round(len(pairs) * plan.shares.get("pairs", 1)))
        loop.fit(
            model,
            judge_loss,
            loop.batches(pairs, lambda pair: len(pair[0]), seed),
            plan.rates,
            checkpoint_of(name, folder),
        )
        return model
    source = Examples(splitter, seed)
    examples = [each for folder, share in plan.shares.items() for each in source.of(folder, share)]
    print(f"{name}: {len(examples)} examples, {sum(len(each.window.ids) for each in examples)} tokens", flush=True)
    steps = loop.batches(examples, lambda each: len(each.window.ids), seed)
    start = {key: weight.clone() for key, weight in loop.trained_weights(model).items()}
    loop.fit(model, tagger_loss, steps, plan.rates, checkpoint_of(name, folder))
    for key, weight in loop.trained_weights(model).items():
        weight.lerp_(start[key], plan.undone)
    return model
