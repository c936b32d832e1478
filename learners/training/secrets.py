"""Trains the secret guard's small model, which must work before any download."""

from collections.abc import Iterator

import torch
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from learners.secrets import by_context
from learners.training import corpus
from learners.training.marks import parse_message

_EPOCHS, _BATCH, _RATE, _DROPOUT = 12, 64, 8.0, 0.15


def _rows() -> Iterator[tuple[list[int], bool]]:
    pairs = [f"{old}. {new}" for _, old, new in corpus.columns("replace", 3)[::2]]
    for line in [*corpus.lines("secrets"), *corpus.lines("capture"), *corpus.lines("corrections"), *pairs]:
        message = parse_message(line)
        secrets = [act for act in message.acts if act.labels == ["secret"]]
        for start, end, features in by_context.candidates(message.text):
            yield by_context.slots(features), any(act.start < end and start < act.end for act in secrets)


def train() -> None:
    torch.manual_seed(0)
    rows = list(_rows())
    slots = pad_sequence([torch.tensor(row) for row, _ in rows], batch_first=True, padding_value=-1)
    wanted = torch.tensor([float(is_secret) for _, is_secret in rows])
    weights = torch.zeros(by_context.SLOTS, requires_grad=True)
    optimiser = torch.optim.SGD([weights], _RATE)
    batches = [batch for _ in range(_EPOCHS) for batch in torch.randperm(len(rows)).split(_BATCH)]
    for step, batch in enumerate(batches):
        optimiser.param_groups[0]["lr"] = _RATE * (1 - step / len(batches))
        votes = functional.dropout(weights[slots[batch]] * (slots[batch] >= 0), _DROPOUT).sum(1)
        functional.binary_cross_entropy_with_logits(votes, wanted[batch]).backward()
        optimiser.step()
        optimiser.zero_grad()
    stored = (weights.detach() * by_context.STEPS_A_UNIT).round().clamp(-127, 127).to(torch.int8)
    by_context.WEIGHTS.write_bytes(stored.numpy().tobytes())
