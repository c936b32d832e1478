"""The `heedful` command."""

import re
from contextlib import closing
from difflib import get_close_matches
from importlib import import_module
from itertools import pairwise

import click

from tui.cli.session import Session, run
from tui.entry import has_terminal, open_app

# Each command's module, loaded only when the command is called, and its line in the help.
COMMANDS = {
    "ask": ("turns", "Take one whole turn, with the answer streamed."),
    "tell": ("turns", "Take a turn with no model call."),
    "decide": ("turns", "Answer a Remember / Not now question."),
    "context": ("turns", "Show what `ask` would send."),
    "recall": ("finding", "List the memories that best match a text."),
    "route": ("finding", "Rank the Worlds for a text."),
    "search": ("finding", "Search every stored chat."),
    "agenda": ("memories", "List what is due soon, in every World."),
    "memory": ("memories", "List, add and change memories."),
    "world": ("scopes", "Make and change Worlds."),
    "chat": ("chats", "List, show, export and change stored chats."),
    "library": ("library", "Give a World files and folders to answer from."),
    "tool": ("tools", "Add the MCP servers that chats may call."),
    "connect": ("agents", "Share memory with Claude Code or Codex."),
    "hook": ("hook", "What a connected coding agent runs."),
    "setup": ("models", "Get memory's models, Ollama and a model."),
    "model": ("models", "List, pull and remove models."),
    "provider": ("models", "Add other model servers, and their API keys."),
    "doctor": ("upkeep", "Check every part, and say how to mend it."),
    "backup": ("upkeep", "Copy the store and the settings to one file."),
    "restore": ("upkeep", "Bring back a backup."),
    "encrypt": ("upkeep", "Encrypt the store and its backups."),
    "decrypt": ("upkeep", "Turn encryption off."),
    "config": ("upkeep", "Read and change settings."),
    "completion": ("upkeep", "Print a shell's completion script."),
    "import": ("exchange", "Import chats or memories."),
    "export": ("exchange", "Write everything to one JSON file."),
    "share": ("exchange", "Write a World to a file for a teammate."),
    "mirror": ("exchange", "Keep a World as Markdown files in a folder."),
    "sync": ("exchange", "Sync every mirrored folder now."),
    "mcp": ("exchange", "Serve memory to other AI tools."),
    "learning": ("learning", "See what Heedful has learned, and take it back."),
    "topic": ("jobs", "Browse a World's topic pages."),
    "deep-review": ("jobs", "Look for facts in chats, documents or mail."),
    "advisor": ("jobs", "Make and change advisors."),
    "work": ("jobs", "Run the waiting quiet-time jobs now."),
    "batch": ("batch", "Run many commands in one process."),
}


_TAKE_A_VALUE = ("-m", "--model", "-w", "--world", "--system", "--chat", "--attach", "--advisor")
_ONLY_FOR_ASK = {"--", "-c", "--chat", "--system", "--attach", "--advisor"}


def _is_a_question(arguments: list[str]) -> bool:
    """`heedful "some words"` is `ask`. A single unknown word is more likely a mistyped command."""
    words = (
        word
        for before, word in pairwise(["", *arguments])
        if before == "--" or (before not in _TAKE_A_VALUE and not word.startswith("-"))
    )
    first = next(words, "")
    is_one_word = re.fullmatch(r"[\w.-]+", first, re.ASCII) and _ONLY_FOR_ASK.isdisjoint(arguments)
    return bool(first) and first not in COMMANDS and not is_one_word


class LazyGroup(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        return super().parse_args(ctx, ["ask", *args] if _is_a_question(args) else args)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in COMMANDS and not ctx.resilient_parsing:
            near = get_close_matches(args[0].lower(), COMMANDS, cutoff=0.7)
            hint = f" Did you mean {' or '.join(near)}?" if near else ""
            ctx.fail(f"No such command {args[0]!r}.{hint} To ask a question, put it in quotes, or after `ask`.")
        return super().resolve_command(ctx, args)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, line) for name, (_, line) in COMMANDS.items()])

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        members = vars(import_module(f"tui.cli.{COMMANDS[cmd_name][0]}"))
        command: click.Command = members.get(f"{cmd_name}_") or members[cmd_name.replace("-", "_")]
        return command


@click.group(cls=LazyGroup, invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
@click.option("--world", "-w", "world_names", multiple=True, metavar="W", help="Open the app in this World.")
@click.option("--model", "-m", default="", metavar="M", help="Open the app with this model.")
@click.option("--demo", is_flag=True, help="Open a throwaway home with sample Worlds.")
@click.option("--json", is_flag=True, hidden=True, expose_value=False)
@click.version_option(package_name="heedful")
@click.pass_context
def heedful(context: click.Context, world_names: tuple[str, ...], model: str, demo: bool) -> None:
    """A chat companion that remembers what you tell it. With no command, it opens the app; with a question in quotes, it answers."""
    session: Session = context.obj
    if context.invoked_subcommand is not None:
        if world_names or model or demo:
            raise click.UsageError(f"Put the options after the command: heedful {context.invoked_subcommand} …")
    elif session.in_batch or not has_terminal():
        raise click.UsageError("The app needs a terminal. From a script, use a command such as `heedful ask`.")
    else:
        open_app(world_names, model, demo=demo)


def run_once(arguments: list[str]) -> int:
    with closing(Session()) as session:
        return run(heedful, arguments, session)
