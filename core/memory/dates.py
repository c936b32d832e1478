"""Works out the days that the reader's date spans name. Words that it cannot be sure of give no date."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta

from dateutil.relativedelta import relativedelta

from core.base.clock import spell
from core.memory.foreign_dates import amount_in_english, in_english
from learners.text.patterns import lazy

Detail = tuple[str, str]  # the reader's label, and the words

MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_DAYS = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
_COUNTS = "one two three four five six seven eight nine ten eleven twelve"
COUNTS = {word: n for n, word in enumerate(_COUNTS.split(), 1)} | {
    "a": 1,
    "an": 1,
    "another": 1,
    "a couple of": 2,
    "a couple": 2,
}
MONTH = r"jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?"
WEEKDAY = r"(?:mon|tues|wednes|thurs|fri|satur|sun)day|mon|tues?|weds?|thur?s?|fri|sat|sun"
_PARTS = {
    "MONTH": rf"(?P<month>{MONTH})\.?",
    "WEEKDAY": rf"(?P<weekday>{WEEKDAY})",
    "DAY": r"(?:the )?(?P<day>\d\d?)(?:st|nd|rd|th)?",
    "YEAR": r"(?:,? (?P<year>\d{4}))?",
    "AMOUNT": rf"(?P<count>\d{{1,3}}|{'|'.join(COUNTS)}) ?(?:more |extra |whole |full )?(?P<unit>day|week|wk|fortnight|month|year|yr)s?'?",
    "WHICH": r"(?P<which>this coming|this|next|last|coming)",
    "PERIOD": r"(?P<period>weekend|week|month|year)",
}
_AROUND = lazy(
    r"^(?:(?:on|by|for|until|till|before|from|since|at|of|due|to) )+"
    r"|,? (?:at )?(?:\d\d?(?:[:.]\d\d)? ?[ap]m|\d\d?:\d\d|at \d\d?|noon|midnight)$|(?<!this)(?<!last) (?:morning|afternoon|evening|night)$"
)
_ADDED = r" \((?P<week>week(?:end)? of )?(?:(?P<day>\d\d?) )?(?:(?P<month>[A-Z][a-z]+) )?(?P<year>\d{4})\)"


@dataclass(frozen=True)
class When:
    first: date
    last: date
    shown: str = ""  # the calendar date to add, if the words alone will not say it later


@dataclass(frozen=True)
class _Asked:
    said: date
    past: bool
    base: date | None  # the date that it takes the place of


Resolver = Callable[[dict[str, str], _Asked], When | None]


def _day(day: date) -> When:
    return When(day, day, spell(day))


def _step(found: dict[str, str]) -> relativedelta:
    count, unit = COUNTS.get(found["count"]) or int(found["count"]), found["unit"]
    days = {"day": 1, "week": 7, "wk": 7, "fortnight": 14}.get(unit, 0)
    return relativedelta(days=days * count, months=count * {"month": 1, "year": 12, "yr": 12}.get(unit, 0))


def _ahead(found: dict[str, str]) -> int:
    return {"next": 1, "last": -1}.get(found.get("which", ""), 0)


def _in_some_year(found: dict[str, str], asked: _Asked, last_day: bool = False) -> date:
    """The latest that is past; or the one nearest to the date that it changes; or the next, allowing for one just gone."""
    month = MONTHS.index(found["month"][:3]) + 1
    years = [int(found["year"])] if found.get("year") else range(asked.said.year - 1, asked.said.year + 3)
    days: list[date] = [
        date(year, month, 1) + relativedelta(day=int(found.get("day") or (31 if last_day else 1))) for year in years
    ]
    days = [day for day in days if day.day == int(found.get("day") or day.day)]
    if found.get("year"):
        return days[0]
    if asked.past:
        return max(day for day in days if day <= asked.said)
    base = asked.base or asked.said
    return min(
        (day for day in days if day >= asked.said - timedelta(45)),
        key=lambda day: abs(day - base) if asked.base else day,
    )


def _calendar_day(found: dict[str, str], asked: _Asked) -> When:
    return When(day := _in_some_year(found, asked), day)


def _iso_day(found: dict[str, str], _: _Asked) -> When:
    return When(day := date(int(found["year"]), int(found["number"]), int(found["day"])), day)


def _calendar_month(found: dict[str, str], asked: _Asked) -> When:
    last = _in_some_year(found, asked, last_day=not asked.past) + relativedelta(day=31)
    return When(last if found.get("end") else last.replace(day=1), last)


def _day_of_month(found: dict[str, str], asked: _Asked) -> When:
    day, start = int(found["day"]), asked.said if found.get("which") else asked.base or asked.said
    if found.get("which"):
        return _day((start + relativedelta(months=_ahead(found))).replace(day=day))
    is_gone = (start.year, start.month, day) < asked.said.timetuple()[:3]
    months = -(day > start.day) if asked.past else int(is_gone)
    return _day((start + relativedelta(months=months)).replace(day=day))


def _weekday(found: dict[str, str], asked: _Asked) -> When | None:
    said, weekday = asked.said, _DAYS.index(found["weekday"][:3])
    if found.get("period") or _ahead(found) == 1:
        return _day(said + timedelta(weekday - said.weekday() + 7 * _ahead(found)))
    if asked.past or _ahead(found) == -1:
        return _day(said - timedelta((said.weekday() - weekday) % 7 or 7))
    if asked.base and not found.get("which") and asked.base > said + timedelta(7):
        return None  # the coming one, or the one in the week that was planned?
    return _day(said + timedelta((weekday - said.weekday()) % 7 or (0 if found.get("which") else 7)))


def _period(found: dict[str, str], asked: _Asked) -> When:
    period, said, ahead = found["period"], asked.said, _ahead(found)
    if period.startswith("week"):
        monday = said + timedelta(7 * ahead - said.weekday())
        first = monday + timedelta(5 if period == "weekend" else 0)
        return When(first, monday + timedelta(6), f"{period} of {spell(first)}")
    first = said + (
        relativedelta(months=ahead, day=1) if period == "month" else relativedelta(years=ahead, month=1, day=1)
    )
    last = first + relativedelta(months=1 if period == "month" else 12, days=-1)
    return (
        _day(last)
        if found.get("end")
        else When(first, last, f"{first:%B %Y}" if period == "month" else str(first.year))
    )


def _counted_from(found: dict[str, str], asked: _Asked) -> When | None:
    start = _resolve(found["start"], asked)
    step = -_step(found) if found.get("way") == "before" else _step(found)
    return _day(start.first + step) if start and start.first == start.last else None


def _days(count: int) -> Resolver:
    return lambda _, asked: _day(asked.said + timedelta(count))


_FORMS: dict[str, Resolver] = {
    r"(?P<year>\d{4})-(?P<number>\d\d)-(?P<day>\d\d)": _iso_day,
    r"(?:WEEKDAY,? )?DAY(?: of)? ?MONTHYEAR": _calendar_day,
    r"(?:WEEKDAY,? )?MONTH ?DAYYEAR": _calendar_day,
    r"(?:in |(?:the )?(?P<end>end) (?:of )?)?MONTHYEAR": _calendar_month,
    r"(?:WEEKDAY,? )?(?=the |\d+\D)DAY(?: (?:of )?WHICH month)?": _day_of_month,
    r"(?:the )?day after tomorrow": _days(2),
    r"(?:the )?day before yesterday": _days(-2),
    r"tomm?orr?ow|tmrw?|tmw|2moro": _days(1),
    r"yesterday|last night": _days(-1),
    r"today|tonight|now|this (?:morning|afternoon|evening)": _days(0),
    r"(?:in )?AMOUNT(?: time| away)|in (?=\w)(?P<rest>.+)": lambda f, a: (
        _resolve(f"{f['rest']} time", a) if f.get("rest") else _day(a.said + _step(f))
    ),
    r"AMOUNT ago": lambda found, asked: _day(asked.said - _step(found)),
    r"(?:in )?AMOUNT (?P<way>after|from|before|on) (?P<start>.+)": _counted_from,
    r"(?:WHICH )?WEEKDAY": _weekday,
    r"WEEKDAY (?:of )?WHICH (?P<period>week)": _weekday,
    r"WHICH (?P<period>week),? (?:on )?WEEKDAY": _weekday,
    r"WHICH PERIOD": _period,
    r"(?:the )?(?P<end>end) of (?:the |WHICH )?PERIOD": _period,
}


def _form(pattern: str) -> re.Pattern[str]:
    return lazy(re.sub("|".join(_PARTS), lambda name: _PARTS[name[0]], pattern), re.ASCII)


_COMPILED = [(_form(pattern), resolver) for pattern, resolver in _FORMS.items()]
_AMOUNT = _form(r"(?:by |about |like )*AMOUNT")
_COUNTED = _form(r"\bAMOUNT (?:after|before|from) (?:the )?(?:next |this |last )?$")
_EVERY = r"(?:every|each)"
_REPEATS = {
    "month": _form(
        rf"(?:(?:on )?DAY (?:day )?(?:of |in )?(?:{_EVERY}|the) month|(?:monthly|{_EVERY} month),? (?:on|by) (?:the )?(?P<later>\d\d?)\w*)"
    ),
    "week": _form(rf"(?:{_EVERY} |on )?WEEKDAYs?(?: (?:morning|afternoon|evening|night)s?)?"),
    "year": _form(rf"(?:{_EVERY} (?:year on )?)?(?P<start>.+?)(?: {_EVERY} year)?"),
}


def _plain(words: str) -> str:
    return _AROUND.sub("", " ".join(words.lower().replace("’", "'").split()))


def _resolve(words: str, asked: _Asked) -> When | None:
    for pattern, resolver in _COMPILED:
        if match := pattern.fullmatch(_plain(words)):
            try:
                return resolver(match.groupdict(""), asked)
            except (ValueError, OverflowError, IndexError):  # such as "the 31st" in April
                return None
    return None


def resolve(detail: Detail, said: date, base: date | None = None) -> When | None:
    """`base` is the date that it changes, from which "the 15th" takes its month."""
    label, words = detail
    if label not in ("date", "past"):
        return None
    asked = _Asked(said, label == "past", base)
    return _resolve(words, asked) or _resolve(in_english(words), asked)


def duration(words: str) -> relativedelta | None:
    match = _AMOUNT.fullmatch(_plain(words))
    return _step(match.groupdict()) if match else None


def amount_of_time(words: str) -> relativedelta | None:
    """The same in any language, for words that the reader took for the amount of a change."""
    match = _AMOUNT.fullmatch(_plain(words)) or _AMOUNT.fullmatch(amount_in_english(words))
    return _step(match.groupdict()) if match else None


def _whole(details: Iterable[Detail], text: str) -> list[Detail]:
    """ "Next Monday" is not the date in "two weeks after next Monday", however little of that was tagged."""
    found = []
    for label, words in details:
        place = place_of(words, text)
        lead = _COUNTED.search(text[: place.start()].lower()) if place else None
        found.append((label, text[lead.start() : place.start()] + words if lead and place else words))
    return [
        each for each in dict.fromkeys(found) if not any(each[1] != other and each[1] in other for _, other in found)
    ]


def anchor(text: str, details: Sequence[Detail], said: date, base: date | None = None) -> str:
    """Adds the calendar date after each relative one. The user's own words stay."""
    found = [(words, when) for label, words in _whole(details, text) if (when := resolve((label, words), said, base))]
    for words, when in found:
        # In "Friday, 7 May" and "the 9th of May" the second part says it all.
        beside = (
            re.search(rf"{re.escape(words)}\W+(?:of |in )?{re.escape(other)}", text)
            for other, it in found
            if not it.shown
        )
        if when.shown and not any(beside) and (match := place_of(words, text)) and match[0] == words:
            text = f"{text[: match.end()]} ({when.shown}){text[match.end() :]}"
    return text


def place_of(words: str, text: str) -> re.Match[str] | None:
    """The last place of these words, with the calendar date that was added to them."""
    return next(
        reversed(list(re.finditer(rf"(?<![a-zA-Z\d(]){re.escape(words)}(?![a-zA-Z\d])(?:{_ADDED})?", text))), None
    )


def unanchored(text: str) -> str:
    return re.sub(_ADDED, "", text)


def additions(text: str) -> list[str]:
    return [match[0] for match in re.finditer(_ADDED, text)]


def added(text: str) -> list[When]:
    """The calendar dates that `anchor` put in, and that are a day or a week."""
    found = []
    for match in re.finditer(_ADDED, text):
        if match["day"] and (when := resolve(("date", f"{match['day']} {match['month']} {match['year']}"), date.min)):
            found.append(When(when.first, when.first + timedelta(6 - when.first.weekday() if match["week"] else 0)))
    return found


def named(text: str, details: Iterable[Detail], said: date) -> Iterator[tuple[str, re.Match[str], When]]:
    """Each date of a memory that still holds: its words, their place with any added date, and the days."""
    for label, words in _whole(details, text):
        place = place_of(words, text) if label in ("date", "past") else None
        if place and (when := next(iter(added(place[0])), None) or resolve((label, words), said)):
            yield words, place, when


def due(text: str, details: Sequence[Detail], said: date) -> tuple[date | None, str]:
    """The first day or week that it names, and every how long it comes again."""
    for label, words in details:
        if label == "every" and (
            repeat := _repeating(_plain(words), said) or _repeating(in_english(words, repeating=True), said)
        ):
            return repeat
    found = [*(when for *_, when in named(text, details, said)), *added(text)]
    return next((when.last for when in found if when.last - when.first < timedelta(7)), None), ""


def _repeating(words: str, said: date) -> tuple[date, str] | None:
    for every, pattern in _REPEATS.items():
        if match := pattern.fullmatch(words):
            found = match.groupdict("")
            if every == "month":  # counted from a January, which has every day
                day = int(found["day"] or found["later"])
                return (date(said.year, 1, day), every) if 1 <= day <= 31 else None
            when = _resolve(found.get("start") or f"this {found['weekday']}", _Asked(said, False, None))
            is_named_day = when and when.first == when.last and (every == "week" or not when.shown)
            return (when.first, every) if when and is_named_day else None
    return None
