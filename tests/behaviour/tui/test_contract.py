"""What is public stays, and is documented."""

import asyncio
import gzip
import json
import os
import re
from pathlib import Path

import pytest

from core.base.settings import SETTINGS
from core.store.database import FILE_NAME
from tests.support.cli import DATA, commands, run_program
from tests.support.exports import chatgpt, write
from tests.support.mcp import connected
from tui.cli.main import heedful
from tui.commands import COMMANDS
from tui.screens.worlds import card_actions
from tui.widgets.action_line import SHORTCUTS

ROOT = Path(__file__).parents[3]


def binding_ids():
    source = "".join(path.read_text() for path in (ROOT / "tui").rglob("*.py"))
    return {
        *re.findall(r'\bid="(\w+\.[\w-]+)"', source),
        *SHORTCUTS,
        *(binding.id for binding in card_actions.BINDINGS),
    }


def fields(value, path):
    for item in value if isinstance(value, list) else [value]:
        for key, inner in item.items() if isinstance(item, dict) and not path.endswith(("states", "reasons")) else ():
            yield from (f"{path}.{key}", *fields(inner, f"{path}.{key}"))


async def mcp_tools():
    async with connected() as call:
        tools = (await call.client.list_tools()).tools
    return {f"mcp tool {tool.name} {name}".strip() for tool in tools for name in ("", *tool.input_schema["properties"])}


def public(cli, tmp_path):
    """Every command, flag, setting, binding id, MCP tool and JSON field."""
    os.environ |= {"CODEX_HOME": str(tmp_path / "codex"), "HEEDFUL_PASSPHRASE": "a long passphrase"}
    cli.add("The launch is on 3 May")
    calls = [
        ["tell", "Ines is our CFO. The launch moved to 20 June"],
        ["decide", 2, "remember"],
        ["ask", "When is the launch?"],
        ["context", "launch"],
    ]
    calls += [
        ["recall", "launch"],
        ["route", "x"],
        ["search", "launch"],
        ["memory", "list"],
        ["memory", "show", 1],
        ["world", "add", "Atlas"],
    ]
    calls += [
        ["memory", "add", "--about-you", "x", " "],
        ["world", "list"],
        ["chat", "list"],
        ["chat", "show", 1],
        ["config", "get", "learn"],
    ]
    calls += [
        ["topic", "list"],
        ["topic", "show", "Ines"],
        ["advisor", "add", "Ada"],
        ["advisor", "list"],
        ["work"],
        ["deep-review"],
        ["doctor"],
    ]
    calls += [
        ["import", write(tmp_path / "c.json", [chatgpt("a", "hello")])],
        ["setup", "--yes"],
        ["sync"],
        ["learning", "show"],
    ]
    calls += [
        ["library", "add", lease := write(tmp_path / "lease.md", "The lease ends in August.")],
        ["library", "list"],
        ["context", "When does the lease end?"],
        ["search", "lease"],
        ["library", "remove", lease],
        ["tool", "add", "clock", "--", "a-program"],
        ["tool", "list"],
        ["tool", "remove", "clock"],
        ["connect", "codex", "--yes"],
        ["encrypt"],
        ["decrypt"],
    ]
    found = {
        field
        for call in calls
        for field in fields(cli(*call), " ".join(call[: 1 + (" ".join(map(str, call[:2])) in dict(commands()))]) + ":")
    }
    found |= {
        f"{name} {flag}".strip()
        for name, command in [("", heedful), *commands()]
        for parameter in command.params
        for flag in parameter.opts
        if flag[0] == "-"
    }
    found |= asyncio.run(mcp_tools())
    return (
        found | {f"setting {key}" for key in SETTINGS} | {f"key {id}" for id in binding_ids()} | set(dict(commands()))
    )


def test_nothing_public_is_renamed_or_removed(cli, server, tmp_path):
    promised = set((DATA / "public.txt").read_text().splitlines())
    assert len(promised) > 300 and promised - public(cli, tmp_path) == set()


def test_every_command_setting_and_key_is_documented():
    command_line, using = ((ROOT / "docs" / name).read_text() for name in ("command-line.md", "using.md"))
    assert [name for name, _ in commands() if not re.search(f"`{name}[ `]", command_line)] == []
    assert [
        name
        for name in [*SETTINGS, *binding_ids(), *(f"/{command.name}" for command in COMMANDS)]
        if f"`{name}`" not in using
    ] == []


def assert_whole(cli, release):
    for command, then in json.loads((DATA / "stores" / f"{release}.json").read_text()):
        now = cli(*command)
        if command[0] == "search":  # it may find more since, by meaning
            del now["passages"][len(then["passages"]) :]
        assert holds(now, then), command
    assert cli.note("Noor is our treasurer")["memory"] and "--rebuild" not in str(cli("doctor"))


def unpacked(source, target):
    target.parent.mkdir(exist_ok=True)
    target.write_bytes(gzip.decompress(source.read_bytes()))
    return target


@pytest.mark.parametrize("release", sorted(path.stem for path in (DATA / "stores").glob("*.json")))
def test_a_store_from_each_release_opens_whole(cli, folder, release):
    unpacked(DATA / "stores" / f"{release}.db.gz", folder / FILE_NAME)
    assert_whole(cli, release)


@pytest.mark.parametrize(("command", "kind"), [("restore", "backup"), ("import", "export")])
def test_a_backup_and_an_export_of_an_earlier_release_open_whole_with_their_settings(cli, tmp_path, command, kind):
    cli(command, unpacked(DATA / "stores" / f"0.1-schema-4.{kind}.gz", tmp_path / kind))
    assert_whole(cli, "0.1-schema-4")
    assert cli("config", "get", "cloud-memory")["value"] == "off"


def holds(now, then):
    """Fields may have been added since, and a deadline may have passed."""
    if isinstance(then, dict):
        return all(key in now and holds(now[key], value) for key, value in then.items() if key != "past")
    return len(now) == len(then) and all(map(holds, now, then)) if isinstance(then, list) else now == then


def test_an_export_of_the_first_release_comes_in_with_what_its_wording_meant(cli):
    cli("import", DATA / "exports" / "1.json")
    assert sorted(cli.texts()) == ["Ines approves all the invoices", "Ines is our new CFO", "The office is in York"]
    memories = {memory["text"]: cli.show(memory["id"]) for memory in cli("memory", "list")["memories"]}
    assert memories["The office is in York"]["changes"][-1]["text"] == "Edited by you. It read: The office is in Leeds"
    assert "Leeds" not in str(cli("topic", "show", "office")["topic"]["changes"])
    cli("chat", "edit", cli("search", "Forget")["passages"][0]["message"], "hello")
    assert "We use Jira" in cli.texts()


def test_a_project_with_its_own_core_on_the_path_is_left_alone(tmp_path):
    for name in ("core", "tui", "learners"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "__init__.py").write_text("raise SystemExit('the project ran')")
    done = run_program("world", "list", env={"PYTHONPATH": "."}, cwd=tmp_path)
    assert (done.returncode, done.stderr) == (0, "") and "General" in done.stdout
