"""Checks, on held-out examples, that the int8 model which users run agrees with the one that was trained."""

from collections.abc import Iterator
from pathlib import Path
from statistics import mean

import torch

from learners.reading.bases import Base
from learners.reading.runtime import Model
from learners.reading.window import Said, build_window
from learners.training import corpus, judge_examples
from learners.training.networks import Judge, Tagger

LEAST = 0.97


def check(trained: Tagger | Judge, base: Base, folder: Path) -> None:
    with torch.no_grad():
        share = mean(_agreements(trained.eval(), Model(base, folder)))
    print(f"{base.name}: the int8 model agrees with the trained one on {share:.3f} of held-out labels")
    if share < LEAST:
        raise SystemExit(f"That is under {LEAST}. Do not ship it.")


def _agreements(trained: Tagger | Judge, shipped: Model) -> Iterator[bool]:
    look_up = trained.base.get_input_embeddings()
    if isinstance(trained, Judge):
        for _, old, new in judge_examples.written(held_out=True)[:400]:
            ids = shipped.splitter.pair(old, new)
            yield int(trained(look_up(torch.tensor([ids]))).argmax()) == int(shipped.run(ids)["relations"].argmax())
        return
    for chat in corpus.chats(held_out=True)[::2]:
        window = build_window([Said(message.by_user, message.text) for message in chat], shipped.splitter)
        wanted = trained(look_up(torch.tensor([window.ids])), *torch.tensor([[window.parts], [window.places]]))[0][
            0
        ].argmax(-1)
        found = shipped.run(window.ids, **window.inputs)["acts"].argmax(-1)
        yield from (int(wanted[token]) == int(found[token]) for token in window.own)
