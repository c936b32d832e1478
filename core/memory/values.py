"""The numbers, units and dates in a text: comparing them exactly, and working out a new one."""

import re
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Literal

from core.memory import dates
from learners.text.patterns import lazy

_CURRENCIES = {
    "$": "$",
    "dollar": "$",
    "usd": "$",
    "buck": "$",
    "€": "€",
    "euro": "€",
    "eur": "€",
    "£": "£",
    "pound": "£",
    "gbp": "£",
    "quid": "£",
    "¥": "¥",
    "yen": "¥",
}
_UNITS = {
    **{unit: unit for unit in ("mg", "g", "ml", "minute", "hour", "day", "week", "month", "year")},
    "kg": "kg",
    "kilo": "kg",
    "lb": "lb",
    "km": "km",
    "mile": "mile",
    "cm": "cm",
    "mm": "mm",
    "inch": "inch",
    "gb": "gb",
    "mb": "mb",
    "tb": "tb",
}
# Either mark groups thousands when three figures follow it, and is otherwise the decimal one.
_GROUPED = (
    r"[1-9]\d{0,2}(?:(?:,\d{3}){1,4}(?:\.\d{1,6})?|(?:[.\u00a0\u202f']\d{3}){1,4}(?:,\d\d?)?|(?: 000| \d00){1,3})(?!\d)"
)
_FIGURES = rf"{_GROUPED}|\d{{1,15}}(?:\.\d{{1,6}}|,\d\d?(?![\d,]))?(?!\d)"
_SCALES = {"": 1, "million": 10**6, "万": 10**4, "萬": 10**4, "亿": 10**8, "億": 10**8}
NUMBER = lazy(
    rf"(?P<sign>(?<![a-z\d])[-−]|\bminus )?[$€£¥]?(?<![a-z\d_.])(?P<figures>{_FIGURES})"
    r"(?P<scale>k\b| ?(?:million|thousand|grand)\b|[千万萬亿億])?",
    re.I,
)
_CLOCK = lazy(
    r"\b(?P<hour>\d\d?)(?:[:.](?P<minute>\d\d))? ?(?P<half>[ap]m)\b|\b(?P<hours>\d\d?):(?P<minutes>\d\d)\b", re.I
)
_MINUTES = lazy(r"(?:(?P<half>half) an|(?P<count>\d{1,3}|[a-z]+)) ?(?:(?P<hour>h(?:ou)?rs?|h)|min(?:ute)?s?)\b", re.I)
_NAMED = lazy(
    rf"\b(?:(?:{dates.WEEKDAY})(?=s?\b)|(?<=\d )(?:{dates.MONTH})\b|(?!may\b(?! \d))(?:{dates.MONTH})\b)", re.I
)
_TEENS = "thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_SPELLED = (
    {word: n for word, n in dates.COUNTS.items() if word[0] != "a"}
    | {word: n for n, word in enumerate(_TEENS.split(), 13)}
    | {word: 10 * n for n, word in enumerate(_TENS.split(), 2)}
)
_BELOW_100 = rf"(?:(?:{_TENS.replace(' ', '|')})[- ])?(?:{'|'.join(_SPELLED)})\b"
_IN_WORDS = lazy(rf"\b(?:(?:{_BELOW_100}|a) hundred\b(?: (?:and )?{_BELOW_100})?|{_BELOW_100})", re.I)


def in_figures(text: str) -> str:
    """ "Three hundred and five" becomes 305."""

    def figures(match: re.Match[str]) -> str:
        total = 0
        for word in re.findall("[a-z]+", match[0].lower()):
            total = max(total, 1) * 100 if word == "hundred" else total + _SPELLED.get(word, 0)
        return str(total)

    return _IN_WORDS.sub(figures, text)


def _figures(match: re.Match[str]) -> Decimal:
    whole, fraction = _parts(match["figures"])
    return Decimal(f"{''.join(filter(str.isdigit, whole))}.{fraction[1:]}")


def _parts(figures: str) -> tuple[str, str]:
    """The whole number with its group marks, and the fraction with its own."""
    fraction = re.search(r"[.,]\d+$", figures)
    is_a_group = re.fullmatch(r"[1-9]\d{0,2}([.,])\d{3}(?:\1\d{3})*", figures)
    return (figures[: fraction.start()], fraction[0]) if fraction and not is_a_group else (figures, "")


def _amount(match: re.Match[str]) -> Decimal:
    return _figures(match) * _SCALES.get((match["scale"] or "").strip().lower(), 1000) * (-1 if match["sign"] else 1)


def _values(text: str) -> dict[str, set[object]]:
    words = [word.removesuffix("s") for word in re.findall(r"[a-z]+|[$€£¥]", text.lower())]
    clocks = {(int(m["hour"] or m["hours"]) % 12, int(m["minute"] or m["minutes"] or 0)) for m in _CLOCK.finditer(text)}
    numbers: set[object] = {
        *map(_amount, NUMBER.finditer(in_figures(_CLOCK.sub("", text)))),
        *(n for clock in clocks for n in clock if n),
    }
    return {
        "numbers": numbers,
        "days": {match[0][:3].lower() for match in _NAMED.finditer(text)},
        "halves": {m["half"].lower() for m in _CLOCK.finditer(text) if m["half"]},
        "currencies": {_CURRENCIES[word] for word in words if word in _CURRENCIES},
        "units": {_UNITS[word] for word in words if word in _UNITS},
    }


def difference(old: str, new: str) -> Literal["none", "added", "changed"]:
    """Whether the new text brings a value that the old one lacks, and whether that takes the place of one."""
    days = dates.additions(old), dates.additions(new)
    old, new = dates.unanchored(old), dates.unanchored(new)
    if (all(days) and days[0] != days[1]) or _swaps_two_words(old, new):
        return "changed"
    before, after = _values(old), _values(new)
    if any(after[sort] - before[sort] and before[sort] - after[sort] for sort in before):
        return "changed"
    return "added" if any(after[sort] - before[sort] for sort in ("numbers", "days")) else "none"


def _swaps_two_words(old: str, new: str) -> bool:
    before, after = (re.findall(r"\w+", text.casefold()) for text in (old, new))
    moved = [n for n, (a, b) in enumerate(zip(before, after, strict=False)) if a != b]
    if sorted(before) != sorted(after) or len(moved) != 2:
        return False
    return not set(before[moved[0] + 1 : moved[1]]) <= {"and", "or", "is", "are"}


def is_of_like_size(text: str, amount: str) -> bool:
    """Whether an amount is at least half of the text's one number."""
    held, given = list(NUMBER.finditer(text)), NUMBER.search(amount)
    return (
        len(held) == 1 and given is not None and "%" not in amount and 2 * abs(_amount(given)) >= abs(_amount(held[0]))
    )


def is_a_number(words: str) -> bool:
    return any(map(str.isdigit, in_figures(words)))


def substituted(text: str, old: str, new: str) -> str | None:
    """With `new` where `old` stood. A bare number keeps the old one's currency and unit."""
    places = list(re.finditer(rf"(?<![a-z\d]){re.escape(old)}(?![a-z\d]|[.,]\d)", text, re.IGNORECASE))
    if not places:
        return None
    start, end = places[-1].span()
    numbers, given = list(NUMBER.finditer(text, start, end)), NUMBER.fullmatch(new)
    if len(numbers) == 1 and given and new[0] not in "$€£¥":
        keeps_scale = not given["scale"] and abs(_amount(given)) <= 10 * _figures(numbers[0])
        start = numbers[0].start("sign" if numbers[0]["sign"] else "figures")
        end = numbers[0].end("figures") if keeps_scale else numbers[0].end()
    elif len(numbers) == 1 and NUMBER.fullmatch(text, start, end):  # the new value may bring the unit that follows too
        start -= text[start - 1 : start] == new[0] and new[0] in "$€£¥"
        unit = new.partition(" ")[2]
        end += len(unit) + 1 if unit and text[end:].lower().startswith(f" {unit.lower()}") else 0
    doubled = re.search(
        r"\b" + re.escape(new.partition(" ")[0]) + " $", text[:start], re.IGNORECASE
    )  # "at the" and "the Swan"
    return text[: doubled.start() if doubled else start] + new + text[end:]


def moved_clock(text: str, amount: str, sign: int) -> str | None:
    clocks, by = list(_CLOCK.finditer(text)), _MINUTES.search(amount)
    if len(clocks) != 1 or not by:
        return None
    clock, word = clocks[0], (by["count"] or "").lower()
    count = 0.5 if by["half"] else int(word) if word.isdigit() else dates.COUNTS.get(word)
    if count is None:
        return None
    hour = int(clock["hours"]) if clock["hours"] else int(clock["hour"]) % 12 + 12 * (clock["half"].lower() == "pm")
    minutes = 60 * hour + int(clock["minute"] or clock["minutes"] or 0) + sign * count * (60 if by["hour"] else 1)
    if not 0 <= minutes < 24 * 60:
        return None
    at = datetime.min + timedelta(minutes=minutes)  # noqa: DTZ901 - a time of day, with no date
    shown = (
        f"{at.hour}:{at:%M}"
        if clock["hours"]
        else f"{at.hour % 12 or 12}{f':{at:%M}' if at.minute else ''}{'pm' if at.hour >= 12 else 'am'}"
    )
    return text[: clock.start()] + shown + text[clock.end() :]


def moved_number(text: str, amount: str, sign: int, taken: list[tuple[int, int]]) -> str | None:
    """Only when one number can be meant. `taken` are the places of the text's dates."""
    by = NUMBER.search(in_figures(amount))
    step = _amount(by) if by else None
    numbers = [m for m in NUMBER.finditer(text) if not any(start <= m.start("figures") < end for start, end in taken)]
    unit = re.findall(r"[a-z]{3,}", amount.lower())[-1:]
    if len(numbers) > 1:
        priced = [m for m in numbers if set(m[0]) & set(amount) & set("$€£¥")]
        numbers = priced or [
            m for m in numbers if unit and text[m.end() :].lower().lstrip().startswith(unit[0].removesuffix("s"))
        ]
    if step is None or len(numbers) != 1:
        return None
    (old,) = numbers
    step /= 100 if re.search(r"\d ?(?:p|c|pence|cents?)\b", amount) and _parts(old["figures"])[1] else 1
    is_share = bool(re.search(r"%|per ?cent", amount)) and not re.match(r" ?(?:%|per ?cent)", text[old.end() :])
    period = dates.duration(amount) and unit
    if period and not text[old.end() :].lower().lstrip(" -").startswith(unit[0].removesuffix("s")):
        return None  # "a week" added to "3 days", or to what is no length of time at all
    new = _amount(old) + sign * (_amount(old) * step / 100 if is_share else step)
    scale = abs(_amount(old)) / _figures(old) if _amount(old) else 1
    figures = round(new / scale, 2)
    whole, fraction = _parts(old["figures"])
    group = next((mark for mark in whole if not mark.isdigit()), "")
    marks = {ord(","): group, ord("."): fraction[:1] or ("," if group == "." else ".")}
    spelled = format(figures if len(fraction) == 3 else figures.normalize(), ",f").translate(marks)
    return text[: old.start("sign" if old["sign"] else "figures")] + spelled + text[old.end("figures") :]
