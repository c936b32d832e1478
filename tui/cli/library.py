"""Commands for a World's Library."""

import time
from collections.abc import Iterator
from pathlib import Path

import click

from core.exchange import json_forms
from core.library import indexing
from core.store import library as stored
from core.store import worlds
from core.store.library import Source
from tui import phrases
from tui.cli import options
from tui.cli.printing import ProgressLine
from tui.cli.session import Result, Session, command

_AT_ONCE_SECONDS = 2
path_argument = click.argument("path", type=click.Path(path_type=Path))


@click.group()
def library() -> None:
    """Give a World files and folders to answer from."""


def _world(session: Session, names: tuple[str, ...]) -> list[worlds.World]:
    session.open()
    bound = None if names else worlds.bound_to(Path.cwd())
    return [bound] if bound else worlds.scopes(worlds.find_open(names))


def _result(found: list[Source], *more: str) -> Result:
    def lines() -> Iterator[str]:
        for source in found:
            held = stored.holdings(source.id)
            yield f"{source.path}  ({worlds.get(source.scope_id).name} · {phrases.holdings(source, held)})"
            yield from (f"  Skipped {name or source.path}: {why}." for name, why in held.skipped)
        yield from more

    return Result({"sources": list(map(json_forms.source, found))}, lines())


@command(library)
@path_argument
@options.world_option
@click.option("--local-only", is_flag=True, help="Never send it to a cloud model or another tool.")
def add(session: Session, path: Path, world_names: tuple[str, ...], local_only: bool) -> Result:
    """Add a file or a folder: text, Markdown, code, HTML, PDF, Word or mail."""
    added = [indexing.add(world, path, local_only=local_only) for world in _world(session, world_names)]
    deadline = time.monotonic() + _AT_ONCE_SECONDS
    with ProgressLine() as line:
        for progress in (step for source in added for step in indexing.refresh(source)):
            line.show(progress)
            if time.monotonic() > deadline:
                break
    return _result(added, "Indexing goes on while the app is open, or now with `heedful work`.")


@command(library)
@path_argument
@options.world_option
def remove(session: Session, path: Path, world_names: tuple[str, ...]) -> Result:
    """Remove a source and its passages. The files stay as they are."""
    session.open()
    within = [worlds.find(name) for name in world_names] or _world(session, ())
    for source in [indexing.find(world, path) for world in within]:
        stored.remove_source(source.id)
    return _result(stored.sources(world.id for world in within), f"Removed {path}.")


@command(library, "list")
@options.world_option
def list_(session: Session, world_names: tuple[str, ...]) -> Result:
    """List the sources, with what was skipped and why."""
    found = stored.sources(options.scopes(session, world_names, False))
    return _result(found, *([] if found else ["There are none. `heedful library add PATH` adds one."]))
