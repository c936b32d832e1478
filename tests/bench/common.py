import json
import os
import statistics
import subprocess
import tempfile
import time
from contextlib import contextmanager
from unittest import mock

from tests.support.cli import DATA, Cli


@contextmanager
def fresh_home():
    with tempfile.TemporaryDirectory() as folder, mock.patch.dict(os.environ, HEEDFUL_HOME=folder):
        cli = Cli()
        cli("setup", "--encoder-only")
        try:
            yield cli
        finally:
            cli.session.close()


class _Batch(Cli):
    def __init__(self, program, home):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
        self.process = subprocess.Popen([program, "batch"], env=os.environ | {"HEEDFUL_HOME": home}, **pipes)

    def raw(self, *arguments):
        print(json.dumps(list(map(str, arguments))), file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline())


@contextmanager
def batch_of(program):
    """The `heedful` command of any version, in a fresh home."""
    with tempfile.TemporaryDirectory() as home:
        cli = _Batch(program, home)
        try:
            yield cli
        finally:
            cli.process.communicate()


def grouped(name):
    groups = {}
    for line in (DATA / name).read_text(encoding="utf-8").splitlines():
        key, text = line.split(" | ", 1)
        groups.setdefault(key, []).append(text)
    return groups


def milliseconds(work, *arguments):
    start = time.perf_counter()
    work(*arguments)
    return (time.perf_counter() - start) * 1000


def p95(times):
    return statistics.quantiles(times, n=20)[-1]


def show(name, **figures):
    print(
        f"{name:<46}", "  ".join(f"{key.replace('_', ' ')} {value:.3g}" for key, value in figures.items()), flush=True
    )
