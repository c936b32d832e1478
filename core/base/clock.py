"""Times and dates. Stored times are UTC; dates are the user's own."""

from calendar import monthrange
from datetime import UTC, date, datetime, timedelta
from itertools import count

from core.base.errors import HeedfulError

EARLIEST = datetime.fromtimestamp(0, UTC)


def now() -> datetime:
    return datetime.now(UTC).astimezone().replace(microsecond=0)


def today() -> date:
    return now().date()


def parse_time(text: str) -> datetime:
    """A time without a zone is local. One with a zone keeps it, since "tomorrow" depends on it."""
    try:
        moment = datetime.fromisoformat(text.strip())
        if not 1970 <= moment.year <= 9000:
            raise ValueError(text)
        return (moment if moment.tzinfo else moment.astimezone()).replace(microsecond=0)
    except ValueError:
        raise HeedfulError(f"{text!r} is not an ISO time from 1970 on. Write it like 2027-04-14T09:30.") from None


def spell(day: date) -> str:
    if isinstance(day, datetime):
        day = day.astimezone().date()
    return f"{day.day} {day:%B %Y}"


def relative(day: date) -> str:
    days = (day - today()).days
    named = {-1: "yesterday", 0: "today", 1: "tomorrow"}
    return named.get(days) or (f"in {days} days" if days > 0 else f"{-days} days ago")


def next_repeat(first: date, every: str, since: date) -> date:
    """The first day from `since` on of something that comes every week, month or year."""
    if every == "week":
        return first + timedelta(weeks=max(0, -((first - since).days // 7)))
    for months in count(0, 12 if every == "year" else 1):
        year, month = divmod(first.year * 12 + first.month - 1 + months, 12)
        if (day := date(year, month + 1, min(first.day, monthrange(year, month + 1)[1]))) >= since:
            break
    return day
