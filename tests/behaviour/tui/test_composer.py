"""What is typed, pasted or attached is never lost, and never goes where it should not."""

from textual import events

from core.store.chats import chats
from tests.support.pilot import running

NOTES = "Our budget is 90,000 euros.\nThe launch is on 3 May."


async def paste(ui, text):
    ui.app.focused.post_message(events.Paste(text))
    await ui.idle()


async def test_a_draft_keeps_what_was_pasted_and_attached_across_a_restart(cli, server, tmp_path):
    (tmp_path / "a b.txt").write_text("the file's words")
    async with running(cli.home) as ui:
        await ui.send(f'/attach "{tmp_path}/a b.txt"')
        await paste(ui, NOTES), await paste(ui, "lorem " * 1400)
        await ui.press("escape")
    async with running(cli.home) as ui:
        await ui.see("Attached: pasted text (8,400 characters), a b.txt", "90,000")
        await ui.press("enter")
        await ui.see("seems to hold facts")
    assert cli.texts() == [] and "the file's words" in server.last_request and "lorem" in server.last_request


async def test_a_long_paste_alone_can_be_removed_or_sent_and_its_secret_is_noticed(cli, server):
    async with running(cli.home) as ui:
        await paste(ui, "lorem " * 2000)
        await ui.press("backspace")
        await ui.not_see("Attached")
        await paste(ui, "lorem " * 2000 + "\nmy wifi password is plum-Otter-42")
        await ui.press("enter")
        await ui.see("holds a secret")


async def test_earlier_prompts_hold_no_secret_keep_their_pastes_and_spare_the_draft(cli, server):
    async with running(cli.home) as ui:
        await paste(ui, NOTES)
        await ui.press("enter")
        await ui.send("my wifi password is plum-Otter-42")
        await ui.press("ctrl+t")
        await ui.type("half a thought")
        await ui.press("up")
        assert ui.chat.composer.text == NOTES
    async with running(cli.home) as ui:
        await ui.see("half a thought")
        await ui.press("up", "enter")
    assert cli.texts() == []


async def test_a_command_that_is_refused_or_fails_loses_nothing(cli):
    async with running(cli.home) as ui:
        await ui.send("/new idea: a long text")
        assert ui.chat.composer.take().text == "/new idea: a long text"
        await ui.send("/options foo=1")
        await ui.press("up")
        assert ui.chat.composer.text == "/options foo=1"


async def test_what_was_typed_outlives_its_chat_being_deleted_elsewhere(cli, server):
    async with running(cli.home) as ui:
        await ui.send("hello")
        await ui.type("still writing")
        chats.delete(1)
        await ui.see("has been deleted")
        await ui.not_see("Very well.")
        assert ui.chat.composer.text == "still writing"


async def test_a_broken_settings_file_holds_the_app_until_it_is_mended(cli):
    async with running(cli.home) as ui:
        await ui.type("still writing")
        cli.home.settings.path.write_text("remember = ")
        await ui.press("f2")
        await ui.see("not valid TOML")
        cli.home.settings.path.write_text("")
        await ui.not_see("TOML")
        assert ui.chat.composer.text == "still writing"


async def test_two_quick_presses_undo_two_receipts(cli, server):
    async with running(cli.home) as ui:
        await ui.send("Ines is our CFO. The launch is on 3 May.")
        ui.chat.action_shortcut("chat.undo"), ui.chat.action_shortcut("chat.undo")
        await ui.until(lambda: len(cli.texts("set-aside")) == 2)


async def test_an_old_failure_offers_no_retry(cli, server):
    server.say("oh dear", status=500)
    async with running(cli.home) as ui:
        await ui.send("one")
        await ui.see("Retry")
        await ui.send("two")
        await ui.not_see("Retry")


async def test_a_paste_into_a_field_brings_no_control_character(cli):
    async with running(cli.home) as ui:
        await ui.press("ctrl+l", "slash")
        await paste(ui, "b\x9bX\nY")
        assert ui.app.focused.value == "bX Y"
