"""Where the program starts. The bare `heedful` opens the app without waiting for the command line's parser."""

import gc
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module


def main() -> None:
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    # Under a locale that is not UTF-8, Python decodes the arguments wrongly.
    arguments = [os.fsencode(argument).decode(errors="replace") for argument in sys.argv[1:]]
    if arguments[:1] == ["hook"] and not {"-h", "--help"} & set(arguments):
        import_module("tui.cli.hook").run(sys.argv[2:])  # click would exit with 2, which blocks the user's prompt
    elif arguments or not has_terminal():
        sys.exit(import_module("tui.cli.main").run_once(arguments))
    else:
        try:
            open_app()
        except (Exception, KeyboardInterrupt) as error:
            sys.exit(import_module("tui.cli.session").Session().fail(error))


def has_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def open_app(world_names: Sequence[str] = (), model: str = "", *, demo: bool = False) -> None:
    gc.disable()  # until the first paint: loading makes many objects and no rubbish
    from tui.launch import launch

    launch(world_names, model, demo=demo)
