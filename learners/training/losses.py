"""What each model is trained to lower, for one batch."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from learners.reading.labels import AMOUNTS, DETAILS, LINKS, POSITIONS, RELATIONS
from learners.training.networks import Judge, Tagger
from learners.training.tagger_examples import UNKNOWN, Example

_SMOOTHING = 0.02
# These are rare, and a mistake in one stores a wrong value.
_DETAIL_WEIGHTS = torch.tensor([4.0 if name in AMOUNTS else 2.0 if name in POSITIONS else 1.0 for name in DETAILS])


def _quickly() -> Any:
    """In half the bits, where the processor has instructions for that. Elsewhere it would be far slower."""
    return torch.autocast("cpu", torch.bfloat16, enabled=torch.cpu._is_avx512_bf16_supported())


def _padded(rows: Sequence[Any], filler: float = 0) -> Tensor:
    return pad_sequence([torch.as_tensor(row) for row in rows], batch_first=True, padding_value=filler)


def _any_of(logits: Tensor, right: Tensor) -> Tensor:
    """The loss of each row when any of several labels is right, and zero where none is given."""
    chances = logits.log_softmax(-1).masked_fill(~right, -1e4).logsumexp(-1)
    return -chances * right.any(-1)


def _each_example(losses: Tensor, counted: Tensor) -> Tensor:
    """Between a sum and a mean over tokens, so that "shellfish" is not drowned by long messages."""
    return ((losses * counted).sum(1) / counted.sum(1).clamp(min=1).sqrt()).sum()


def tagger_loss(model: Tagger, batch: Sequence[Example]) -> Tensor:
    present = _padded([[True] * len(each.window.ids) for each in batch])
    words = model.base.get_input_embeddings()(_padded([each.window.ids for each in batch]))
    parts, places = _padded([each.window.parts for each in batch]), _padded([each.window.places for each in batch])
    with _quickly():
        outputs = model(words, parts, places, present)
    acts, details, begins, styles, requests, queries, keys, relations = (each.float() for each in outputs)
    right_acts, right_styles = _padded([each.acts for each in batch]), _padded([each.styles for each in batch])
    right_details, right_begins = (
        _padded([e.details for e in batch], UNKNOWN),
        _padded([e.begins for e in batch], UNKNOWN),
    )
    loss = _each_example(_any_of(acts, right_acts), right_acts.any(-1))
    shares = right_styles / right_styles.sum(-1, keepdim=True).clamp(min=1)
    loss += 1.5 * _each_example(-(styles.log_softmax(-1) * shares).sum(-1), right_styles.any(-1))
    loss += 0.5 * functional.cross_entropy(
        details.flatten(0, 1), right_details.flatten(), _DETAIL_WEIGHTS, reduction="sum"
    )
    marked = right_begins != UNKNOWN
    loss += 0.7 * functional.binary_cross_entropy_with_logits(
        begins[marked], right_begins[marked].float(), reduction="sum"
    )
    own = _padded([[token in each.window.own for token in range(len(each.window.ids))] for each in batch])
    asked, related = (
        (head * own[..., None]).sum(1) / own.sum(1, keepdim=True).clamp(min=1) for head in (requests, relations)
    )
    loss += 3 * functional.cross_entropy(asked, torch.tensor([each.request for each in batch]), reduction="sum")
    loss += 2 * _any_of(related, torch.tensor([[name in each.relations for name in RELATIONS] for each in batch])).sum()
    for row, each in enumerate(batch):
        size = len(each.window.ids)
        for link in each.links:
            query = queries[row, link.act].mean(0).view(2 * len(LINKS), -1)
            scores = torch.einsum("ld,tld->lt", query, keys[row, :size].view(size, 2 * len(LINKS), -1))
            scores = scores.index_fill(1, torch.tensor(link.act), -1e4)
            loss += 0.6 * _any_of(scores, torch.as_tensor(link.targets)).sum()
    return loss / len(batch)


def judge_loss(model: Judge, batch: Sequence[tuple[list[int], tuple[str, ...]]]) -> Tensor:
    words = model.base.get_input_embeddings()(_padded([ids for ids, _ in batch]))
    with _quickly():
        logits = model(words, _padded([[True] * len(ids) for ids, _ in batch])).float()
    right = torch.tensor([[relation in relations for relation in RELATIONS] for _, relations in batch])
    return _any_of(logits, right).mean() - _SMOOTHING * logits.log_softmax(-1).mean()
