"""What every command shares: the home, the two forms of output, and the handling of errors."""

import json
import os
import re
import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import wraps
from typing import TYPE_CHECKING, Any

import click

from core.base import limits, paths
from core.base.errors import HeedfulError
from core.base.files import decode
from core.base.logs import report
from core.base.text import printable

if TYPE_CHECKING:
    from core.home import Home

ID = click.IntRange(0, 2**62)
COUNT = click.IntRange(0, 2**31)


@dataclass(frozen=True)
class Result:
    data: dict[str, Any]
    lines: Iterable[str] = ()  # for people; a generator costs nothing when JSON is wanted
    error: str = ""


class Session:
    def __init__(self) -> None:
        self.as_json = False
        self.in_batch = False
        self.status = 0
        self._home: Home | None = None
        self._warned = False
        self._revision = 0

    @property
    def home(self) -> "Home":
        return self.open()

    def open(self) -> "Home":
        if self._home is None:
            from core.home import Home
            from core.store.database import revision

            self._home = Home()
            self._revision = revision()
        return self._home

    @property
    def can_ask(self) -> bool:
        return not self.in_batch and sys.stdin.isatty()

    def piped(self) -> bytes:
        if self.in_batch:
            raise HeedfulError("In a batch, standard input holds the commands. Give the text itself instead of -.")

        data = sys.stdin.buffer.read(limits.ATTACHMENT_BYTES + 1)
        if len(data) > limits.ATTACHMENT_BYTES:
            raise HeedfulError(f"Standard input is over {limits.ATTACHMENT_BYTES // 2**20} MB. Send a part of it.")
        return data

    def text(self, *words: str) -> str:

        return decode(self.piped()).rstrip("\n") if words == ("-",) else " ".join(words)

    def secret(self, label: str) -> str:
        if self.in_batch:
            raise HeedfulError("A key cannot be given in a batch. Run this command by itself.")
        return str(click.prompt(label, hide_input=True, err=True)) if self.can_ask else self.text("-")

    def confirm(self, question: str, yes: bool) -> None:
        if not yes and not self.can_ask:
            raise HeedfulError(f"{question} Nobody is here to ask, so add --yes to go ahead.")
        if not yes and not click.confirm(printable(question), err=True):
            raise HeedfulError("Nothing was done.")

    def note_missing_models(self) -> None:
        if not self._warned and (problem := self.home.local.lacking()):
            self._warned = True
            say(problem, aside=True)

    def tidy_up(self, *, settings_changed: bool = False) -> None:
        """What a command set aside or deleted must not linger in a file, and a day's first change is backed up."""
        if self._home:
            from core.store import backups, mirrored
            from core.store.database import revision, store_errors

            if self._revision != revision() or settings_changed:
                if mirrored.all_mirrors():
                    from core.exchange import mirrors

                    mirrors.sync(self._home, outward_only=True)
                with suppress(OSError, *store_errors()):  # the command itself worked; `doctor` shows when backups stop
                    backups.daily(self._home.folder)
                self._revision = revision()

    def show(self, result: Result) -> None:
        self.status = 1 if result.error else 0
        if self.as_json:
            line = json.dumps(result.data | ({"error": result.error} if result.error else {}), ensure_ascii=False)
            print(_escaped(line), flush=True)
            return
        for line in result.lines:
            say(line)
        if result.error:
            say(f"heedful: {result.error}", aside=True)

    def fail(self, error: Exception | KeyboardInterrupt) -> int:
        """Says why, and returns the exit status."""
        if isinstance(error, KeyboardInterrupt):
            self.show(Result({}, error="Stopped."))
            return 130
        from core.store.faults import explain

        self.show(Result({}, error=explain(error) or report(paths.home_folder(), error)))
        return self.status

    def close(self) -> None:
        if self._home:
            self._home.close()
            self._home = None


def _escaped(line: str) -> str:
    """JSON leaves some characters bare that a terminal acts on, or that some readers take for a line end."""

    return re.sub("[\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]", lambda match: f"\\u{ord(match[0]):04x}", line)


def say(text: str, *, aside: bool = False, end: str = "\n") -> None:
    print(printable(text), file=sys.stderr if aside else sys.stdout, end=end, flush=True)


def command(
    group: click.Group | None = None, name: str | None = None
) -> Callable[[Callable[..., Result]], click.Command]:
    """Makes a command of a function that takes the session and returns a Result."""

    def decorate(function: Callable[..., Result]) -> click.Command:
        @click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
        @click.pass_obj
        @wraps(function)
        def invoke(session: Session, /, as_json: bool, **options: Any) -> None:
            result = function(session, **options)
            session.tidy_up()
            session.show(result)

        return (group.command if group else click.command)(name or function.__name__.rstrip("_").replace("_", "-"))(
            invoke
        )

    return decorate


def run(root: click.Group, arguments: Sequence[str], session: Session) -> int:
    """Runs one command line, and turns any failure into a message."""
    options = arguments[: arguments.index("--")] if "--" in arguments else arguments
    session.as_json, session.status = session.in_batch or "--json" in options, 0
    try:
        if session.in_batch and {"-h", "--help", "--version"} & set(options):
            raise HeedfulError("Help is for people. Run `heedful --help` outside the batch.")
        root.main(list(arguments), "heedful", obj=session, standalone_mode=False)
    except click.ClickException as error:
        path = error.ctx.command_path if isinstance(error, click.UsageError) and error.ctx else "heedful"
        if isinstance(error, click.exceptions.NoArgsIsHelpError) and not session.as_json:
            error.show()
        else:
            session.show(Result({}, error=f"{error.format_message()} See `{path} --help`."))
        return 2
    except (click.Abort, KeyboardInterrupt):
        if session.in_batch:
            raise
        return session.fail(KeyboardInterrupt())
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except Exception as error:
        return session.fail(error)
    return session.status
