"""`heedful learning …`"""

from dataclasses import asdict

import click

from core.base.text import counted, one_line
from core.chat.events import Heard
from core.home.trainer import LEARNERS
from core.learning import corrections, overview, preferences
from core.store.chats import chats
from core.store.chats.conversation import Conversation
from tui.cli import options
from tui.cli.session import ID, Result, Session, command
from tui.cli.turns import turn_result

learning = click.Group("learning", help="See what Heedful has learned from you, and take it back.")


@command(learning)
@click.argument("name", required=False)
def show(session: Session, name: str | None) -> Result:
    """Show every learner, or NAME with its recent examples."""

    reports = [overview.report(session.home, each) for each in ([name] if name else LEARNERS)]
    on_their_way, shapes, lines = preferences.on_their_way(), [], []
    for report in reports:
        accuracy = report.accuracy[-1] if report.accuracy else None
        recent = [{"id": e.id, "text": e.text, "label": e.label} for e in report.examples]
        shapes.append({"name": report.name, "examples": report.count, "accuracy": accuracy, "recent": recent})
        lines += [
            f"{report.name}: {counted(report.count, 'example')}"
            + ("" if accuracy is None else f", {accuracy:.0%} right lately")
        ]
        lines += [f"{e.id:>5}  {one_line(e.text, 80)}  ({e.label})" for e in report.examples if name]
    lines += [f"{progress.world}: {progress.style}, {progress.count} of 3" for progress in on_their_way]
    return Result({"learners": shapes, "corrections": list(map(asdict, on_their_way))}, lines)


@command(learning)
@click.argument("message", type=ID)
@click.argument("kind")
def mark(session: Session, message: int, kind: str) -> Result:
    """Say that MESSAGE was a correction of this KIND, or with `none` that it was no correction."""

    home = session.home
    conversation = Conversation(chats.of_message(message))
    if kind == "none":
        corrections.deny(home, conversation, message)
    notes = [] if kind == "none" else corrections.mark(home, conversation, message, kind)
    return turn_result(session, conversation, Heard(conversation.message(message), tuple(notes)))


@command(learning)
@click.argument("example", type=ID)
def remove(session: Session, example: int) -> Result:
    """Remove one example, as if it had never been seen."""

    session.open()
    overview.remove_example(example)
    return Result({"example": example}, ["Removed."])


@command(learning)
@click.argument("name")
@options.yes_option
def reset(session: Session, name: str, yes: bool) -> Result:
    """Remove all of a learner's examples."""

    session.open()
    session.confirm(f"Reset the {name} learner?", yes)
    overview.reset(name)
    return Result({"learner": name}, [f"Reset {name}."])
