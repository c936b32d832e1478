"""Coding agents, as the app shows and connects them."""

import json
import os

import pytest

from core.exchange import hooks
from tests.support.pilot import running
from tests.support.sessions import append, claude, codex, codex_start

PNPM, TABS = "Always use pnpm in this repo, never npm", "Always indent with tabs in this repo"


@pytest.fixture(autouse=True)
def project(cli, tmp_path):
    (path := tmp_path / "shop").mkdir()
    cli.worlds("Shop")
    cli("world", "set", "Shop", "folder", path)
    os.environ |= {"CLAUDE_CONFIG_DIR": str(tmp_path / "claude"), "CODEX_HOME": str(tmp_path / "codex")}
    return path


async def test_the_home_screen_counts_their_cards_and_review_groups_them_by_session(cli, project, tmp_path):
    append(tmp_path / "all/a.jsonl", claude(project, "1", "user", "fix the cart"), claude(project, "2", "user", PNPM))
    append(
        tmp_path / "all/b.jsonl",
        codex_start(project, "c"),
        codex("3", "user", "fix the menu"),
        codex("4", "user", TABS),
    )
    cli("import", tmp_path / "all")
    cli("world", "set", "General", "review-first", "on")
    for text in ("The launch is on 3 May", "Ines is our CFO", "We host the API on Hetzner"):
        cli.tell(text, "--world", "General")
    async with running(cli.home) as ui:
        await ui.click("2 from coding agents")
        await ui.see("Claude Code, ", f"fix the cart {PNPM}", "Codex, ", f"fix the menu {TABS}")


async def test_a_card_says_which_agents_were_given_it(cli, project):
    cli.add(PNPM, "--world", "Shop")
    for session in "ab":
        hooks.answer(cli.home, "codex", {"hook_event_name": "SessionStart", "cwd": str(project), "session_id": session})
    async with running(cli.home) as ui:
        await ui.press("ctrl+o", "right_square_bracket", "enter")
        await ui.see("Given to Codex in 2 sessions")


async def test_settings_connects_an_agent_after_showing_the_change_and_takes_it_away(cli, tmp_path):
    (settings := tmp_path / "claude/settings.json").parent.mkdir()
    settings.write_text('{"theme": "dark"}')
    async with running(cli.home) as ui:
        await ui.send("/settings")
        await ui.press("G", *["up"] * 4)
        for answer in ("escape", "y"):
            assert "hooks" not in settings.read_text()
            await ui.press("enter")
            await ui.see("Claude Code not connected")
            await ui.press("enter", "enter")
            await ui.see("Change Claude Code's settings?", "SessionStart", "Change them y")
            await ui.press(answer)
        await ui.see("Connected.")
        assert set(json.loads(settings.read_text())) == {"theme", "hooks"}
        await ui.press("enter", "enter")
        await ui.click("Disconnect")
        await ui.press("y")
        await ui.see("Claude Code is disconnected.")
    assert json.loads(settings.read_text()) == {"theme": "dark"}
