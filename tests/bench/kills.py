"""Two thousand kills, spread over each kind of work that writes to the store."""

import os
import subprocess
import sys

from tests.support.server import ScriptedServer

if __name__ == "__main__":
    command = [sys.executable, "-m", "tests.support.kills", *(sys.argv[1:] or ["2000"])]
    subprocess.run(command, env={**os.environ, "OLLAMA_HOST": ScriptedServer().url}, check=True)
    print("Every check held after every kill.")
