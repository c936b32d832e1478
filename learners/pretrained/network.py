"""The classifier behind every shipped model.

It has three inputs. `dense` is one vector. `sequence` is optional: each word's state with a few plain numbers about
it, scanned by detectors whose strongest responses are kept. Both feed one hidden layer. `slots` are hashed words,
which vote on the result directly.
"""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, Self

import numpy as np
from river import base

from learners.text.words import SLOTS, Floats

Features = dict[Any, Any]
WEIGHTS = Path(__file__).parent / "weights"
_EXACT = ("dense_mean", "dense_spread", "state_mean", "state_spread")


def softmax(logits: Floats) -> Floats:
    raised = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return np.asarray(raised / raised.sum(axis=-1, keepdims=True), dtype=np.float32)


class Network(base.Classifier):
    def __init__(
        self,
        labels: Sequence[str],
        hidden: int = 128,
        detectors: int = 128,
        dropout: float = 0.3,
        word_rate: float = 300,
    ) -> None:
        self.word_rate = word_rate
        self.labels, self.hidden, self.detectors, self.dropout = list(labels), hidden, detectors, dropout
        self.weights: dict[str, Any] = {}
        self._moments: dict[str, tuple[Floats, Floats]] = {}
        self._steps = 0

    @property
    def _multiclass(self) -> bool:
        return True

    def prepare(self, sample: Sequence[Features]) -> None:
        """Takes the inputs' sizes and scales from a sample, and starts from random weights."""
        self._random = np.random.default_rng(0)
        dense = np.stack([row["dense"] for row in sample])
        w = self.weights = {"dense_mean": dense.mean(axis=0), "dense_spread": 2 * dense.std(axis=0) + 0.05}
        pooled = 0
        if "sequence" in sample[0]:
            states = np.concatenate([row["sequence"][0] for row in sample])
            pooled = self.detectors
            w |= {"state_mean": states.mean(axis=0), "state_spread": 2 * states.std(axis=0) + 0.05}
            w |= {"scan": self._noise(states.shape[1], pooled), "scan_bias": np.zeros(pooled, np.float32)}
            w |= {"scan_plain": self._noise(sample[0]["sequence"][1].shape[1], pooled)}
        w |= {
            "inner": self._noise(dense.shape[1] + pooled, self.hidden),
            "inner_bias": np.zeros(self.hidden, np.float32),
        }
        w |= {"outer": self._noise(self.hidden, len(self.labels)), "outer_bias": np.zeros(len(self.labels), np.float32)}
        w |= {"words": np.zeros((SLOTS, len(self.labels)), np.float32)}

    def logits(self, rows: Sequence[Features]) -> Floats:
        return np.asarray(self._forward(rows, training=False)["logits"], dtype=np.float32)

    def predict_proba_one(self, x: Features, **kwargs: Any) -> dict[Any, float]:
        return dict(zip(self.labels, softmax(self.logits([x]))[0].tolist(), strict=True))

    def learn_one(self, x: Features, y: Any) -> None:
        self.learn_batch([x], np.array([[label == y for label in self.labels]], np.float32))

    def _forward(self, rows: Sequence[Features], *, training: bool) -> dict[str, Any]:
        def thin(values: Any) -> Any:
            return values * self._mask(values.shape) if training else values

        w, seen = self.weights, {}
        inputs = thin((np.stack([row["dense"] for row in rows]) - w["dense_mean"]) / w["dense_spread"])
        if "scan" in w:
            states, plain = (np.concatenate(part) for part in zip(*(row["sequence"] for row in rows), strict=True))
            states = thin((states - w["state_mean"]) / w["state_spread"])
            lengths = [len(row["sequence"][0]) for row in rows]
            responses = states @ w["scan"] + plain @ w["scan_plain"] * 4 + w["scan_bias"]
            peaks = np.maximum(np.maximum.reduceat(responses, np.cumsum([0, *lengths[:-1]])), 0)
            seen = {"states": states, "plain": plain * 4, "lengths": lengths}
            seen["winners"] = responses == np.repeat(peaks, lengths, axis=0)
            inputs = np.hstack([inputs, peaks])
        hidden = thin(np.maximum(inputs @ w["inner"] + w["inner_bias"], 0))
        present = [thin(np.ones(len(row["slots"]), np.float32)) for row in rows]
        votes = np.stack([kept @ w["words"][row["slots"]] for row, kept in zip(rows, present, strict=True)])
        logits = hidden @ w["outer"] + w["outer_bias"] + votes
        return {**seen, "inputs": inputs, "hidden": hidden, "present": present, "logits": logits}

    def learn_batch(self, rows: Sequence[Features], targets: Floats, rate: float = 1e-3) -> None:
        """One step of Adam, with dropout."""
        w, seen = self.weights, self._forward(rows, training=True)
        error = (softmax(seen["logits"]) - targets) / len(rows)
        back = (error @ w["outer"].T) * (seen["hidden"] > 0) / (1 - self.dropout)
        gradients = {"outer": seen["hidden"].T @ error, "outer_bias": error.sum(axis=0)}
        gradients |= {"inner": seen["inputs"].T @ back, "inner_bias": back.sum(axis=0)}
        if "scan" in w:
            blame = np.repeat(back @ w["inner"][-self.detectors :].T, seen["lengths"], axis=0) * seen["winners"]
            gradients |= {"scan": seen["states"].T @ blame, "scan_plain": seen["plain"].T @ blame}
            gradients |= {"scan_bias": blame.sum(axis=0)}
        touched, where = np.unique(np.concatenate([row["slots"] for row in rows]), return_inverse=True)
        word_error = np.zeros((len(touched), len(self.labels)), np.float32)
        np.add.at(
            word_error, where, np.concatenate([np.outer(*pair) for pair in zip(seen["present"], error, strict=True)])
        )
        self._steps += 1
        for name, gradient in gradients.items():
            self._step(name, gradient, rate)
            w[name] *= 1 - rate * 0.2
        w["words"][touched] -= (
            rate * self.word_rate * word_error
        )  # plain steps: Adam would let each rare word memorise its row

    def _step(self, name: str, gradient: Any, rate: float) -> None:
        weights = self.weights[name]
        if name not in self._moments:
            self._moments[name] = np.zeros_like(weights), np.zeros_like(weights)
        mean, square = self._moments[name]
        mean[:] = 0.9 * mean + 0.1 * gradient
        square[:] = 0.99 * square + 0.01 * gradient**2
        bias_correction = (1 - 0.99**self._steps) ** 0.5 / (1 - 0.9**self._steps)
        weights -= rate * bias_correction * mean / (np.sqrt(square) + 1e-5)

    def _mask(self, shape: tuple[int, ...]) -> Floats:
        return (self._random.random(shape, np.float32) >= self.dropout).astype(np.float32) / (1 - self.dropout)

    def _noise(self, rows: int, columns: int) -> Floats:
        return np.asarray(self._random.normal(0, max(rows, 1) ** -0.5, (rows, columns)), dtype=np.float32)

    def save(self, path: Path) -> None:
        """Writes plain numbers: each array of weights as bytes with one scale."""
        arrays: dict[str, Any] = {"labels": np.array(self.labels)}
        for name, values in self.weights.items():
            scale = 1.0 if name in _EXACT else float(np.abs(values).max(initial=1e-9)) / 127
            arrays[name] = values if name in _EXACT else np.round(values / scale).astype(np.int8)
            arrays[f"scale:{name}"] = np.float32(scale)
        path.parent.mkdir(parents=True, exist_ok=True)
        np.savez_compressed(path, **arrays)

    @classmethod
    def load(cls, path: Path) -> Self:
        with np.load(path, allow_pickle=False) as arrays:
            network = cls(arrays["labels"].tolist())
            names = [name.removeprefix("scale:") for name in arrays if name.startswith("scale:")]
            network.weights = {name: arrays[name] * arrays[f"scale:{name}"] for name in names}
        return network


def weights_path(encoder: str, model: str) -> Path:
    return WEIGHTS / encoder / f"{model}.npz"


@cache
def shipped(encoder: str, model: str) -> Network:
    return Network.load(weights_path(encoder, model))
