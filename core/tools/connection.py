"""A session with one MCP server. It is entered and left in a task of its own, and lasts as long as the event loop."""

import asyncio
import json
import os
from contextlib import AsyncExitStack
from importlib import import_module
from typing import Any

from core.base import limits
from core.base.errors import HeedfulError
from core.base.secrets import mask
from core.base.text import one_line, storable
from core.llm.addresses import is_loopback
from core.tools.servers import ToolServer

START_SECONDS = 20
_MOST_TOOLS = 128
_open: dict[str, "Connection"] = {}


class ToolError(HeedfulError):
    pass


async def connect(server: ToolServer) -> "Connection":
    found = _open.get(server.name)
    if found is None or found.task.done() or found.place != server.place:
        if found:
            found.task.cancel()
        await asyncio.to_thread(import_module, "mcp")  # half a second
        found = _open[server.name] = Connection(server)
    await found.ready()
    return found


def close_all_but(names: set[str]) -> None:
    for name in _open.keys() - names:
        _open.pop(name).task.cancel()


class Connection:
    def __init__(self, server: ToolServer) -> None:
        self.place, self._server = server.place, server
        self.tools: list[Any] = []
        self._client: Any = None
        self._problem, self._key = "it stopped", ""
        self._settled = asyncio.Event()
        self.task = asyncio.create_task(self._hold())

    async def ready(self) -> None:
        try:
            await asyncio.wait_for(self._settled.wait(), START_SECONDS)
        except TimeoutError:
            self._problem = f"it did not answer within {START_SECONDS} seconds"
            self.task.cancel()
        if self._client is None:
            raise ToolError(f"The tool server {self._server.name} cannot be used: {self._problem}.")

    async def _hold(self) -> None:
        from mcp import Client

        try:
            async with AsyncExitStack() as stack:
                client = await stack.enter_async_context(Client(await self._transport(stack)))
                page = await client.list_tools()
                self.tools = list(page.tools)
                while page.next_cursor and page.tools and len(self.tools) < _MOST_TOOLS:
                    self.tools += (page := await client.list_tools(cursor=page.next_cursor)).tools
                self._client = client
                self._settled.set()
                await asyncio.Future()
        except Exception as error:  # the library has no common type
            self._problem = self._in_words(error)
        finally:
            self._client = None
            self._settled.set()

    async def _transport(self, stack: AsyncExitStack) -> Any:
        import httpx2
        from mcp.client.stdio import StdioServerParameters, stdio_client
        from mcp.client.streamable_http import streamable_http_client

        server = self._server
        stored = await asyncio.to_thread(server.key)
        key = self._key = stored or ""
        if server.url:
            headers = {"authorization": f"Bearer {key}"} if key else {}
            http = httpx2.AsyncClient(
                headers=headers, timeout=limits.TOOL_SECONDS, trust_env=not is_loopback(server.url)
            )
            return streamable_http_client(server.url, http_client=await stack.enter_async_context(http))
        program = StdioServerParameters(
            command=server.command[0], args=list(server.command[1:]), env={server.key_variable: key} if key else None
        )
        return stdio_client(program, errlog=stack.enter_context(open(os.devnull, "w")))  # noqa: PTH123

    async def call(self, tool: str, arguments: dict[str, Any]) -> str:
        try:
            result = await asyncio.wait_for(self._client.call_tool(tool, arguments), limits.TOOL_SECONDS)
        except Exception as error:
            self.task.cancel()  # the next turn starts it afresh
            await asyncio.wait([self.task], timeout=5)
            why = (
                f"it did not answer within {limits.TOOL_SECONDS} seconds"
                if isinstance(error, TimeoutError)
                else self._in_words(error)
            )
            raise ToolError(f"The call failed: {why}.") from None
        parts = [
            getattr(part, "text", None) or getattr(getattr(part, "resource", None), "text", f"[{part.type}]")
            for part in result.content
        ]
        text = storable("\n".join(parts) or json.dumps(result.structured_content, ensure_ascii=False))
        if result.is_error:
            raise ToolError(text)
        return text

    def _in_words(self, error: BaseException) -> str:
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        said = f"{self._server.command[0]} was not found" if isinstance(error, FileNotFoundError) else str(error)
        return (
            one_line(mask(said.replace(self._key, "[key]") if self._key else said), 200).rstrip(".")
            or type(error).__name__
        )
