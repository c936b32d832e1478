"""The `heedful` command."""

import gc
import io
import os
import sys
from importlib import import_module

import click

from tui.cli.session import Session, run

# Each command's module, loaded when the command is called.
COMMANDS = {
    name: module
    for module, names in {
        "turns": "ask tell decide context",
        "finding": "recall route search",
        "memories": "memory",
        "scopes": "world",
        "chats": "chat",
        "models": "setup model provider",
        "upkeep": "doctor backup restore config completion",
        "exchange": "import export share mirror sync mcp",
        "learning": "learning",
        "quiet": "topic deep-review advisor work",
        "batch": "batch",
    }.items()
    for name in names.split()
}


class LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        members = vars(import_module(f"tui.cli.{COMMANDS[cmd_name]}"))
        command: click.Command = members.get(f"{cmd_name}_") or members[cmd_name.replace("-", "_")]
        return command


@click.group(cls=LazyGroup, invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
@click.option("--world", "world_names", multiple=True, metavar="W", help="Open the app in this World.")
@click.option("--model", default="", metavar="M", help="Open the app with this model.")
@click.option("--demo", is_flag=True, help="Open a throwaway home with sample Worlds.")
@click.option("--json", is_flag=True, hidden=True, expose_value=False)
@click.version_option(package_name="heedful")
@click.pass_context
def heedful(context: click.Context, world_names: tuple[str, ...], model: str, demo: bool) -> None:
    """A chat companion that remembers what you tell it. With no command, it opens the app."""
    session: Session = context.obj
    if context.invoked_subcommand is not None:
        if world_names or model or demo:
            raise click.UsageError(f"Put the options after the command: heedful {context.invoked_subcommand} …")
    elif session.in_batch or not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise click.UsageError("The app needs a terminal. From a script, use a command such as `heedful ask`.")
    else:
        gc.disable()  # loading makes many objects and no rubbish
        from tui.launch import launch

        gc.freeze()
        gc.enable()
        launch(world_names, model, demo=demo)


def main() -> None:
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    session = Session()
    # Under a locale that is not UTF-8, Python decodes the arguments wrongly.
    arguments = [os.fsencode(argument).decode(errors="replace") for argument in sys.argv[1:]]
    try:
        status = run(heedful, arguments, session)
    finally:
        session.close()
    sys.exit(status)
