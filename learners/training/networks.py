"""The trained models in PyTorch. All take word vectors, since users look those up in a mapped file."""

from pathlib import Path

import torch
from torch import Tensor, nn
from transformers import BertForSequenceClassification, BertModel, DebertaV2ForSequenceClassification

from learners.reading.labels import ACTS, DETAILS, LINKS, RELATIONS, REQUESTS
from learners.reading.window import PARTS
from learners.text.styles import STYLES

FROZEN_LAYERS = 4
TAGGER_OUTPUTS = {
    "acts": len(ACTS),
    "details": len(DETAILS),
    "begins": 2,  # an act, a detail
    "styles": 1 + len(STYLES),
    "requests": len(REQUESTS),
    "queries": 2 * len(LINKS) * 32,  # a link's first and last token are found by matching these two
    "keys": 2 * len(LINKS) * 32,
    "relations": len(RELATIONS),  # of the last message to the one before: it stands in for the judge outside English
}
_LAYERS_ALONE, _USUAL_LENGTH = 6, 10
_REACH = 48  # tokens; further apart than this, the judge knows only that two words are far


class Tagger(nn.Module):
    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.base = BertModel.from_pretrained(
            folder, add_pooling_layer=False, attention_probs_dropout_prob=0, attn_implementation="eager"
        )
        for frozen in (self.base.embeddings, *self.base.encoder.layer[:FROZEN_LAYERS]):
            _freeze(frozen)
        size = self.base.config.hidden_size
        self.parts = nn.Embedding(PARTS, size)
        nn.init.normal_(self.parts.weight, std=0.02)
        self.heads = nn.ModuleDict({f"{name}_head": nn.Linear(size, width) for name, width in TAGGER_OUTPUTS.items()})

    def forward(
        self, words: Tensor, parts: Tensor, places: Tensor, present: Tensor | None = None
    ) -> tuple[Tensor, ...]:
        """The lower layers read each message alone, so a long answer cannot blur a short reply. In the upper ones the
        messages meet, and a long one weighs no more than a short one."""
        message = (places == 0).long().cumsum(1)
        is_same = (message[:, :, None] == message[:, None, :]).float()
        alone = (is_same - 1) * 1e4
        together = (is_same - 1) * (is_same.sum(1, keepdim=True) / _USUAL_LENGTH).clamp(min=1).log()
        if present is not None:
            together = together + alone * ~present[:, None, :]
        states = self.base.embeddings(inputs_embeds=words, token_type_ids=torch.zeros_like(parts), position_ids=places)
        for number, layer in enumerate(self.base.encoder.layer):
            # Who said each word enters above the frozen layers, which then need no gradients.
            states = states + self.parts(parts) if number == FROZEN_LAYERS else states
            states = layer(states, (alone if number < _LAYERS_ALONE else together)[:, None])
        return tuple(head(states) for head in self.heads.values())


class Sentences(nn.Module):
    """Only its head is fitted."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.base = BertModel.from_pretrained(folder, add_pooling_layer=False, attn_implementation="eager")
        self.base.requires_grad_(False)
        self.head = nn.Linear(self.base.config.hidden_size, self.base.config.hidden_size)

    def pooled(self, words: Tensor) -> Tensor:
        places = torch.arange(words.shape[1])[None]
        states = self.base.embeddings(inputs_embeds=words, token_type_ids=torch.zeros_like(places), position_ids=places)
        for layer in self.base.encoder.layer:
            states = layer(states, None)
        pooled: Tensor = nn.functional.normalize(states.mean(1), dim=-1)
        return pooled

    def forward(self, words: Tensor) -> Tensor:
        vector: Tensor = self.head(self.pooled(words))
        return vector


class Judge(nn.Module):
    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.base = DebertaV2ForSequenceClassification.from_pretrained(folder, attention_probs_dropout_prob=0)
        encoder = self.base.deberta.encoder
        for frozen in (self.base.deberta.embeddings, encoder.rel_embeddings, encoder.LayerNorm):
            _freeze(frozen)
        for number, layer in enumerate(encoder.layer):
            # All 512 relative positions would cost more than a short pair's own words.
            layer.attention.self.pos_ebd_size, layer.attention.self.position_buckets = _REACH, -1
            if number < FROZEN_LAYERS:
                _freeze(layer)
        self.head = nn.Linear(self.base.config.hidden_size, len(RELATIONS))
        inferences = [self.base.config.label2id[name] for name in ("neutral", "entailment", *["contradiction"] * 2)]
        self.head.load_state_dict(
            {name: value[inferences] for name, value in self.base.classifier.state_dict().items()}
        )

    def forward(self, words: Tensor, present: Tensor | None = None) -> Tensor:
        encoder = self.base.deberta.encoder
        mask = encoder.get_attention_mask(torch.ones_like(words[..., 0]).long() if present is None else present.long())
        places = torch.arange(words.shape[1])
        apart = (places[:, None] - places[None, :])[None]
        positions = encoder.get_rel_embedding()[encoder.position_buckets - _REACH : encoder.position_buckets + _REACH]
        states = self.base.deberta.embeddings.LayerNorm(words)
        for layer in encoder.layer:
            states = layer(states, mask, relative_pos=apart, rel_embeddings=positions)[0]
        logits: Tensor = self.head(self.base.pooler(states))
        return logits


class Ranker(nn.Module):
    """As published. Only its graph is shipped."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.base = BertForSequenceClassification.from_pretrained(folder, attn_implementation="eager")
        _freeze(self.base)

    def forward(self, words: Tensor, parts: Tensor) -> Tensor:
        bert = self.base.bert
        places = bert.embeddings.position_embeddings(torch.arange(words.shape[1]))
        states = bert.embeddings.LayerNorm(words + places + bert.embeddings.token_type_embeddings(parts))
        logits: Tensor = self.base.classifier(bert.pooler(bert.encoder(states)[0]))
        return logits


def _freeze(module: nn.Module) -> None:
    module.requires_grad_(False)
    for part in module.modules():
        if isinstance(part, nn.Dropout):
            part.p = 0
