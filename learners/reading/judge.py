"""Tells what a statement does to a memory: both hold, it says the same, it replaces it, or it ends it."""

import re

from learners.reading.labels import RELATIONS
from learners.reading.runtime import Model
from learners.text.stopwords import COMMON
from learners.text.words import softmax

_WORD = re.compile(r"\w+")


def judge(model: Model, memory: str, statement: str) -> dict[str, float]:
    # To a cased model "oslo" is not "Oslo", so a word that both have is written alike.
    spelled = {word.lower(): word for word in _WORD.findall(memory[:1000]) if word.lower() not in COMMON}
    statement = _WORD.sub(lambda word: spelled.get(word[0], word[0]), statement[:1000])
    logits = model.run(model.splitter.pair(memory[:1000], statement))["relations"]
    return dict(zip(RELATIONS, softmax(logits).tolist(), strict=True))
