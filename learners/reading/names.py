"""Tells a name from an ordinary word however it was typed, by how the judge's cased vocabulary knows it."""

from learners.reading.pieces import Splitter

_CLEARLY_RARER = 1.5  # in log probability


def is_name(splitter: Splitter, word: str) -> bool:
    """ "marta" is, since the vocabulary knows it mostly as "Marta". "Bumped" is not."""
    lower, capital = splitter.likelihood(word.lower()), splitter.likelihood(word.capitalize())
    if lower is None and capital is None:
        return word[0].isupper()
    return lower is None or (capital is not None and capital - lower > _CLEARLY_RARER)
