"""The command that connects a coding agent."""

import click

from core.agents import connecting
from core.agents.transcripts import NAMES
from tui.cli import options
from tui.cli.session import Result, Session, command, say


@command()
@click.argument("agent", type=click.Choice(list(NAMES)))
@click.option("--off", is_flag=True, help="Take away what was added.")
@click.option("--no-recall", is_flag=True, help="Give it no memory.")
@click.option("--no-retain", is_flag=True, help="Do not read its sessions.")
@options.yes_option
def connect(session: Session, agent: str, off: bool, no_recall: bool, no_retain: bool, yes: bool) -> Result:
    """Show, then make, the change to a coding agent's settings."""
    changes = connecting.plan(agent, off=off, recall=not no_recall)
    shown = [line for change in changes for line in change.lines()]
    for line in [] if session.as_json else shown:
        say(line, aside=True)
    if changes:
        session.confirm(f"Change {NAMES[agent]}'s settings?", yes)
    switches = {"recall": not (off or no_recall), "retain": not (off or no_retain)}
    connecting.carry_out(session.home.settings, agent, changes, None if off else switches)
    data = {
        "name": agent,
        "connected": not off,
        **switches,
        "files": [str(change.path) for change in changes],
        "change": shown,
    }
    return Result(
        {"agent": data}, [f"{NAMES[agent]} is disconnected." if off else f"Connected. {connecting.NEXT_STEP[agent]}"]
    )
