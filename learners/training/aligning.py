"""Finds the rotation that takes the multilingual model's vectors nearest to the English encoder's. It keeps every angle."""

import random
from collections import defaultdict
from pathlib import Path

import numpy as np
import torch

from learners.encoders.encoder import MiniLM
from learners.reading.bases import SENTENCES
from learners.reading.pieces import Splitter
from learners.training import corpus
from learners.training.networks import Sentences

_TEXTS = 9000


def aligned(folder: Path, english: MiniLM) -> Sentences:
    model, splitter = Sentences(folder), Splitter(SENTENCES, folder)
    model.eval()
    written = {
        m.text for chat in corpus.chats(held_out=False) for m in chat if m.text.isascii() and 15 < len(m.text) < 110
    }
    by_length = defaultdict(list)
    for text in random.Random(0).sample(sorted(written), _TEXTS):
        ids = [SENTENCES.start, *(piece.id for piece in splitter.split(text)), SENTENCES.separator]
        by_length[len(ids)].append((text, ids))
    with torch.no_grad():
        look_up = model.base.get_input_embeddings()
        own = torch.cat(
            [model.pooled(look_up(torch.tensor([ids for _, ids in group]))) for group in by_length.values()]
        )
        wanted = torch.tensor(np.stack([english.vector(text) for group in by_length.values() for text, _ in group]))
        left, _, right = torch.linalg.svd((own - own.mean(0)).T @ (wanted - wanted.mean(0)))
        model.head.weight.copy_((left @ right).T)
        model.head.bias.copy_(wanted.mean(0) - own.mean(0) @ left @ right)
    return model
