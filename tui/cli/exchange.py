"""Commands that move memory in and out."""

import json
import time
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

import click

from core.base.errors import HeedfulError
from core.base.files import new_file, write_atomically
from core.base.progress import Progress
from core.base.text import counted, printable
from core.exchange import archive, backlog, json_forms, mirrors, sharing
from core.exchange.importing import Import
from core.exchange.mirror_writing import Report
from core.store import worlds
from core.store.chats import messages
from tui import phrases
from tui.cli import options
from tui.cli.printing import ProgressLine, card_lines
from tui.cli.session import Result, Session, command, say

PATH = click.Path(path_type=Path)
_FINDING_SECONDS = 12


@command()
@click.argument("path", type=PATH)
@click.option("--world", "world_name", metavar="W", help="Where it goes. General by default.")
@click.option("--make-worlds", is_flag=True, help="Make a World for each folder of agents' sessions that has none.")
def import_(session: Session, path: Path, world_name: str | None, make_worlds: bool) -> Result:
    """Import a ChatGPT, Claude or Heedful export, Claude Code or Codex sessions, a folder of Markdown memories, or a list of facts."""

    home = session.home
    job = Import(home, path, worlds.find_open([world_name])[0] if world_name else None)

    def steps() -> Iterator[Progress]:
        yield from job.steps()
        wanted = [
            folder
            for folder in job.bindable()
            if make_worlds or (session.can_ask and click.confirm(printable(f"\nMake a World for {folder}?"), err=True))
        ]
        if wanted:
            yield from job.again_with_worlds_for(wanted)
        total, deadline, done = messages.count_unread(), time.monotonic() + _FINDING_SECONDS, 0
        while time.monotonic() < deadline and (filed := backlog.read_next(home)) is not None:
            job.tally.memories, done = job.tally.memories + filed, done + 1
            yield Progress("Looking for facts", done, total)

    with ProgressLine() as line:
        for progress in steps():
            line.show(progress)
    waiting = messages.count_unread()
    rest = (
        [f"{counted(waiting, 'message')} will be read for facts while the app is open, or now with `heedful work`."]
        if waiting
        else []
    )
    rest += [f"{folder} has no World. Add --make-worlds, or --world W." for folder in job.tally.unbound[:20]]
    return Result(
        asdict(job.tally) | {"waiting": waiting}, [phrases.imported(job.tally), *job.tally.problems[:20], *rest]
    )


@command()
@click.argument("path", type=PATH, required=False)
def export(session: Session, path: Path | None) -> Result:
    """Write everything to PATH, or to standard output, in a form that `import` reads."""

    if path:
        write_atomically(path := new_file(path), archive.pieces(session.home))
        return Result({"path": str(path)}, [f"Wrote {path}. It holds all your chats and memories, so keep it private."])
    if session.as_json:
        return Result(json.loads("".join(archive.pieces(session.home))))
    for piece in archive.pieces(session.home):
        say(piece, end="")
    return Result({})


@command()
@click.argument("name", metavar="WORLD")
@click.argument("path", type=PATH, required=False)
@options.yes_option
def share(session: Session, name: str, path: Path | None, yes: bool) -> Result:
    """Preview a World as a teammate would get it, and write it to PATH."""

    session.open()
    found = sharing.preview(world := worlds.find(name))
    data = {"memories": [json_forms.memory(card) for card in found], "path": None}
    for line in [] if session.as_json else [*card_lines(found, "There is nothing to share."), sharing.LEAVES_OUT]:
        say(line)
    if path is None:
        return Result(data)
    session.confirm(f"Write {counted(len(found), 'memory', 'memories')} to {path}?", yes)
    written = sharing.write(world, found, path)
    return Result(data | {"path": str(written)}, [f"Wrote {written}."])


@command()
@options.scope_options
@click.argument("folder", type=PATH, required=False)
@click.option("--off", is_flag=True, help="Stop mirroring. The files stay.")
def mirror(session: Session, world_names: tuple[str, ...], about_you: bool, folder: Path | None, off: bool) -> Result:
    """Keep a World, or About you, as Markdown files in FOLDER, both ways."""

    scopes = options.scopes(session, world_names, about_you) or []
    if len(scopes) != 1 or off == bool(folder):
        raise HeedfulError("Give one scope, --world W or --about-you, and either a FOLDER or --off.")
    if folder:
        with ProgressLine() as line:
            return _synced(mirrors.start(session.home, worlds.get(scopes[0]), folder, line.show))
    mirrors.stop(worlds.get(scopes[0]))
    return _synced(Report())


@command()
def sync(session: Session) -> Result:
    """Sync every mirrored folder now."""

    return _synced(mirrors.sync(session.home))


def _synced(report: Report) -> Result:
    return Result(
        asdict(report),
        [*report.changes, *report.problems, f"Wrote {counted(report.written, 'file')} and removed {report.removed}."],
    )


@click.command()
@click.pass_obj
def mcp(session: Session) -> None:
    """Serve memory to other AI tools over MCP, on standard input and output."""
    from tui.cli.mcp_server import serve

    if session.in_batch:
        raise HeedfulError("The MCP server needs standard input to itself. Run it outside the batch.")
    serve(session.home)
