"""Tells how well English texts answer a question, by reading each together with it."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from learners.encoders.encoder import MiniLM
from learners.reading.bases import RANKER
from learners.reading.runtime import Model

_QUESTION_PIECES, _TEXT_PIECES = 32, 96


def relevance(model: Model, english: MiniLM, question: str, texts: Sequence[str]) -> list[float]:
    """Log odds. One text a run, on two cores."""
    asked = [RANKER.start, *english.pieces_of(question)[-_QUESTION_PIECES:], RANKER.separator]

    def weigh(text: str) -> float:
        told = [*english.pieces_of(text)[:_TEXT_PIECES], RANKER.separator]
        return float(model.run(asked + told, parts=[0] * len(asked) + [1] * len(told))["relevance"][0])

    with ThreadPoolExecutor(1) as helper:
        others, found = helper.map(weigh, texts[1::2]), [0.0] * len(texts)
        found[::2] = map(weigh, texts[::2])
        found[1::2] = others
    return found
