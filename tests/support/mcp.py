"""The MCP server as a process of its own, driven by the SDK's client."""

import os
from contextlib import asynccontextmanager

from mcp import Client, StdioServerParameters
from mcp.types import Implementation

from tests.support.cli import PROGRAM


@asynccontextmanager
async def connected(cwd=None):
    server = StdioServerParameters(command=PROGRAM, args=["mcp"], env=dict(os.environ), cwd=cwd)
    async with Client(server, client_info=Implementation(name="Some Editor", version="1")) as client:

        async def call(name, **arguments):
            result = await client.call_tool(name, arguments)
            return result.content[0].text if result.is_error else result.structured_content

        call.client = client
        yield call
