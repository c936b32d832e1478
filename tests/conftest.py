import os
import time
from unittest import mock

import pytest
from hypothesis import settings

from tests.support.cli import Cli
from tests.support.real import apart
from tests.support.server import ScriptedServer

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.register_profile("fuzz", max_examples=10_000, deadline=None, database=None)
settings.load_profile("fuzz" if os.environ.get("FUZZ") else "seeded")


@pytest.fixture(autouse=True)
def folder(tmp_path):
    """Each test has a home of its own, and reaches neither the machine's Ollama nor its keyring."""
    own = {
        "HEEDFUL_HOME": str(tmp_path / "home"),
        "PYTHON_KEYRING_BACKEND": "keyring.backends.fail.Keyring",
        "TZ": "UTC",
    }
    with mock.patch.dict(os.environ, own | apart()):
        for name in ("NO_COLOR", "TMUX", "VISUAL"):
            os.environ.pop(name, None)
        time.tzset()
        yield tmp_path / "home"


@pytest.fixture
def cli(folder, request):
    cli = Cli()
    yield cli
    cli.session.close()
    log = folder / "faults.log"
    if log.exists() and "faults_expected" not in request.fixturenames:
        lines = log.read_text().splitlines()
        pytest.fail("\n".join([lines[0], *lines[-7:]]))


@pytest.fixture
def faults_expected():
    """For a test that makes Heedful log a fault of its own."""


@pytest.fixture
def server(folder):
    server = ScriptedServer()
    os.environ["OLLAMA_HOST"] = server.url
    yield server
    server.stop()
