"""Gives relative dates their calendar date, and finds when something is due."""

import re
from collections.abc import Callable
from datetime import date, timedelta

from dateutil.relativedelta import relativedelta

from core.base.clock import spell
from learners.text.patterns import lazy

_MONTHS = ["january", "february", "march", "april", "may", "june", "july", "august", "september", "october"]
_MONTHS += ["november", "december"]
_DAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
_NUMBERS = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"]
_MONTH = "|".join(f"{month}|{month[:3]}" for month in _MONTHS) + "|sept"
_DAY = "|".join(_DAYS) + "|mon|tues?|weds?|thur?s?|fri"
_AMOUNT = rf"(?P<amount>\d{{1,3}}|an?|{'|'.join(_NUMBERS)})\s(?P<unit>day|week|fortnight|month|year)s?'?"
_ORDINAL = r"(?:st|nd|rd|th)?"

WEEKDAY = rf"\b(?:{_DAY})\b"
SPELLED_DATE = rf"\b(?:\d\d?{_ORDINAL}(?:\sof)?\s(?:{_MONTH})|(?:{_MONTH})\s\d\d?{_ORDINAL})\b"
_ABSOLUTE = [
    lazy(pattern, re.IGNORECASE)
    for pattern in (
        r"\b(?P<year>\d{4})-(?P<month>\d\d)-(?P<day>\d\d)\b",
        rf"\b(?P<day>\d\d?){_ORDINAL}(?:\sof)?\s(?P<month>{_MONTH})\b(?:\.?,?\s(?P<year>\d{{4}})\b)?",
        rf"\b(?P<month>{_MONTH})\.?\s(?:the\s)?(?P<day>\d\d?){_ORDINAL}\b(?:,?\s(?P<year>\d{{4}})\b)?",
    )
]
_RECURRING = lazy(r"\b(?:every|each|weekly|monthly|fortnightly|always|usually|never|whenever|a month)\b", re.I)
_PAST = lazy(r"\b(?:was|were|had|did|signed|started|began|launched|shipped|ended|joined|left|since)\b", re.I)
_NOT_PAST = lazy(r"\b(?:moved|pushed|postponed|rescheduled|delayed|due|now|will|until|by|set for)\b", re.I)
_ALREADY_DATED = lazy(rf",?\s\(?(?:the\s)?(?:\d\d?(?:st|nd|rd|th|/|\s(?:of\s)?(?:{_MONTH})\b)|(?:{_MONTH})\s\d)", re.I)
_OLD_VALUE = lazy(r"\b(?:from|not|instead of|was)\s(?:on\s)?$", re.I)
_REASON = lazy(r"\b(?:because|so that)\b", re.I)

Resolver = Callable[[re.Match[str], date, bool], date | str]


def _step(match: re.Match[str]) -> relativedelta:
    word, unit = match["amount"].lower(), match["unit"].lower()
    amount = int(word) if word.isdigit() else _NUMBERS.index(word) + 1 if word in _NUMBERS else 1
    days = {"day": 1, "week": 7, "fortnight": 14}.get(unit, 0)
    return relativedelta(days=days * amount, months=amount * {"month": 1, "year": 12}.get(unit, 0))


def _shift(word: str | None) -> int:
    return {"next": 1, "last": -1}.get((word or "").lower(), 0)


def _monday(day: date) -> date:
    return day - timedelta(day.weekday())


def _weekday(match: re.Match[str], said: date, past: bool) -> date:
    weekday = [day[:3] for day in _DAYS].index(match["day"][:3].lower())
    groups = match.groupdict()
    if groups.get("week") or _shift(groups.get("which")) == 1:
        return _monday(said) + timedelta(weekday + 7 * _shift(groups.get("week") or "next"))
    if past or _shift(groups.get("which")) == -1:
        return said - timedelta((said.weekday() - weekday) % 7 or 7)
    return said + timedelta((weekday - said.weekday()) % 7 or (0 if groups.get("which") else 7))


def _period(match: re.Match[str], said: date, _: bool) -> str:
    shift, unit = _shift(match["which"]), match["unit"].lower()
    if unit == "month":
        return f"{said + relativedelta(months=shift):%B %Y}"
    if unit == "year":
        return str(said.year + shift)
    return f"{unit} of {spell(_monday(said) + timedelta(7 * shift + (5 if unit == 'weekend' else 0)))}"


def _period_end(match: re.Match[str], said: date, _: bool) -> date | str:
    shift, unit = _shift(match["which"]), match["unit"].lower()
    if unit == "week":
        return f"week of {spell(_monday(said) + timedelta(7 * shift))}"
    end: date = said + (
        relativedelta(months=shift, day=31) if unit == "month" else relativedelta(years=shift, month=12, day=31)
    )
    return end


def _day_of_month(match: re.Match[str], said: date, past: bool) -> date:
    day = int(match["day"])
    shift = _shift(match["which"]) if match["which"] else -(day > said.day) if past else day < said.day
    month: date = said + relativedelta(months=int(shift))
    return month.replace(day=day)


def _days(count: int) -> Resolver:
    return lambda _, said, __: said + timedelta(count)


# Pattern, resolver, and whether it counts only in a deadline: "Friday" alone may mean every Friday.
_RELATIVE: list[tuple[str, Resolver, bool]] = [
    (r"day after tomorrow", _days(2), False),
    (r"day before yesterday", _days(-2), False),
    (rf"{_AMOUNT}\sfrom\stomorrow", lambda m, said, _: said + _step(m) + timedelta(1), False),
    (rf"{_AMOUNT}\s(?:from\s(?:now|today)|away)", lambda m, said, _: said + _step(m), False),
    (rf"{_AMOUNT}\sago", lambda m, said, _: said - _step(m), False),
    (rf"in\s{_AMOUNT}(?:\stime)?", lambda m, said, _: said + _step(m), True),
    (r"(?:tomorrow|tmrw?|tomorow)(?:\s(?:morning|afternoon|evening|night))?", _days(1), False),
    (r"yesterday|last night", _days(-1), False),
    (r"today|tonight|this (?:morning|afternoon|evening)", _days(0), False),
    (rf"(?P<day>{_DAY})\s(?:of\s)?(?P<week>this|next|last)\sweek", _weekday, False),
    (rf"(?P<week>this|next|last)\sweek\s(?:on\s)?(?P<day>{_DAY})", _weekday, False),
    (rf"(?<!the\s)(?P<which>this|next|last|coming)\s(?P<day>{_DAY})", _weekday, False),
    (r"end\sof\s(?:the\s)?(?:(?P<which>this|next|last)\s)?(?P<unit>week|month|year)", _period_end, True),
    (
        r"the\s(?P<day>\d\d?)(?:st|nd|rd|th)(?:\s(?:of\s)?(?P<which>this|next|last)\smonth|(?=\s(?:at|and|so|now)\b|[,.]|$))",
        _day_of_month,
        True,
    ),
    (r"(?<!the\s)(?P<which>this|next|last)\s(?P<unit>weekend|week|month|year)", _period, False),
    (rf"(?P<day>{_DAY})", _weekday, True),
]
_COMPILED = [(lazy(rf"\b(?:{p})(?![\w'’-])", re.I | re.A), resolve, only) for p, resolve, only in _RELATIVE]


def _is_past(text: str) -> bool:
    return bool(_PAST.search(text)) and not _NOT_PAST.search(text)


def anchor(text: str, said: date, *, is_deadline: bool) -> str:
    """Adds the calendar date after each relative one. The user's own words stay."""
    dated: dict[tuple[int, int], str] = {}
    once = is_deadline and not _RECURRING.search(text)
    for pattern, resolve, deadlines_only in _COMPILED:
        for match in pattern.finditer(text) if once or not deadlines_only else ():
            if any(start < match.end() and match.start() < end for start, end in dated):
                continue
            unclear = deadlines_only and (_OLD_VALUE.search(text[: match.start()]) and not _is_past(text))
            try:
                value = resolve(match, said, _is_past(text))
            except (ValueError, OverflowError):  # such as "the 31st" in April
                continue
            if unclear or _ALREADY_DATED.match(text, match.end()) or (deadlines_only and _absolute(text)):
                dated[match.span()] = ""
            else:
                dated[match.span()] = f" ({value if isinstance(value, str) else spell(value)})"
    for (_, end), addition in sorted(dated.items(), reverse=True):
        text = text[:end] + addition + text[end:]
    return text


def _absolute(text: str) -> list[re.Match[str]]:
    return sorted((match for pattern in _ABSOLUTE for match in pattern.finditer(text)), key=re.Match.start)


def _month(match: re.Match[str]) -> int:
    month = match["month"].casefold()
    return int(month) if month.isdigit() else next((n for n, m in enumerate(_MONTHS, 1) if m[:3] == month[:3]), 0)


def due_date(text: str, said: date) -> date | None:
    """The last day that the text names unambiguously. Without a year, the nearest that fits the tense."""
    matches = _absolute(_REASON.split(text)[0]) or _absolute(text)  # a date in the reason is of something else
    current = [match for match in matches if not _OLD_VALUE.search(text[: match.start()])] or matches
    days = []
    for match in current:
        years = [int(match["year"])] if match["year"] else [said.year - 1, said.year, said.year + 1]
        options = [day for year in years if (day := _valid(year, _month(match), int(match["day"])))]
        earliest = said - timedelta(364 if _is_past(text) else 45)
        if day := next((day for day in options if match["year"] or day >= earliest), None):
            days.append(day + timedelta(6 if text[: match.start()].endswith("week of ") else 0))
    return max(days, default=None)


def _valid(year: int, month: int, day: int) -> date | None:
    try:
        return date(year, month, day) if year < 9999 else None
    except ValueError:
        return None


def unanchored(text: str) -> str:
    """Without what `anchor` added."""
    return re.sub(r" \((?:week(?:end)? of )?(?:\d\d? )?(?:[A-Z][a-z]+ )?\d{4}\)", "", text)
