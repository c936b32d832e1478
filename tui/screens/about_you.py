"""The short guided set-up of About you."""

from core.manage import about_you
from tui.screens.dialogs import Prompt
from tui.tasks import current_app, current_home


async def guide() -> None:
    home, answered = current_home(), False
    for number, question in enumerate(about_you.QUESTIONS, start=1):
        title, words = f"About you · {number} of {len(about_you.QUESTIONS)}", f"{question.asks} Leave it empty to skip."
        save = home.calling(about_you.answer, home, question)
        typed = await Prompt(
            title, words, about_you.current_answer(question), save, placeholder=f"Such as: {question.example}"
        ).ask()
        if typed is None:
            break
        answered |= bool(typed.strip())
    if answered and await home.call(about_you.finish, home):
        current_app().tell("About you is now on.")
