"""Writes what the wheel holds of a trained model: its graph with no pretrained weight in it, and the changes."""

import hashlib
import io
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch

from learners.reading.assembling import BASE_PREFIX, joined
from learners.reading.bases import Base
from learners.reading.runtime import mapped_weights
from learners.training.loop import trained_weights
from learners.training.networks import TAGGER_OUTPUTS, Judge, Ranker, Sentences, Tagger

Network = Tagger | Judge | Sentences | Ranker
_OUTPUTS = {Tagger: list(TAGGER_OUTPUTS), Judge: ["relations"], Sentences: ["vector"], Ranker: ["relevance"]}
_LEVELS = 15  # on each side of zero. The changes are small beside the weights, and so few levels compress well.


def ship(model: Network, base: Base, folder: Path) -> None:
    base.trained("").parent.mkdir(exist_ok=True)
    graph, pretrained = _graph(model), mapped_weights(folder)
    changes: dict[str, Any] = {}
    for name, weight in trained_weights(model).items():
        if name.startswith(BASE_PREFIX):
            change = weight.numpy() - pretrained[name.removeprefix(BASE_PREFIX)]
            scale = np.abs(change).max(axis=-1, keepdims=True).clip(1e-12) / (_LEVELS if change.ndim > 1 else 127)
            changes |= {name: np.round(change / scale).astype(np.int8), f"{name}:scale": scale}
    np.savez_compressed(base.trained(".npz"), **changes)
    base.trained(".graph").write_bytes(graph)
    base.trained(".version").write_text(
        hashlib.sha256(graph + base.trained(".npz").read_bytes()).hexdigest()[:16] + "\n"
    )


def as_shipped(model: Tagger | Judge, base: Base, folder: Path) -> dict[str, torch.Tensor]:
    """The trained weights, as the wheel holds them. More training can start from these, with no checkpoint."""
    held = {weight.name: weight for weight in joined(base, folder).graph.initializer}
    return {name: torch.tensor(onnx.numpy_helper.to_array(held[name])) for name in held.keys() & trained_weights(model)}


def _graph(model: Network) -> bytes:
    inputs = {"words": torch.randn(1, 9, model.base.config.hidden_size)}
    inputs |= {name: torch.arange(9)[None] for name in ("parts", "places")} if isinstance(model, Tagger) else {}
    inputs |= {"parts": torch.ones(1, 9).long()} if isinstance(model, Ranker) else {}
    written: Any = io.BytesIO()
    torch.onnx.export(
        model.eval(),
        tuple(inputs.values()),
        written,
        input_names=list(inputs),
        output_names=_OUTPUTS[type(model)],
        dynamic_axes={name: {1: "tokens"} for name in inputs},
        do_constant_folding=False,  # it would mix pretrained weights into constants with no name
        opset_version=20,
        dynamo=False,
    )
    graph = onnx.load_from_string(written.getvalue())
    for weight in graph.graph.initializer:
        if weight.name.startswith(BASE_PREFIX):
            weight.ClearField("raw_data")
    for node in graph.graph.node:
        node.ClearField("doc_string")  # it holds paths of the machine that trained it
    return bytes(graph.SerializeToString())
