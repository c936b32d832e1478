"""The training loop, which saves as it goes and takes up where it stopped."""

import random
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

import torch
from torch import Tensor, nn

T = TypeVar("T")
_BATCH = 24
_SAVE_EVERY = 100
_NEW_PARTS_FASTER = 16


def batches(examples: Sequence[T], length: Callable[[T], int], seed: int) -> list[list[T]]:
    """Of like lengths, since padding costs as much as words. The pools are small so that sources still mix."""
    rng = random.Random(seed)
    shuffled = rng.sample(list(examples), len(examples))
    pools = (sorted(shuffled[at : at + 40 * _BATCH], key=length) for at in range(0, len(shuffled), 40 * _BATCH))
    found = [pool[at : at + _BATCH] for pool in pools for at in range(0, len(pool), _BATCH)]
    return rng.sample(found, len(found))


def trained_weights(model: nn.Module) -> dict[str, Tensor]:
    return {name: weight.detach() for name, weight in model.named_parameters() if weight.requires_grad}


def load(model: nn.Module, checkpoint: Path) -> dict[str, Any]:
    saved: dict[str, Any] = torch.load(checkpoint)
    model.load_state_dict(saved["weights"], strict=False)
    return saved


def fit(
    model: Any, loss: Callable[[Any, T], Tensor], steps: Sequence[T], rates: tuple[float, float], checkpoint: Path
) -> None:
    """The rate warms up, then falls in a line from the first of `rates` to the second."""
    weights = [(name.startswith("base."), weight) for name, weight in model.named_parameters() if weight.requires_grad]
    groups = [{"params": [weight for is_base, weight in weights if is_base == wanted]} for wanted in (True, False)]
    optimiser, done = torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0, fused=True), 0
    if checkpoint.exists():
        saved = load(model, checkpoint)
        optimiser.load_state_dict(saved["optimiser"])
        done = saved["done"]
    model.train()
    began, total = time.monotonic(), 0.0
    for step in range(done + 1, len(steps) + 1):
        rate = min(1, step / 50) * (rates[0] + (rates[1] - rates[0]) * step / len(steps))
        optimiser.param_groups[0]["lr"], optimiser.param_groups[1]["lr"] = rate, rate * _NEW_PARTS_FASTER
        value = loss(model, steps[step - 1])
        value.backward()
        nn.utils.clip_grad_norm_([weight for _, weight in weights], 1)
        optimiser.step()
        optimiser.zero_grad()
        total += value.item()
        if step % _SAVE_EVERY == 0 or step == len(steps):
            partial = checkpoint.with_suffix(".part")
            torch.save({"weights": trained_weights(model), "optimiser": optimiser.state_dict(), "done": step}, partial)
            partial.replace(checkpoint)
            mean, total = total / (step % _SAVE_EVERY or _SAVE_EVERY), 0
            print(
                f"{checkpoint.stem}: step {step} of {len(steps)}, loss {mean:.3f}, {time.monotonic() - began:.0f} s",
                flush=True,
            )
    model.eval()
