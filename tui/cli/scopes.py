"""`heedful world …`"""

import click

from core import shapes, worlds
from core.memory import actions, cards
from core.memory.model import Pane
from core.text import counted
from tui.cli import options
from tui.cli.session import Result, Session, command

world = click.Group("world", help="Make and change Worlds.")


@command(world)
@click.argument("name")
@click.option("--parent", metavar="W", help="Make it a Moon of this World.")
@click.option("--description", default="", help="What it is about, which helps Heedful to suggest it.")
def add(session: Session, name: str, parent: str | None, description: str) -> Result:
    """Make a World."""
    session.open()
    made = worlds.add(name, None if parent is None else worlds.find(parent), description)
    return Result({"world": shapes.world(made)}, [f"Made {made.name}."])


@command(world)
def list_(session: Session) -> Result:
    """List the Worlds."""
    session.open()
    found = worlds.all_worlds(archived=True)
    return Result({"worlds": [shapes.world(each) for each in found]}, map(_line, found))


def _line(world: worlds.World) -> str:
    details = [counted(cards.count([world.id], Pane.MEMORY), "memory", "memories"), *["archived"] * world.archived]
    details += [f"Moon of {worlds.get(world.parent_id).name}"] if world.parent_id else []
    return f"{world.name}  ({', '.join(details)})  {world.description}".rstrip()


@command(world)
@click.argument("name")
@click.argument("key")
@click.argument("value")
def set_(session: Session, name: str, key: str, value: str) -> Result:
    """Change a World: review-first, parent-context, archived, name, description, folder, system-prompt or options."""
    session.open()
    changed = worlds.change(worlds.find_scope(name) if key == "review-first" else worlds.find(name), key, value)
    return Result({"world": shapes.world(changed)}, [f"{changed.name}: {key} is {value or 'empty'}."])


@command(world)
@click.argument("name")
@options.yes_option
def delete(session: Session, name: str, yes: bool) -> Result:
    """Delete a World, with the memories that are in no other. Its chats move to General."""
    session.open()
    doomed = worlds.find(name)
    shape = shapes.world(doomed)
    session.confirm(f"Delete {doomed.name}, and for good the memories that are only there?", yes)
    actions.delete_world(doomed)
    return Result({"world": shape}, [f"Deleted {doomed.name}."])
