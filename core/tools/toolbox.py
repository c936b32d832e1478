"""The tools of one turn, by the names that its model knows them by."""

import asyncio
import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from core.base.settings import Settings
from core.home import Home
from core.llm.provider import ModelFacts
from core.store import library
from core.store.memories import reader
from core.store.memories.reader import Reader
from core.tools import built_in, connection, servers
from core.tools.built_in import BuiltIn, Output
from core.tools.connection import ToolError
from core.tools.servers import ToolServer

_BUILT_IN_ALWAYS = "approvals"  # a table of the settings


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    schema: dict[str, Any]
    run: Callable[[dict[str, Any]], Awaitable[Output]]
    allow_always: Callable[[], None]
    is_allowed: bool
    is_outside: bool = False

    @property
    def wire(self) -> dict[str, Any]:
        return {
            "type": "function",
            "function": {"name": self.name, "description": self.description, "parameters": self.schema},
        }


@dataclass(frozen=True)
class Toolbox:
    tools: dict[str, Tool] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)


async def gather(home: Home, readable: Reader, model: ModelFacts) -> Toolbox:
    added = servers.all_servers(home.settings)
    connection.close_all_but({server.name for server in added})
    if not model.calls_tools:
        why = f"{model.name} cannot call tools, so it is told of none. Choose a model that can."
        return Toolbox(notices=[why] if added else [])
    tools, notices = [_built_in(home, readable, each) for each in await home.call(_useful, readable)], []
    connections = await asyncio.gather(*map(connection.connect, added), return_exceptions=True)
    for server, connected in zip(added, connections, strict=True):
        if isinstance(connected, BaseException):
            notices.append(str(connected))
        else:
            tools += [_outside(home.settings, server, each) for each in connected.tools]
    return Toolbox({tool.name: tool for tool in tools}, notices)


def _useful(readable: Reader) -> list[BuiltIn]:
    found = (built_in.FOR_MEMORY if reader.newest(readable, 1) else []) + (
        built_in.FOR_THE_LIBRARY if library.has_any(readable) else []
    )
    return found + built_in.FOR_CHATS if found else []


def _built_in(home: Home, readable: Reader, tool: BuiltIn) -> Tool:
    async def run(arguments: dict[str, Any]) -> Output:
        value = str(arguments.get(tool.parameter) or "")
        if not re.fullmatch(r"\d{1,15}" if tool.parameter == "id" else r"(?s).+", value):
            raise ToolError(f"{tool.name} needs its {tool.parameter}.")
        return await home.call(tool.run, home, readable, int(value) if tool.parameter == "id" else value)

    is_allowed = not tool.needs_approval or home.settings.table(_BUILT_IN_ALWAYS).get(tool.name) is True
    return Tool(
        tool.name,
        tool.description,
        tool.schema,
        run,
        partial(home.settings.set_entry, _BUILT_IN_ALWAYS, tool.name, True),
        is_allowed,
    )


def _outside(settings: Settings, server: ToolServer, tool: Any) -> Tool:
    async def run(arguments: dict[str, Any]) -> Output:
        return Output(await (await connection.connect(server)).call(tool.name, arguments))

    name = re.sub(r"[^A-Za-z0-9_-]", "_", f"{server.name}__{tool.name}")[:64]
    always = partial(servers.allow_always, settings, server.name, tool.name)
    return Tool(
        name, tool.description or "", tool.input_schema, run, always, tool.name in server.always, is_outside=True
    )
