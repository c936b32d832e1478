"""The MCP servers that chats may call, and the coding agents that share memory."""

import shlex
from dataclasses import replace

from core.agents import connecting, switches
from core.agents.transcripts import NAMES
from core.base.errors import HeedfulError
from core.base.text import one_line
from core.store import worlds
from core.tools import servers
from core.tools.servers import ToolServer
from tui.screens.dialogs import Choice, Menu, Prompt, row, tick
from tui.screens.worlds import exchange
from tui.tasks import current_app, current_home

_NEW = ToolServer("")


async def manage_tools() -> None:
    home = current_home()
    while True:
        rows = [(row(each.name, one_line(each.place, 50), "·"), each) for each in servers.all_servers(home.settings)]
        words = "A model that can call tools is offered these. Each call waits for your approval."
        chosen = await Menu("Tools", [*rows, (row("Add an MCP server…", mark="+"), _NEW)], words).ask()
        if chosen is None:
            return
        await (_add() if chosen is _NEW else _change(chosen))


async def _add() -> None:
    home = current_home()

    async def accept(typed: str) -> None:
        try:
            name, *rest = shlex.split(typed)
        except ValueError:
            raise HeedfulError("Give a name, and then a command or a URL, with any quotes closed.") from None
        is_address = len(rest) == 1 and "://" in rest[0]
        await home.call(
            servers.add, home.settings, ToolServer(name, url=rest[0]) if is_address else ToolServer(name, tuple(rest))
        )

    await Prompt(
        "Add an MCP server",
        "A name, and then its command or URL.",
        accept=accept,
        placeholder="time uvx mcp-server-time",
    ).ask()


async def _change(server: ToolServer) -> None:
    home = current_home()
    answers = {"k": "Set its key", "d": "Remove"} | ({"a": "Ask again"} if server.always else {})
    words = server.place + (f"\nAlways allowed: {', '.join(server.always)}" if server.always else "")
    match await Choice(server.name, words, answers).ask():
        case "d":
            await home.call(servers.remove, home.settings, server.name)
        case "a":
            await home.call(servers.add, home.settings, replace(server, always=()))
        case "k":
            if server.command:
                if not (
                    variable := await Prompt(
                        "Which variable does it read its key from?", value=server.key_variable
                    ).ask()
                ):
                    return
                server = await home.call(servers.add, home.settings, replace(server, key_variable=variable.strip()))
            await Prompt(
                "Its key", "It goes in the system keyring.", accept=home.calling(server.store_key), password=True
            ).ask()


async def manage_agents() -> None:
    settings = current_home().settings

    def state(agent: str) -> str:
        on = [name for name, is_on in switches.of(settings, agent).items() if is_on]
        return (" and ".join(on) or "both off") if switches.is_connected(settings, agent) else "not connected"

    rows = [
        (row(name, state(agent), tick(switches.is_connected(settings, agent))), agent) for agent, name in NAMES.items()
    ]
    words = "In a folder that is bound to a World, an agent is given that World's memory, and its conventions come to Review."
    if not (agent := await Menu("Coding agents", rows, words).ask()):
        return
    ways = {
        "Recall and retain": (True, True),
        "Recall only": (True, False),
        "Retain only": (False, True),
        "Disconnect": (False, False),
    }
    way = await Menu(NAMES[agent], [(row(label), label) for label in (*ways, "Import its earlier sessions")]).ask()
    if way in ways:
        await _connect(agent, *ways[way])
    elif way:
        await exchange.import_into(worlds.GENERAL, str(connecting.sessions_of(agent)))


async def _connect(agent: str, recall: bool, retain: bool) -> None:
    home, off = current_home(), not (recall or retain)
    changes = await home.call(connecting.plan, agent, off=off, recall=recall)
    shown = "\n".join(line for change in changes for line in change.lines())
    if not changes or await Choice(f"Change {NAMES[agent]}'s settings?", shown, {"y": "Change them"}).ask():
        await home.call(
            connecting.carry_out, home.settings, agent, changes, None if off else {"recall": recall, "retain": retain}
        )
        current_app().tell(f"{NAMES[agent]} is disconnected." if off else f"Connected. {connecting.NEXT_STEP[agent]}")
