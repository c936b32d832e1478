"""A real Ollama with a real model, set up by Heedful itself, apart from any Ollama that the machine has."""

import json
import os
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

from tests.support.cli import free_address, run_program

SMALL = "hf:HuggingFaceTB/SmolLM2-135M-Instruct"


def apart():
    """An environment with an address of its own, and no `ollama` on its path."""
    folders = [folder for folder in os.environ["PATH"].split(os.pathsep) if not (Path(folder) / "ollama").exists()]
    return {"OLLAMA_HOST": free_address(), "PATH": os.pathsep.join(folders)}


@contextmanager
def real_model(model=SMALL):
    """Sets the model up for the current HEEDFUL_HOME, and yields its name."""
    with mock.patch.dict(os.environ, apart()):
        done = run_program("setup", "--yes", "--model", model, "--json", timeout=3000)
        assert done.returncode == 0, done.stdout + done.stderr
        yield json.loads(done.stdout)["model"]
