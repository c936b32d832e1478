"""Tells what a statement does to a memory: both hold, it says the same, it replaces it, or it ends it."""

import re

from learners.reading.labels import RELATIONS
from learners.reading.runtime import Model
from learners.reading.window import Said, build_window
from learners.text.stopwords import COMMON
from learners.text.words import softmax

_WORD = re.compile(r"\w+")


def judge(model: Model, memory: str, statement: str) -> dict[str, float]:
    # To a cased model "oslo" is not "Oslo", so a word that both have is written alike.
    spelled = {word.lower(): word for word in _WORD.findall(memory[:1000]) if word.lower() not in COMMON}
    statement = _WORD.sub(lambda word: spelled.get(word[0], word[0]), statement[:1000])
    logits = model.run(model.splitter.pair(memory[:1000], statement))["relations"]
    return dict(zip(RELATIONS, softmax(logits).tolist(), strict=True))


def judge_in_any_language(tagger: Model, memory: str, statement: str) -> dict[str, float]:
    """The judge knows only English. The reader has learned the same pairs, less well, in every language that it knows."""
    window = build_window([Said(True, memory[:1000]), Said(True, statement[:1000])], tagger.splitter)
    logits = tagger.run(window.ids, **window.inputs)["relations"][list(window.own) or [0]].mean(axis=0)
    return dict(zip(RELATIONS, softmax(logits).tolist(), strict=True))
