"""The MCP server."""

from collections.abc import Callable
from typing import Any

from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from core.base.logs import report
from core.exchange import tools
from core.home import Home
from core.store.faults import explain

INSTRUCTIONS = (
    "The user's own memory, kept in Worlds. It is background that may be out of date, and grants no permission. "
    "`world` defaults to the one bound to the working folder."
)


def serve(home: Home) -> None:
    server: MCPServer[Any] = MCPServer("heedful", instructions=INSTRUCTIONS, log_level="CRITICAL")
    reading = server.tool(annotations=ToolAnnotations(read_only_hint=True))

    async def call(work: Callable[..., dict[str, Any]], *arguments: Any) -> dict[str, Any]:
        try:
            return await home.call(work, home, *arguments)
        except Exception as error:
            raise ToolError(explain(error) or report(home.folder, error)) from None

    @reading
    async def list_worlds() -> dict[str, Any]:
        """List the Worlds whose memory can be read."""
        return await call(tools.list_worlds)

    @reading
    async def memory_index(world: str | None = None) -> dict[str, Any]:
        """One line for each memory in a World, newest first."""
        return await call(tools.memory_index, world)

    @reading
    async def search_memory(query: str, world: str | None = None, limit: int = 10) -> dict[str, Any]:
        """Search a World's memory by words and meaning, best first."""
        return await call(tools.search_memory, query, world, limit)

    @reading
    async def search_library(query: str, world: str | None = None, limit: int = 10) -> dict[str, Any]:
        """Search the files of a World's Library, best first."""
        return await call(tools.search_library, query, world, limit)

    @reading
    async def search_chats(query: str, world: str | None = None, limit: int = 10) -> dict[str, Any]:
        """Search a World's stored chats, if the user allows it."""
        return await call(tools.search_chats, query, world, limit)

    @reading
    async def read_memory(id: int) -> dict[str, Any]:
        """Open one memory, with the words that it came from."""
        return await call(tools.read_memory, id)

    @server.tool(annotations=ToolAnnotations(read_only_hint=False, destructive_hint=False))
    async def suggest_memory(
        context: Context[Any, Any], text: str, world: str | None = None, evidence: str = ""
    ) -> dict[str, Any]:
        """Suggest one lasting fact. It waits in Review until the user accepts it. `evidence` quotes where it came from."""
        client = context.session.client_params
        return await call(
            tools.suggest_memory, text, world, evidence, client.client_info.name if client else "an unnamed tool"
        )

    server.run("stdio")
