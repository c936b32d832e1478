"""What a coding agent runs. Whatever goes wrong, it prints nothing and exits with 0."""

import json
import os
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress

import click

from core.base import paths
from core.base.errors import HeedfulError
from core.base.logs import report
from core.base.text import printable

AGENTS = ("claude-code", "codex")
_PATIENCE_SECONDS = 10  # a locked store, a keyring or an input that never ends


@click.command()
@click.argument("agent", type=click.Choice(AGENTS))
def hook(agent: str) -> None:
    """What a connected coding agent runs: its event on standard input, memory on standard output."""
    raise HeedfulError("A hook reads its event from standard input, so run it by itself, outside a batch.")


def run(arguments: Sequence[str]) -> None:
    watchdog = threading.Timer(_PATIENCE_SECONDS, _give_up)
    watchdog.daemon = True
    watchdog.start()
    try:
        from core.exchange.hooks import answer
        from core.home import Home

        (agent,) = (word for word in arguments if word in AGENTS)
        if told := answer(Home(), agent, json.loads(sys.stdin.buffer.read().decode("utf-8-sig", "replace"))):
            print(printable(told), flush=True)
    except Exception as error:
        _log(error)
    finally:
        watchdog.cancel()


def _log(error: Exception) -> None:
    with suppress(Exception):
        report(paths.home_folder(), error)


def _give_up() -> None:
    _log(TimeoutError())
    os._exit(0)
