"""Commands for the MCP servers that chats may call."""

from dataclasses import asdict

import click

from core.base.errors import HeedfulError
from core.tools import servers
from core.tools.servers import ToolServer
from tui.cli.session import Result, Session, command


@click.group()
def tool() -> None:
    """Add the MCP servers that chats may call."""


def _result(session: Session, *lines: str) -> Result:
    found = servers.all_servers(session.home.settings)
    listed = [
        f"{each.name}  {each.place}" + (f"  (always: {', '.join(each.always)})" if each.always else "")
        for each in found
    ]
    return Result({"tools": list(map(asdict, found))}, lines or listed or ["There are none."])


@command(tool)
@click.argument("name")
@click.argument("program", nargs=-1, metavar="[-- COMMAND…]")
@click.option("--url", default="", metavar="URL", help="For a server that is reached over HTTP.")
@click.option("--key-variable", default="", metavar="NAME", help="The variable from which the command reads its key.")
def add(session: Session, name: str, program: tuple[str, ...], url: str, key_variable: str) -> Result:
    """Add a server. Each call waits for your approval."""
    added = servers.add(session.home.settings, ToolServer(name, program, url, key_variable))
    return _result(
        session,
        f"Added {added.name}." + (f" `heedful tool key {added.name}` gives it a key." if url or key_variable else ""),
    )


@command(tool, "list")
def list_(session: Session) -> Result:
    """List the servers."""
    return _result(session)


@command(tool)
@click.argument("name")
def key(session: Session, name: str) -> Result:
    """Put a server's key in the keyring. It is asked for masked, or read from standard input."""
    servers.find(session.home.settings, name).store_key(session.secret("Key"))
    return _result(session, "Saved in the keyring.")


@command(tool)
@click.argument("name")
@click.argument("tool_name", metavar="TOOL")
def allow(session: Session, name: str, tool_name: str) -> Result:
    """Let one of a server's tools run without asking, in scripts too. Adding the server again takes that back."""
    if not tool_name.strip():
        raise HeedfulError("Name the tool, as its server does.")
    servers.allow_always(session.home.settings, name, tool_name)
    return _result(session)


@command(tool)
@click.argument("name")
def remove(session: Session, name: str) -> Result:
    """Remove a server and its key."""
    return _result(session, f"Removed {servers.remove(session.home.settings, name).name}.")
