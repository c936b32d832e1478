"""Puts a date of another language into the English words that `dates` works out. The vocabulary is dateparser's."""

import re
from functools import cache, lru_cache
from typing import Any

from core.base.text import unaccented
from learners.text.words import is_unspaced

LANGUAGES = ("de", "es", "fr", "pt", "it", "ru", "zh", "zh-Hant", "ja", "nl", "pl", "sv", "tr", "uk", "ko")
_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()  # noqa: SIM905
_WEEKS = {"in 1 week": "next", "1 week ago": "last", "0 week ago": "this"}
_ENGLISH = {*_MONTHS, *_WEEKDAYS, "in", "ago", "day", "week", "month", "year"}
_ONE = ("", "eine", "uma", "una", "на", "一")
_ARTICLE = 2  # letters. A longer word that is not understood may change the day, so it gives no date.


@cache
def _locale(language: str) -> Any:
    from dateparser.languages.loader import default_loader  # a tenth of a second, which English dates do without

    return default_loader.get_locale(language)


@lru_cache(maxsize=256)
def in_english(words: str, *, repeating: bool = False) -> str:
    """Empty unless every language that understands the words agrees."""
    words = words[:60].lower().strip()
    if dotted := re.fullmatch(r"(\d\d?)\.(\d\d?)\.(\d{4})?", words):  # day first, wherever it is written so
        return f"{dotted[1]} {_MONTHS[int(dotted[2]) - 1]} {dotted[3] or ''}" if 1 <= int(dotted[2]) <= 12 else ""
    if not any(map(str.isalpha, words)):  # "3/4" is ambiguous
        return ""
    locales = [_locale(language) for language in LANGUAGES]
    found = {_weekday(words, locale.info, repeating) for locale in locales} - {""}
    found = found or {
        text for locale in locales if " " in (text := _translated(words, locale)) or text in ("today", *_MONTHS)
    }
    return found.pop() if len(found) == 1 else ""


def _stems(text: str) -> set[str]:
    """ "Nächsten" and "nächste" are one word."""
    return {word[: 1 if is_unspaced(word[0]) else 3] for word in re.findall(r"\w+", unaccented(text))}


def _is_whole_name(name: str) -> bool:
    return len(name) >= (2 if is_unspaced(name[-1]) else 4)


def _weekday(words: str, info: dict[str, Any], repeating: bool) -> str:
    """The word beside a weekday says which, if it is the one that the language puts beside "week"."""
    named = [
        (name.lower(), day) for day in _WEEKDAYS for name in info[day] if _is_whole_name(name) and name.lower() in words
    ]
    if not named or re.search(r"\d|([^ -ӿ])\1", words):  # 下下周 is the week after next
        return ""
    name, day = max(named, key=lambda each: len(each[0]))
    rest = words.replace(name, " ")
    weeks = {which: _stems(" ".join(info["relative-type"].get(key, ()))) for key, which in _WEEKS.items()}
    shared = (weeks["next"] & weeks["last"]) | (weeks["next"] & weeks["this"])
    stems = {stem for stem in _stems(rest) - shared if len(stem) > _ARTICLE or is_unspaced(stem[0])} - {"の"}
    if not stems or (repeating and len(stems) == 1):
        return day
    which = [which for which, known in weeks.items() if stems <= known]
    return f"{which[0]} {day}" if len(which) == 1 else ""


def _translated(words: str, locale: Any) -> str:
    from dateparser.conf import settings

    parts = re.findall(r"\d[\d/-]*\d|\d|[^\W\d]+", locale.translate(words, settings=settings))
    known = [part for part in parts if part in _ENGLISH or part[0].isdigit()]
    unknown = [part for part in parts if part not in known]
    # Short words are the names of days in some language or other.
    is_a_name = len(words) > 2 or not words.isascii()
    if not is_a_name or any(
        len(part) > _ARTICLE or (is_unspaced(part[0]) and not re.search(rf"\d{part[0]}$", words)) for part in unknown
    ):
        return ""
    text = " ".join(known)
    if locale.info["date_order"] == "YMD" and (
        day := re.fullmatch(r"(?:(\d{4})-)?(1[0-2]|0?[1-9])-(\d\d?)(?: \w+day)?", text)
    ):
        return f"{int(day[3])} {_MONTHS[int(day[2]) - 1]} {day[1] or ''}".strip()
    if months := [part for part in known if part in _MONTHS]:
        numbers = sorted((part for part in known if part[0].isdigit()), key=lambda number: len(number) > 2)
        return " ".join(
            [*numbers[:1], *months, *numbers[1:]] if numbers and len(numbers[0]) <= 2 else [*months, *numbers]
        )
    # It writes "next month" as "in 1 month", which would be one day.
    if (period := re.fullmatch(r"(in )?([01]) (week|month|year)(?: ago)?", text)) and any(
        unaccented(phrase) in unaccented(words) for phrase in locale.info["relative-type"].get(text, ())
    ):
        return f"{'this' if period[2] == '0' else 'next' if period[1] else 'last'} {period[3]}"
    if text in ("0 day ago", "in 0 day"):
        return "today"
    return f"the {text}" if text.isdigit() and len(text) <= 2 else text


def amount_in_english(words: str) -> str:
    """Of a length of time. dateparser knows few numbers in words, so most of those give nothing."""
    from dateparser.conf import settings

    found = set()
    for locale in map(_locale, LANGUAGES):
        text = " ".join(locale.translate(words[:60].lower(), settings=settings).split())
        if match := re.fullmatch(r"(?:\D{1,4} )?(?:(\d+) ?)?(day|week|month|year)", text):
            lead = text[: match.start(2)].strip()
            found |= {f"{match[1] or 1} {match[2]}"} if match[1] or lead in _ONE else set()
    return found.pop() if len(found) == 1 else ""


@cache
def _calendar() -> tuple[re.Pattern[str], dict[str, str]]:
    names = {
        name.lower(): english
        for language in reversed(LANGUAGES)
        for english in (*_MONTHS, *_WEEKDAYS)
        for name in _locale(language).info[english]
        if _is_whole_name(name) or english == "may"
    }
    whole = (
        rf"(?<!\d){re.escape(name)}" if is_unspaced(name[-1]) else rf"\b{re.escape(name)}(?:s?\b)"
        for name in sorted(names, key=len, reverse=True)
    )
    return re.compile("|".join(whole), re.IGNORECASE), names


def with_english_names(text: str) -> str:
    """Of months and weekdays, so that two texts can be compared exactly."""
    pattern, names = _calendar()
    text = pattern.sub(
        lambda name: f" {names.get(name[0].lower()) or names.get(name[0][:-1].lower(), '')} ".title(), text
    )
    return " ".join(re.sub(r"(?<=\d)\.? +(?:de +)?(?=[A-Z])", " ", text).split()).replace(" )", ")")
