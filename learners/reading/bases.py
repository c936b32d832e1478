"""The pretrained models that Heedful's own are built on. They come from the hub; the wheel holds only the changes."""

from dataclasses import dataclass, replace
from pathlib import Path

TRAINED = Path(__file__).parent / "weights"


@dataclass(frozen=True, eq=False)
class Base:
    name: str
    folder: str  # in the cache. Models of one download share it.
    repository: str
    revision: str
    checksums: dict[str, str]  # SHA-256 of each file
    megabytes: int
    word_table: str
    first_piece: int  # the row of the word table that holds the tokeniser's piece 0
    start: int
    separator: int

    def trained(self, suffix: str) -> Path:
        return TRAINED / f"{self.name}{suffix}"

    def assembled(self, folder: Path) -> Path:
        """Named for what was trained, so that an upgrade assembles afresh."""
        return folder / f"{self.name}-{self.trained('.version').read_text().strip()}.onnx"


WEIGHTS_FILE = "model.safetensors"
PIECES_FILE, TOKENISER_FILE = "sentencepiece.bpe.model", "tokenizer.json"

TAGGER = Base(
    "tagger",
    "tagger",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    {
        PIECES_FILE: "cfc8146abe2a0488e9e2a0c56de7952f7c11ab059eca145a0a727afce0db2865",
        WEIGHTS_FILE: "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
    },
    476,
    "embeddings.word_embeddings.weight",
    first_piece=1,
    start=0,
    separator=2,
)
SENTENCES = replace(TAGGER, name="sentences", megabytes=0)
JUDGE = Base(
    "judge",
    "judge",
    "cross-encoder/nli-deberta-v3-xsmall",
    "a150876415327c80daeff35ca6f68f5ed8cf5c24",
    {
        TOKENISER_FILE: "5124ef2ead1a10a717703bc436de7f353da76d6340e4587719b42b1693707964",
        WEIGHTS_FILE: "4e4fc4977f8d29d2a164255c8f69b9d6c158deeb309bb5e70445b94666ccd9e9",
    },
    292,
    "deberta.embeddings.word_embeddings.weight",
    first_piece=0,
    start=1,
    separator=2,
)
RANKER = Base(
    "ranker",
    "ranker",
    "cross-encoder/ms-marco-MiniLM-L6-v2",
    "233902d25c440f23af6f7d6e94d2946bac0bee0a",
    {WEIGHTS_FILE: "821d1aa69520101d6e0737f78a042ae25b19e5cb9160701909d10434f4aeb0ae"},  # the encoder has its tokeniser
    91,
    "bert.embeddings.word_embeddings.weight",
    first_piece=0,
    start=101,
    separator=102,
)
