"""The questions of About you's guided set-up."""

from dataclasses import dataclass

from core.base.errors import RefusedError
from core.home import Home
from core.manage import actions
from core.store.memories import cards, writer
from core.store.memories.model import Card, Role
from core.store.worlds import ABOUT_YOU


@dataclass(frozen=True)
class Question:
    asks: str
    lead: str
    example: str
    role: Role


QUESTIONS = (
    Question("What should Heedful call you?", "My name: ", "Sam", Role.NAME),
    Question("What do you do?", "My work: ", "Freelance designer", Role.WORK),
    Question("Where do you live?", "Where I live: ", "Porto", Role.HOME),
    Question("How do you like answers?", "How I like answers: ", "Short, with an example", Role.ANSWERS),
)


def _card(question: Question) -> Card | None:
    return next(reversed(cards.with_role(question.role, ABOUT_YOU)), None)


def current_answer(question: Question) -> str:
    card = _card(question)
    return card.text.removeprefix(question.lead) if card else ""


def answer(home: Home, question: Question, text: str) -> None:
    if not text.strip():
        return
    if card := _card(question):
        actions.edit(home, card.id, question.lead + text.strip())
        return
    stored, refused = actions.add(
        home, [question.lead + text.strip()], [ABOUT_YOU], "The set-up of About you", question.role
    )
    if refused:
        raise RefusedError(refused[0].reason)
    if question.role is Role.ANSWERS:  # it bears on every answer
        writer.set_pinned(stored[0].id, True)


def finish(home: Home) -> bool:
    """Filling it in turns it on, unless it was paused. Returns whether it did."""
    if was_off := home.settings.get("personal") == "off":
        home.settings.set("personal", "on")
    return was_off
