"""Whatever was pressed or clicked before, typing ends up in the composer, and a paste is one message."""

import pytest

from core.store.chats import chats
from tests.support.pilot import running
from tests.support.terminal import Terminal


async def test_tab_never_leaves_the_composer(cli, server):
    async with running(cli.home) as ui:
        await ui.press("tab", *"go")
        await ui.press("enter", "tab", "tab", *"fed")
        assert ui.chat.composer.text == "fed" and [chat.title for chat in chats.recent()] == ["go"]


@pytest.mark.parametrize("clicked", ["Very well.", "hello there"])
async def test_letters_typed_after_a_click_on_a_message_are_no_commands(cli, server, clicked):
    async with running(cli.home) as ui:
        await ui.send("hello there")
        await ui.click(clicked)
        await ui.press(*"fed")
        assert ui.chat.composer.text == "fed" and len(chats.recent()) == 1


async def test_a_letter_that_a_focused_line_has_no_use_for_starts_a_message(cli, server):
    async with running(cli.home) as ui:
        await ui.send("The launch is on 3 May")
        await ui.press("shift+tab", *"Thu")
        assert ui.chat.composer.text == "Thu" and len(cli.texts()) == 1


@pytest.mark.parametrize("text", ["first line\rsecond line\r\rlast line", "{\r  a\r}", "\rafter a blank\rlast line"])
def test_a_paste_without_brackets_is_one_message(cli, server, text):
    with Terminal() as terminal:
        terminal.wait_for("scripted")
        terminal.type(text)
        terminal.wait_for(text.rpartition("\r")[2])
        terminal.press("enter")
        terminal.wait_for("tok/s")
    assert [request["messages"][-1]["content"] for request in server.chats] == [text.strip().replace("\r", "\n")]


async def test_typing_in_the_chat_list_searches_and_the_palette_knows_commands_by_name(cli):
    cli.tell("Is Hetzner any good?"), cli.tell("Which logo?")
    async with running(cli.home) as ui:
        await ui.press("ctrl+l", *"hetzner")
        await ui.see("hetzner", "Is Hetzner any good?")
        assert [field.value for field in ui.app.screen.query("Field")] == ["hetzner"]
        await ui.press("escape", "ctrl+p", *"agenda")
        await ui.see("See what is due")
