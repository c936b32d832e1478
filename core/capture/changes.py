"""New values that mean nothing without the old one: "oops, 1000", "launch is now the 15th", "v1 slipped a week"."""

from dataclasses import replace
from datetime import date

from core.base.clock import spell
from core.capture.candidates import Candidate, candidate_from
from core.capture.filing import Filing
from core.capture.scene import Scene
from core.home import Home
from core.memory import dates, values
from core.memory.matching import rival
from core.memory.reconcile import Outcome, reconcile
from core.store import keywords
from core.store.chats import notes
from core.store.chats.notes import Note
from core.store.memories import cards
from core.store.memories.model import Card, context_in
from core.store.worlds import ABOUT_YOU
from learners.reading.composing import CLEAR_FROM
from learners.reading.understanding import Statement

_SIGNS = {"up": 1, "down": -1}


def amend(filing: Filing, scene: Scene, statement: Statement) -> list[Note]:
    """Puts the new value in what the earlier message left: a memory, or a question that is still open."""
    if statement.old is None:
        return []
    quote, is_clear = statement.span.of(scene.own_words), min(statement.old.chance, statement.amends) >= CLEAR_FROM
    for message in scene.earlier:
        for card in reversed(filing.changeable(filing.left_by(message))):
            if text := _amended(filing.home, scene, statement, card.text, _said_on(card)):
                candidate = Candidate(
                    text, quote, card.kind, ABOUT_YOU in card.scope_ids(), statement.amends + statement.confidence
                )
                return filing.file(
                    replace(candidate, context=_leaning_on(card)),
                    reconcile(filing.moment, [rival(card, sure=is_clear)]),
                )
        for asked in filing.asked_by(message):
            if "ends" not in asked.data and (
                text := _amended(filing.home, scene, statement, asked.text, message.created_at.date())
            ):
                notes.close(asked.id)
                context = (*((words, id) for words, id in context_in(asked.data)), (asked.quote, message.id))
                return filing.file(
                    Candidate(
                        text,
                        quote,
                        asked.data["kind"],
                        asked.data["personal"],
                        asked.data["confidence"],
                        context=context,
                    )
                )
    return []


def _amended(home: Home, scene: Scene, statement: Statement, text: str, first_said: date) -> str | None:
    assert statement.old
    old, new = statement.old.place.text, statement.span.of(scene.own_words)
    given = next((detail for detail in statement.details if detail[0] in ("date", "past")), None)
    for words, start, end, day in _dates_in(home, text, first_said) if given else ():
        if (
            given
            and (old in words or words in old)
            and (when := dates.resolve(given, scene.message.created_at.date(), day))
        ):
            # Of "3 May", "the 23rd" changes only the day.
            only_the_day = (
                when.shown and when.first == when.last and any(map(str.isdigit, given[1])) and end - start == len(words)
            )
            spelled = (
                _spelled(when.first, text[start:end])
                if only_the_day
                else given[1] + (f" ({when.shown})" if when.shown else "")
            )
            if len(old) <= len(words) or not (
                whole := values.substituted(dates.unanchored(text), old, new.replace(given[1], spelled))
            ):
                whole = (
                    text[:start] + (new.replace(given[1], spelled) if len(old) > len(words) else spelled) + text[end:]
                )
            return whole if whole != text else None
    if not keywords.terms(new) or (values.is_a_number(old) != values.is_a_number(new) and not given):
        # The reader has the wrong old value. A number can still only be meant for the one number that there is.
        numbers = [match[0] for match in values.NUMBER.finditer(dates.unanchored(text))]
        if len(numbers) != 1 or not values.NUMBER.fullmatch(new):
            return None
        old = numbers[0]
    changed = values.substituted(text, old, new)
    if not changed and values.NUMBER.fullmatch(new) and len(inside := list(values.NUMBER.finditer(old))) == 1:
        changed = values.substituted(text, inside[0][0], new)  # the reader took in words around the old number
    return changed if changed != text else None


def against(home: Home, scene: Scene, statement: Statement, found: Outcome) -> tuple[Candidate, Outcome]:
    """The statement, worked out against the memory that it changes."""
    old = found.clashes[0] if found.clashes else None
    # "Raised to 20" gives the new value, however the reader took it.
    amounts = [
        (words, _SIGNS[label])
        for label, words in statement.details
        if label in _SIGNS and f" to {words}" not in statement.text
    ]
    held = _dates_in(home, old.text, _said_on(old)) if old and statement.details else []
    candidate = candidate_from(home, scene, statement, held[-1][3] if held else None)
    if not old or not amounts or any(label == "date" for label, _ in statement.details):
        return candidate, found
    # In other languages too, "to" and "by" are one small word apart. There the size of the figure must settle it.
    if (
        not home.encoder.is_english(old.text, statement.text)
        and not held
        and values.is_of_like_size(old.text, amounts[-1][0])
    ):
        return candidate, replace(found, sure=False)
    if text := _moved(old.text, *amounts[-1], held):
        one = replace(found, replaces=found.replaces[:1], newer=found.newer[:1])
        return replace(candidate, text=text, kind=old.kind, context=candidate.context + _leaning_on(old)), one
    return candidate, Outcome()  # the old value is needed to understand it, so both stay


def _moved(text: str, amount: str, sign: int, held: list[tuple[str, int, int, date]]) -> str | None:
    step = dates.amount_of_time(amount)
    if step and held:
        _, start, end, day = held[-1]
        return text[:start] + _spelled(day + step * sign, text[start:end], day) + text[end:]
    return values.moved_clock(text, amount, sign) or values.moved_number(
        text, amount, sign, [each[1:3] for each in held]
    )


def _spelled(day: date, in_place_of: str, former: date | None = None) -> str:
    has_year = str((former or day).year) in in_place_of or (former is not None and former.year != day.year)
    return spell(day) if has_year else f"{day.day} {day:%B}"


def _dates_in(home: Home, text: str, said: date) -> list[tuple[str, int, int, date]]:
    """Each day that a memory names: its words, their place with any added date, and the day."""
    found = dates.named(text, home.local.read(dates.unanchored(text)).dates, said)
    return [(words, *place.span(), when.first) for words, place, when in found if when.first == when.last]


def _said_on(card: Card) -> date:
    return card.created_at.astimezone().date()


def _leaning_on(card: Card) -> tuple[tuple[str, int | None], ...]:
    return ((card.text, cards.first_said(card.id)[1] or None),)
