"""The encoder for every language: the reader's base model as published, turned into the English encoder's space."""

import re
from functools import lru_cache

import numpy as np

from learners.encoders.encoder import MAX_TOKENS, Encoder, MiniLM, Reading
from learners.reading.runtime import Model
from learners.text.words import is_latin, unit

_FOREIGN_FROM = 5  # in log probability. One English pair in 200 is over it, and 95 foreign ones in 100.
_LEAST, _MOST, _MOST_FOR_A_NAME = -3, 6, 3  # what one word can add: a rare word or a name settles nothing
_WORD = re.compile(r"(?<![\w'])[^\W\d_]{2,}(?!\w|'t)|(?<=\b[^\W\d]')[^\W\d_]{3,}")  # without contractions
_ENOUGH_TO_TELL = 400  # characters
_SHARE_IN_ENGLISH = 0.7  # beside 1 for the English encoder


class Multilingual(Encoder):
    """English gets the sum of both models, since neither wins everywhere. Any other language gets this one alone."""

    name = "minilm-l6+multilingual-l12"
    size = MiniLM.size
    comparable = (MiniLM.name,)

    def __init__(self, english: MiniLM, model: Model) -> None:
        super().__init__()
        self._english, self._model = english, model
        self._foreignness = lru_cache(256)(self._measure)

    def is_english(self, *texts: str) -> bool:
        found = [self._foreignness(text[:_ENOUGH_TO_TELL]) for text in texts]
        return max(*found, sum(found)) < _FOREIGN_FROM

    def _measure(self, text: str) -> float:
        """How much likelier the vocabulary of many languages finds it than the English one does."""
        if not is_latin(text):
            return np.inf
        return sum(
            min(
                max(self._english.surprise(word.lower()) - self._model.splitter.surprise(word.lower()), _LEAST),
                _MOST_FOR_A_NAME if word[0].isupper() else _MOST,
            )
            for word in _WORD.findall(text.replace("’", "'"))
        )

    def _run(self, words: tuple[str, ...]) -> Reading:
        text, splitter = " ".join(words), self._model.splitter
        ids = [
            splitter.base.start,
            *(piece.id for piece in splitter.split(text)[: MAX_TOKENS // 2]),
            splitter.base.separator,
        ]
        vector = unit(self._model.run(ids)["vector"])
        if not self.is_english(text):
            return Reading(vector, list(words), np.zeros((len(words), self.size), np.float32))
        english = self._english.read(text)
        return Reading(unit(english.vector + _SHARE_IN_ENGLISH * vector), english.words, english.word_vectors)
