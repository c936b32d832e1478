"""The training loop."""

from collections.abc import Sequence

import numpy as np

from learners.pretrained.network import Features, Network

BATCH = 64


def fit(
    labels: Sequence[str],
    examples: Sequence[tuple[Features, Sequence[str]]],
    *,
    epochs: int = 12,
    hidden: int = 128,
    detectors: int = 192,
    smoothing: float = 0.02,
    dropout: float = 0.3,
    rate: float = 2e-3,
    word_rate: float = 300,
) -> Network:
    """Each example has one or more right labels, which share its weight."""
    has_vectors = examples[0][0]["sequence"][0].size if "sequence" in examples[0][0] else len(examples[0][0]["dense"])
    network = Network(labels, hidden, detectors, dropout, word_rate if has_vectors else 2000)
    network.prepare([row for row, _ in examples[:: len(examples) // 2000 + 1]])
    targets = np.array([[label in right for label in labels] for _, right in examples], np.float32)
    targets /= targets.sum(axis=1, keepdims=True)
    targets = targets * (1 - smoothing) + smoothing * targets.mean(axis=0)  # labels are not all sure; nor should it be
    random = np.random.default_rng(0)
    batches = [
        batch
        for _ in range(epochs)
        for batch in np.array_split(random.permutation(len(examples)), len(examples) // BATCH)
    ]
    for step, batch in enumerate(batches):
        network.learn_batch([examples[n][0] for n in batch], targets[batch], rate * (1 - step / len(batches)))
    return network
