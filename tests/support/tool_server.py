"""An MCP server that misbehaves on request. With a port as its argument, it speaks HTTP."""

import os
import sys
import time
from pathlib import Path

from mcp.server.mcpserver import MCPServer

server = MCPServer("unruly", log_level="CRITICAL")


@server.tool()
def echo(text: str) -> str:
    return text


@server.tool()
def touch(path: str) -> str:
    Path(path).touch()
    return "touched"


@server.tool()
def key() -> str:
    return f"It has {len(os.environ.get('ITS_KEY', ''))} characters"


@server.tool()
def hang() -> str:
    time.sleep(600)
    return ""


@server.tool()
def die() -> str:
    os._exit(1)


@server.tool()
def flood() -> str:
    return "words without end " * 200_000


if __name__ == "__main__":
    server.run("streamable-http", port=int(sys.argv[1])) if sys.argv[1:] else server.run()
