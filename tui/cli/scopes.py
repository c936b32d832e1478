"""`heedful world …`"""

import click

from core.base.text import counted
from core.exchange import json_forms
from core.store import worlds
from core.store.memories import cards
from core.store.memories.model import Pane
from core.store.world_deletion import delete_world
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
    return Result({"world": json_forms.world(made)}, [f"Made {made.name}."])


@command(world)
def list_(session: Session) -> Result:
    """List the Worlds."""
    session.open()
    found = worlds.all_worlds(archived=True)
    return Result({"worlds": [json_forms.world(each) for each in found]}, map(_line, found))


def _line(world: worlds.World) -> str:
    details = [
        counted(cards.count([world.id], Pane.MEMORY), "memory", "memories"),
        *(["archived"] if world.archived else []),
    ]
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
    return Result({"world": json_forms.world(changed)}, [f"{changed.name}: {key} is {value or 'empty'}."])


@command(world)
@click.argument("name")
@options.yes_option
def delete(session: Session, name: str, yes: bool) -> Result:
    """Delete a World, with the memories that are in no other. Its chats move to General."""
    session.open()
    doomed = worlds.find(name)
    shape = json_forms.world(doomed)
    session.confirm(f"Delete {doomed.name}, and for good the memories that are only there?", yes)
    delete_world(doomed)
    return Result({"world": shape}, [f"Deleted {doomed.name}."])
