"""Word search on FTS5, safe for any text, in scripts with or without spaces."""

import unicodedata
from itertools import groupby, pairwise

from core.store.tables import db
from learners.text.patterns import lazy
from learners.text.stopwords import COMMON

MAX_TERMS = 24
_MAX_QUERY_LENGTH = 4000
# Thai, Lao, Myanmar, Khmer, kana, Han and Hangul: their words are found as runs of single characters.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0002ffff"
_UNSPACED_CHARACTER = lazy(f"[{_UNSPACED}]")
_LITERAL = lazy(r"\b[a-z]+(?:\+\+|#)(?![\w+#])")
_RUNS = lazy(f"[{_UNSPACED}]+|[^{_UNSPACED}]+")


def _spaced(text: str) -> str:
    return text if text.isascii() else _UNSPACED_CHARACTER.sub(r" \g<0> ", unicodedata.normalize("NFKC", text))


def store(table: str, id: int, text: str) -> None:
    db.execute_sql(f"INSERT OR REPLACE INTO {table} (rowid, words) VALUES (?, ?)", (id, _spaced(text)))


def length(text: str) -> int:
    return len(_spaced(text).split())


def words(text: str) -> list[str]:
    """Each word, and each pair of neighbouring characters in a script without spaces."""
    found = []
    text = unicodedata.normalize("NFKC", text[:_MAX_QUERY_LENGTH]).lower()
    for is_word, letters in groupby(text, lambda character: unicodedata.category(character)[0] in "LNM"):
        for run in _RUNS.findall("".join(letters)) if is_word else ():
            found += [f"{a} {b}" for a, b in pairwise(run)] or [run] if _UNSPACED_CHARACTER.match(run) else [run]
    return list(dict.fromkeys(found))


def terms(text: str) -> list[str]:
    """The words worth searching for. A long text keeps its start and its end, where the question tends to be."""
    if len(text) > _MAX_QUERY_LENGTH:
        text = f"{text[: _MAX_QUERY_LENGTH // 2]} {text[1 - _MAX_QUERY_LENGTH // 2 :]}"
    telling = [word for word in words(text) if word not in COMMON]
    return telling if len(telling) <= MAX_TERMS else telling[: MAX_TERMS // 2] + telling[-MAX_TERMS // 2 :]


def literals(text: str) -> list[str]:
    """Names such as `c++` and `C#`, whose signs the index does not hold."""
    return list(dict.fromkeys(_LITERAL.findall(text[:_MAX_QUERY_LENGTH].lower())))[:4]


def phrase(term: str) -> str:
    return f'"{term}"'


def all_of(text: str) -> str:
    """For a search box: every word, the last perhaps half typed."""
    wanted = (terms(text) or words(text))[:MAX_TERMS]
    return " ".join(map(phrase, wanted)) + "*" if wanted else '""'


def any_of(text: str) -> str:
    return " OR ".join(map(phrase, terms(text) or words(text)[:MAX_TERMS])) or '""'
