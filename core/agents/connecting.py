"""Registers Heedful's hooks and MCP server in a coding agent's own settings, and takes exactly those away again."""

import difflib
import json
import os
import re
import shlex
import shutil
import sys
from collections.abc import Callable, MutableMapping
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tomlkit

from core.agents.switches import TABLE
from core.agents.transcripts import NAMES
from core.base.errors import HeedfulError
from core.base.files import decode, write_atomically
from core.base.secrets import mask
from core.base.settings import Settings

EVENTS = ("SessionStart", "UserPromptSubmit", "Stop")
NEXT_STEP = {
    "claude-code": "It holds from Claude Code's next session, in folders that are bound to a World.",
    "codex": "Codex asks you once to trust the hooks. They then hold in folders that are bound to a World.",
}
_TIMEOUT_SECONDS = 15
_OURS = re.compile(r"heedful(?:\.exe|_main)?['\"]? hook (?:claude-code|codex)$")
Document = MutableMapping[str, Any]


@dataclass(frozen=True)
class Change:
    path: Path
    before: str
    after: str

    def lines(self) -> list[str]:
        """Such files hold other servers' keys."""
        changed = list(difflib.unified_diff(self.before.splitlines(), self.after.splitlines(), lineterm="", n=0))[2:]
        return [str(self.path), *(mask(line) for line in changed if not line.startswith("@@"))]


def folder_of(agent: str) -> Path:
    variable, usual = ("CODEX_HOME", ".codex") if agent == "codex" else ("CLAUDE_CONFIG_DIR", ".claude")
    return Path(os.environ.get(variable) or Path.home() / usual)


def sessions_of(agent: str) -> Path:
    return folder_of(agent) / ("sessions" if agent == "codex" else "projects")


def _files(agent: str) -> tuple[Path, Path]:
    """Where it keeps its hooks, and its MCP servers."""
    folder = folder_of(agent)
    if agent == "codex":
        return folder / "hooks.json", folder / "config.toml"
    return folder / "settings.json", (folder if os.environ.get("CLAUDE_CONFIG_DIR") else Path.home()) / ".claude.json"


def _program() -> list[str]:
    """In full, since the agent's PATH may be another."""
    found = shutil.which("heedful", path=Path(sys.executable).parent) or shutil.which("heedful")
    return [found] if found else [sys.executable, "-P", "-m", "heedful_main"]


def plan(agent: str, *, off: bool = False, recall: bool = True) -> list[Change]:
    """Without recall it gets no MCP server, which would be another way to read."""
    own = {name: os.environ[name] for name in ("HEEDFUL_HOME", "HEEDFUL_CACHE") if os.environ.get(name)}
    own = {name: str(Path(value).expanduser().absolute()) for name, value in own.items()}
    command = " ".join(
        [*(f"{name}={shlex.quote(value)}" for name, value in own.items()), shlex.join([*_program(), "hook", agent])]
    )
    server = {"command": _program()[0], "args": [*_program()[1:], "mcp"]} | ({"env": own} if own else {})
    hooks, servers = _files(agent)
    table = "mcp_servers" if agent == "codex" else "mcpServers"
    changes = [
        _changed(hooks, lambda document: _set_hooks(document, None if off else command)),
        _changed(servers, lambda document: _set_server(document, table, server if recall and not off else None)),
    ]
    return [change for change in changes if change.before != change.after]


def carry_out(settings: Settings, agent: str, changes: list[Change], switches: dict[str, bool] | None) -> None:
    """With no switches, it is disconnected."""
    if any(_text_of(change.path) != change.before for change in changes):
        raise HeedfulError(f"{NAMES[agent]} changed its settings meanwhile, so nothing was done. Try again.")
    for change in changes:
        change.path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(change.path, change.after)
    settings.set_entry(TABLE, agent, switches)


def problem(agent: str) -> str:
    """Why a connection that was made does not work, if it does not."""
    found = _parsed(path := _files(agent)[0], _text_of(path))
    commands = [
        hook["command"]
        for event in EVENTS
        for group in found.get("hooks", {}).get(event, [])
        for hook in _ours_in(group)
    ]
    program = next((word for word in shlex.split("".join(commands[:1])) if not word.startswith("HEEDFUL_")), "")
    if len(commands) < len(EVENTS) or not Path(program).exists():
        return f"{NAMES[agent]}'s hooks are missing, or name a Heedful that has moved. Run `heedful connect {agent}`."
    return f"{path} turns all hooks off. Remove disableAllHooks there." if found.get("disableAllHooks") else ""


def _text_of(path: Path) -> str:
    return decode(path.read_bytes()) if path.exists() else ""


def _parsed(path: Path, text: str) -> Document:
    try:
        document = tomlkit.parse(text) if path.suffix == ".toml" else json.loads(text.strip() or "{}")
    except ValueError as error:
        raise HeedfulError(
            f"{path} cannot be read ({error}), so it was left as it is. Mend it, and try again."
        ) from None
    if not isinstance(document, MutableMapping):
        raise HeedfulError(f"{path} holds no settings, so it was left as it is. Mend it, and try again.")
    return document


def _changed(path: Path, change: Callable[[Document], None]) -> Change:
    before = _text_of(path)
    document = _parsed(path, before)
    was = deepcopy(document)
    try:
        change(document)
    except (AttributeError, TypeError):
        raise HeedfulError(
            f"{path} is not laid out as expected, so it was left as it is. Mend it, and try again."
        ) from None
    indent = next(iter(re.findall(r"^[ \t]+", before, re.MULTILINE)), "  ")
    after = (
        tomlkit.dumps(document) if path.suffix == ".toml" else json.dumps(document, indent=indent, ensure_ascii=False)
    )
    return Change(path, before, before if document == was else after.rstrip("\n") + "\n")


def _ours_in(group: Any) -> list[Any]:
    return [hook for hook in group.get("hooks", []) if _OURS.search(str(hook.get("command", "")))]


def _set_hooks(document: Document, command: str | None) -> None:
    hooks, had_ours = document.get("hooks", {}), False
    for event in EVENTS:
        groups = hooks.get(event, [])
        for group in list(groups):
            if ours := _ours_in(group):
                had_ours, group["hooks"] = True, [hook for hook in group["hooks"] if hook not in ours]
                if not group["hooks"]:
                    groups.remove(group)
        if command:
            hooks[event] = [*groups, {"hooks": [{"type": "command", "command": command, "timeout": _TIMEOUT_SECONDS}]}]
        elif had_ours and not groups:
            hooks.pop(event, None)
    if hooks:
        document["hooks"] = hooks
    elif had_ours:
        del document["hooks"]


def _set_server(document: Document, table: str, server: dict[str, Any] | None) -> None:
    if server and table not in document:
        document[table] = {"heedful": server}
    elif server and document[table].get("heedful") != server:
        document[table]["heedful"] = server
    elif not server and document.get(table, {}).pop("heedful", None) is not None and not document.get(table):
        document.pop(table, None)
