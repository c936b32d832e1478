"""`heedful batch`."""

import json
import sys

import click

from core.base import heap
from tui.cli.session import Result, Session, run


@click.command()
@click.option("--json", is_flag=True, hidden=True, expose_value=False)
@click.pass_context
def batch(context: click.Context) -> None:
    """Run many commands in one process: a JSON array of arguments a line in, a JSON object a line out."""
    session: Session = context.obj
    root = context.find_root().command
    assert isinstance(root, click.Group)
    if session.in_batch:
        raise click.UsageError("A batch cannot hold another.")
    session.in_batch = session.as_json = True
    for line in sys.stdin:
        if not line.strip():
            continue
        if arguments := _arguments(line):
            run(root, arguments, session)
            heap.settle()
        else:
            session.show(Result({}, error='Each line must be a JSON array of arguments, such as ["world", "list"].'))
    session.status = 0


def _arguments(line: str) -> list[str]:
    try:
        parsed = json.loads(line.removeprefix("\ufeff"))
    except (ValueError, RecursionError):
        return []
    is_plain = isinstance(parsed, list) and all(type(item) in (str, int, float) for item in parsed)
    return [str(item).encode(errors="replace").decode() for item in parsed] if is_plain else []
