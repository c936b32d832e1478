"""Small helpers for users' text."""

import re
import unicodedata

_ESCAPES = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]{0,2000}(?:\x07|\x1b\\)")
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


def printable(text: str) -> str:
    """Without the escape sequences and control characters that a terminal would act on."""
    return _CONTROLS.sub("", _ESCAPES.sub("", text))


def storable(text: str) -> str:
    """With one kind of line end, and nothing that SQLite or UTF-8 cannot hold."""
    return _UNSTORABLE.sub("\ufffd", text.removeprefix("\ufeff").replace("\r\n", "\n"))


def one_line(text: str, limit: int = 10_000) -> str:
    line = " ".join(printable(text[: limit * 4]).split())
    return line if len(line) <= limit else line[: limit - 1].rstrip() + "…"


def fold(text: str) -> str:
    """For comparing without regard to case, spacing or final punctuation."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().replace("’", "'").split()).rstrip(".!。")


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def fingerprint(text: str) -> str:
    """The same for texts that `fold` makes alike."""
    from hashlib import blake2b  # it loads OpenSSL, which start-up does without

    return blake2b(fold(text).encode(errors="replace"), digest_size=8).hexdigest()


def unaccented(text: str) -> str:
    return "".join(each for each in unicodedata.normalize("NFD", text) if not "\u0300" <= each <= "\u036f")
