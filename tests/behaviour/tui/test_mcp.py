"""The MCP server as a separate process, driven by the SDK's own client while the app has the store open."""

import os

import pytest

from core.base import limits
from core.base.errors import HeedfulError
from core.exchange import tools
from tests.support.exports import write
from tests.support.mcp import connected
from tests.support.pilot import running

LAUNCH = "The launch is on 3 May"


async def test_the_tools_and_their_arguments_are_public():
    async with connected() as call:
        assert {
            tool.name: list(tool.input_schema["properties"]) for tool in (await call.client.list_tools()).tools
        } == {
            "list_worlds": [],
            "memory_index": ["world"],
            "search_memory": ["query", "world", "limit"],
            "search_library": ["query", "world", "limit"],
            "search_chats": ["query", "world", "limit"],
            "read_memory": ["id"],
            "suggest_memory": ["text", "world", "evidence"],
        }


async def test_a_tool_reads_only_what_a_cloud_model_may(cli, tmp_path):
    cli.worlds("Atlas")
    cli("world", "set", "Atlas", "folder", tmp_path)
    cli("config", "set", "personal", "on")
    atlas = ("--world", "Atlas")
    shown, personal = cli.add(f"{LAUNCH}\x1b[2J", *atlas), cli.add("I go to every launch", "--about-you")
    hidden = [
        cli("memory", how, cli.add(f"The launch is {how}", *atlas))["memory"]["id"]
        for how in ("local-only", "set-aside")
    ]
    async with running(cli.home), connected(tmp_path) as call:
        assert (await call("list_worlds"))["default"] == "Atlas"
        assert (await call("memory_index"))["memories"] == [{"id": shown, "text": LAUNCH}]
        assert [memory["id"] for memory in (await call("search_memory", query="launch"))["memories"]] == [shown]
        assert (await call("read_memory", id=shown))["memory"]["text"] == LAUNCH
        for id in (*hidden, personal):
            assert "There is no memory" in await call("read_memory", id=id)
        assert "not open" in await call("memory_index", world="About you")
        cli("config", "set", "tool-personal", "on")
        assert (await call("read_memory", id=personal))["memory"]["id"] == personal
        cli("config", "set", "cloud-memory", "off")
        assert "turned off" in await call("search_memory", query="launch")


async def test_a_suggestion_needs_the_setting_and_shows_up_in_the_running_app(cli):
    async with running(cli.home) as ui, connected() as call:
        assert "not allowed" in await call("suggest_memory", text=LAUNCH)
        cli("config", "set", "tool-suggestions", "on")
        await ui.press("ctrl+o", "right", "right")
        for _ in range(2):
            await call("suggest_memory", text=LAUNCH, evidence="from the plan")
        await ui.see("Review 1", LAUNCH, "Filed by Some Editor")
        assert "secret" in await call(
            "suggest_memory", text="The sofa is green", evidence="my password is plum-Otter-42"
        )
        assert "Shorten" in await call("suggest_memory", text="word " * 300)
        assert (await call("memory_index"))["memories"] == [] and cli.texts("review") == [LAUNCH]


def test_suggestions_are_limited_in_rate(cli, monkeypatch):
    monkeypatch.setattr(limits, "SUGGESTIONS_AN_HOUR", 1)
    cli("config", "set", "tool-suggestions", "on")
    tools.suggest_memory(cli.home, LAUNCH, None, "", "a tool")
    with pytest.raises(HeedfulError, match="the limit"):
        tools.suggest_memory(cli.home, "Ines is our CFO", None, "", "a tool")


async def test_the_library_is_searched_and_chats_only_once_allowed_in_an_encrypted_home_too(cli, tmp_path):
    os.environ["HEEDFUL_PASSPHRASE"] = "a long passphrase"
    cli("library", "add", write(tmp_path / "lease.md", "The lease ends in August."))
    cli.tell("Which hedge grows fastest?")
    cli("encrypt")
    async with connected() as call:
        assert "ends in August" in str(await call("search_library", query="lease"))
        assert "tool-chats" in await call("search_chats", query="hedge")
        cli("config", "set", "tool-chats", "on")
        assert "grows fastest" in str(await call("search_chats", query="hedge"))
