"""Dialogs and notices, and the screens for backups, the doctor and encryption."""

import re

import pytest

from core.store import backups, encryption
from tests.support.cli import files_holding
from tests.support.pilot import running

HERON, OFFICE = "The mascot is a heron", "The office is in Leeds"


@pytest.mark.parametrize("command", ["/delete", "/rename", "/chats", "/model", "/world", "/tools", "/advisor"])
async def test_a_dialog_is_no_taller_than_what_it_holds(cli, server, command):
    async with running(cli.home, size=(140, 40)) as ui:
        await ui.send("hello")
        await ui.send(command)
        await ui.until(lambda: bool(ui.app.screen.query("#box")))
        box = ui.app.screen.query_one("#box").content_region
        blank = [not line[box.x : box.right].strip() for line in ui.text.split("\n")[box.y : box.bottom]]
        assert sum(blank) <= 3 and box.width <= 90, ui.text


async def test_a_toast_takes_the_place_of_the_last(cli):
    async with running(cli.home) as ui:
        for name in ("/first", "/second"):
            await ui.send(name)
            await ui.see(f"no command {name}")
            ui.chat.composer.take()
        assert ui.words.count("no command") == 1


async def test_broken_settings_are_told_of_once(cli, server):
    async with running(cli.home, size=(120, 36)) as ui:
        cli.home.settings.path.write_text("remember = ")
        ui.chat.chat_actions.work()
        await ui.see("not valid TOML")
        await ui.press("f2", "enter")
        assert ui.words.count("TOML") == 1 and len(ui.app.screen_stack) == 2
        cli.home.settings.path.write_text("")
        await ui.not_see("TOML")


async def test_a_backup_is_made_and_brought_back_and_that_can_be_taken_back(cli, server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cli.add(HERON)
    async with running(cli.home) as ui:
        await ui.send("/backup")
        await ui.press("enter")
        await ui.see("Saved")
        await ui.send(f"/remember {OFFICE}")
        await ui.send("/restore")
        await ui.click("Another file…")
        await ui.send("heedful-")
        await ui.see("Bring it back?")
        await ui.press("y")
        await ui.see("Restored.")
        assert cli.texts() == [HERON] and "Leeds" not in ui.text
        await ui.send("/restore")
        await ui.press("enter", "y")
        await ui.until(lambda: len(cli.texts()) == 2)


async def test_restoring_what_is_no_backup_changes_nothing(cli, tmp_path):
    cli.add(HERON)
    (tmp_path / "notes.txt").write_text("not a store")
    async with running(cli.home) as ui:
        await ui.send("/restore")
        await ui.press("G", "enter")
        await ui.send(str(tmp_path / "notes.txt"))
        await ui.press("y")
        await ui.until(lambda: [each.severity for each in ui.app._notifications] == ["error"])
    assert cli.texts() == [HERON]


async def test_the_doctor_lists_each_part_and_what_to_do(cli, server):
    cli.add(HERON)
    async with running(cli.home, size=(100, 40)) as ui:
        await ui.send("/doctor")
        await ui.see("✓ store 1 memory", "✓ model scripted", "! keyring None is unlocked.")


async def test_encryption_is_switched_in_settings_and_the_recovery_key_cannot_be_missed(cli, server, folder):
    cli.add(HERON)
    backups.keep(folder, "daily")
    async with running(cli.home) as ui:
        await ui.send("/settings")
        await ui.press("G", "up", "up", "up")
        await ui.see("Encrypt the store off")
        for again, then in (("a slip", "The two differ"), ("a long passphrase", "Your recovery key")):
            assert not encryption.is_on(folder)
            await ui.press("enter", "y")
            await ui.see("no keyring here")
            await ui.send("a long passphrase")
            await ui.see("The same again")
            await ui.send(again)
            await ui.see(then)
        await ui.press("escape", "c")
        await ui.until(lambda: bool(re.fullmatch(r"[\w-]{32,}", ui.app.clipboard)))
        await ui.press("y")
        await ui.see("Encrypt the store on")
        assert files_holding(folder, "heron") == [] and cli.texts() == [HERON]
        await ui.press("enter", "y")
        await ui.see("Encrypt the store off")
        assert "heedful.db" in files_holding(folder, "heron")
