"""`heedful memory …`"""

from collections.abc import Iterator

import click

from core.base import clock
from core.base.errors import HeedfulError
from core.base.text import one_line
from core.exchange import json_forms
from core.manage import coming_up
from core.store import worlds
from core.store.memories import cards, writer
from core.store.memories.model import Card, Pane
from tui import phrases
from tui.cli import options
from tui.cli.printing import card_lines
from tui.cli.session import COUNT, ID, Result, Session, command

memory = click.Group("memory", help="List, add and change memories.")
id_argument = click.argument("id", type=ID)
off_option = click.option("--off", is_flag=True, help="Take the mark off again.")


def _one(card: Card, said: str) -> Result:
    return Result({"memory": json_forms.memory(card)}, [said, *card_lines([card])])


def _needed(session: Session, world_names: tuple[str, ...], about_you: bool) -> list[int]:
    if scopes := options.scopes(session, world_names, about_you):
        return scopes
    raise HeedfulError("Say where it goes: --world W or --about-you.")


@command(memory)
@options.scope_options
@click.option("--state", type=click.Choice([pane.value for pane in Pane]), default="memory", help="memory by default.")
@click.option("--limit", type=COUNT, metavar="N", help="At most this many.")
@click.option("--search", default="", metavar="TEXT", help="Only those with these words.")
def list_(
    session: Session, world_names: tuple[str, ...], about_you: bool, state: str, limit: int | None, search: str
) -> Result:
    """List memories, newest first. With no scope, those of every scope."""
    scopes = options.scopes(session, world_names, about_you)
    if state == Pane.REVIEW:
        from core.learning.kept import review_order

        found = cards.many(review_order(session.home, scopes, search)[:limit])
    else:
        found = cards.in_pane(scopes, Pane(state), search, limit)
    return Result({"memories": [json_forms.memory(card) for card in found]}, card_lines(found, "There are none."))


@command(memory)
@options.scope_options
@click.argument("texts", metavar="TEXT...", nargs=-1, required=True)
def add(session: Session, world_names: tuple[str, ...], about_you: bool, texts: tuple[str, ...]) -> Result:
    """Store each TEXT as typed, approved, replacing nothing."""
    from core.manage import actions

    scopes = _needed(session, world_names, about_you)
    stored, refused = actions.add(session.home, [session.text(text) for text in texts], scopes)
    data = {"memories": [json_forms.memory(card) for card in stored], "refused": [vars(refusal) for refusal in refused]}
    unused = about_you and not session.home.settings.is_on("personal")
    hint = ["About you is not in use. `heedful config set personal on` turns it on."] if unused else []
    session.note_missing_models()
    return Result(data, [*card_lines(stored), *(f"Refused “{r.text}”: {r.reason}" for r in refused), *hint])


@command(memory)
@id_argument
def show(session: Session, id: int) -> Result:
    """Show a memory with its evidence and change log."""
    session.open()
    card = cards.get(id)

    def lines() -> Iterator[str]:
        history = cards.history(id)
        yield f"{card.text}\n\n{' · '.join([*phrases.marks(card), phrases.origin(card), *(['approved'] if card.approved else [])])}"
        yield from (f"{p.scope}: {p.state.value}{f' ({p.reason})' if p.reason else ''}" for p in card.placements)
        yield from (f"Takes up: “{one_line(words, 200)}”" for words in card.refers_to)
        yield "\nEvidence"
        yield from (f"  “{one_line(e.quote, 400)}”  {e.source}, {clock.spell(e.at)}" for e in history.evidence)
        yield "\nChanges"
        yield from (f"  {clock.spell(change.at)}  {one_line(change.text, 400)}" for change in history.changes)

    return Result({"memory": json_forms.memory_in_full(card)}, lines())


@command(memory)
@id_argument
@options.scope_options
def undo(session: Session, id: int, world_names: tuple[str, ...], about_you: bool) -> Result:
    """Set a memory aside, and bring back whatever it replaced."""
    from core.manage import actions

    return _one(actions.undo(session.home, id, options.scopes(session, world_names, about_you)), "Undone:")


@command(memory)
@id_argument
@options.scope_options
def set_aside(session: Session, id: int, world_names: tuple[str, ...], about_you: bool) -> Result:
    """Stop using a memory, everywhere or in the scopes named."""
    from core.manage import actions

    return _one(actions.set_aside(session.home, id, options.scopes(session, world_names, about_you)), "Set aside:")


@command(memory)
@id_argument
def done(session: Session, id: int) -> Result:
    """Mark a deadline done. One that repeats moves on to its next date."""
    from core.manage import actions

    session.open()
    return _one(actions.done(id), "Done:")


@command(memory)
@id_argument
@options.scope_options
def remember(session: Session, id: int, world_names: tuple[str, ...], about_you: bool) -> Result:
    """Approve a memory and put it in Memory, from any state."""
    from core.manage import actions

    return _one(actions.remember(session.home, id, options.scopes(session, world_names, about_you)), "Remembered:")


@command(memory)
@id_argument
@click.argument("text", nargs=-1, required=True)
def edit(session: Session, id: int, text: tuple[str, ...]) -> Result:
    """Change a memory's text. It keeps its identity and history."""
    from core.manage import actions

    return _one(actions.edit(session.home, id, session.text(*text)), "Edited:")


@command(memory)
@id_argument
@off_option
def pin(session: Session, id: int, off: bool) -> Result:
    """Send a memory with every request."""

    session.open()
    writer.set_pinned(id, not off)
    return _one(cards.get(id), "Unpinned:" if off else "Pinned:")


@command(memory)
@id_argument
@off_option
def local_only(session: Session, id: int, off: bool) -> Result:
    """Keep a memory from cloud models and other tools."""

    session.open()
    writer.set_local_only(id, not off)
    return _one(cards.get(id), "No longer Local only:" if off else "Local only:")


@command(memory)
@id_argument
@options.scope_options
def move(session: Session, id: int, world_names: tuple[str, ...], about_you: bool) -> Result:
    """Change which scopes a memory belongs to."""

    scopes = _needed(session, world_names, about_you)
    writer.change_scopes(id, scopes)
    return _one(cards.get(id), f"Now in {worlds.names(scopes)}:")


@command(memory)
@id_argument
@options.yes_option
def delete(session: Session, id: int, yes: bool) -> Result:
    """Delete a memory for good."""

    session.open()
    card = cards.get(id)
    session.confirm(f"Delete “{one_line(card.text, 80)}” for good?", yes)
    writer.delete([id])
    return Result({"memory": json_forms.memory(card)}, [f"Deleted for good. {phrases.DELETION_LEAVES}"])


@command()
@click.option("--days", type=click.IntRange(0, 3650), default=7, show_default=True, help="How far ahead.")
def agenda(session: Session, days: int) -> Result:
    """List the deadlines in force across all Worlds, soonest first."""
    found = coming_up.agenda(session.home.settings, days)
    return Result({"memories": [json_forms.memory(card) for card in found]}, card_lines(found, "Nothing is due."))
