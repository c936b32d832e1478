"""A model's calls to an MCP server, as the user sees and governs them."""

import shlex
import sys

import pytest

from core.store.chats import chats
from tests.support import tool_server
from tests.support.pilot import running
from tests.support.server import call

UNRULY = [sys.executable, "-P", tool_server.__file__]


@pytest.fixture(autouse=True)
def able(server):
    server.models["scripted:latest"] = {"capabilities": ["completion", "tools"]}


async def test_a_call_shows_its_arguments_and_waits_for_no_once_or_always(cli, server, tmp_path):
    cli("tool", "add", "unruly", "--", *UNRULY)
    async with running(cli.home) as ui:
        for name, key in (("no", "ctrl+n"), ("once", "ctrl+s"), ("always", "ctrl+y"), ("unasked", None)):
            server.say(call("unruly__touch", path=str(path := tmp_path / name))), server.say(f"After {name}.")
            await ui.send("Go on", wait=False)
            if key:
                await ui.see("Call unruly: touch?", '"path":', "Once ^s Always for this tool ^y No ^n")
                await ui.press(*"yes", "backspace", "enter")  # meant for the next message
                assert not path.exists()
                await ui.press(key)
            await ui.see(f"After {name}.")
            assert path.exists() == (name != "no") and ui.chat.composer.take().text == ("ye" if key else "")


async def test_escape_stops_a_call_that_waits_or_hangs(cli, server):
    cli("tool", "add", "unruly", "--", *UNRULY)
    async with running(cli.home) as ui:
        for stopped in (1, 2):
            server.say(call("unruly__hang"))
            await ui.send("Go on", wait=False)
            await ui.see("Once ^s")
            if stopped == 2:
                await ui.pilot.press("ctrl+s")
                await ui.until(lambda: ui.app.screen is ui.chat and "Calling unruly" in ui.words)
            await ui.pilot.press("escape")
            await ui.until(lambda: not ui.chat.runner.is_running)
            assert ui.app.screen is ui.chat and ui.words.count("▸ Stopped unruly") == stopped
        await ui.send("hello")
        await ui.see("Very well.")


async def test_a_call_is_folded_and_unfolds_after_a_restart(cli, server):
    cli.add("The office is in Leeds")
    server.say(call("search_memory", query="office")), server.say("Up north.")
    async with running(cli.home) as ui:
        await ui.send("Go on")
        await ui.see("▸ Called search_memory", "Up north.")
    async with running(cli.home) as ui:
        ui.chat.open(chats.get(1))
        await ui.see("▸ Called search_memory")
        assert "Leeds" not in ui.text
        await ui.press("shift+tab", "t")
        await ui.see("▾ Called search_memory", "Leeds")
        await ui.click("Called search_memory")
        await ui.not_see("Leeds")


async def test_a_server_is_added_listed_and_removed(cli):
    async with running(cli.home) as ui:
        await ui.send("/tools")
        await ui.press("enter")
        await ui.send('unruly "')
        await ui.see("with any quotes closed")
        await ui.press("backspace")
        await ui.send(shlex.join(UNRULY))
        await ui.see("· unruly")
        await ui.press("enter", "d")
        await ui.until(lambda: "Add an MCP server…" in ui.text and "unruly" not in ui.text)
