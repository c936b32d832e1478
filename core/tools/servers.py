"""The MCP servers that the user has added, as the settings list them."""

import re
import shlex
from dataclasses import asdict, dataclass, replace
from urllib.parse import urlsplit

from core.base import keyrings
from core.base.errors import HeedfulError, NotFoundError
from core.base.secrets import has_secret
from core.base.settings import Settings
from core.llm import keys

_TABLE = "tools"


@dataclass(frozen=True)
class ToolServer:
    name: str
    command: tuple[str, ...] = ()
    url: str = ""
    key_variable: str = ""  # in which a command is handed its key. An address is sent it as a bearer token.
    always: tuple[str, ...] = ()  # the tools that need no approval

    @property
    def place(self) -> str:
        return self.url or shlex.join(self.command)

    def key(self) -> str | None:
        return keys.get(f"tool-{self.name}", self.place) if self.url or self.key_variable else None

    def store_key(self, key: str) -> None:
        if not (self.url or self.key_variable):
            raise HeedfulError(
                f"Add {self.name} again with --key-variable, to say which variable it reads its key from."
            )
        keys.store(f"tool-{self.name}", self.place, key)


def all_servers(settings: Settings) -> list[ToolServer]:
    try:
        return [
            _checked(
                ToolServer(name, **entry | {key: tuple(entry[key]) for key in entry if isinstance(entry[key], list)})
            )
            for name, entry in settings.table(_TABLE).items()
        ]
    except (TypeError, AttributeError):
        raise HeedfulError(
            f"In {settings.path}: each entry of [{_TABLE}] needs a command, as a list, or a url."
        ) from None


def find(settings: Settings, name: str) -> ToolServer:
    for server in all_servers(settings):
        if server.name == name.lower():
            return server
    raise NotFoundError(f"There is no tool server called {name!r}. `heedful tool list` shows them.")


def add(settings: Settings, server: ToolServer) -> ToolServer:
    server = _checked(replace(server, name=server.name.strip().lower()))
    if has_secret(server.place) or "@" in urlsplit(server.url).netloc:
        raise HeedfulError("That seems to hold a key. Leave it out, and add it with `heedful tool key NAME`.")
    return _saved(settings, server)


def allow_always(settings: Settings, name: str, tool: str) -> None:
    server = find(settings, name)
    _saved(settings, replace(server, always=tuple(sorted({*server.always, tool}))))


def remove(settings: Settings, name: str) -> ToolServer:
    server = find(settings, name)
    if server.url or server.key_variable:
        keyrings.remove(server.place)
    settings.set_entry(_TABLE, server.name, None)
    return server


def _saved(settings: Settings, server: ToolServer) -> ToolServer:
    settings.set_entry(
        _TABLE, server.name, {key: value for key, value in asdict(server).items() if value and key != "name"}
    )
    return server


def _checked(server: ToolServer) -> ToolServer:
    if not re.fullmatch(r"[a-z][a-z0-9-]{0,23}", server.name):
        raise HeedfulError("A tool server's name is a word of up to 24 small letters, digits and hyphens.")
    if (
        bool(server.command) == bool(server.url)
        or not isinstance(server.command, tuple)
        or not isinstance(server.always, tuple)
    ):
        raise HeedfulError(f"Give {server.name} either a command, as a list of words, or a URL.")
    if server.url and not re.match(r"https?://[^/\s]", server.url):
        raise HeedfulError(f"{server.url!r} is not a server's address. Write it like http://127.0.0.1:8000/mcp.")
    return server
