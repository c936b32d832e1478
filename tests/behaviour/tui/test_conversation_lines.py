"""Endings, games, the agenda and the World offer, by keyboard."""

from datetime import timedelta

from core.base import clock
from tests.support.pilot import running
from tui.widgets.action_line import SHORTCUTS

ACCEPT = SHORTCUTS["chat.accept"]


async def test_an_ending_is_undone_with_one_key_and_that_is_no_approval(cli, server):
    id = cli.note("The Oslo trip is on 12 February")["memory"]
    async with running(cli.home) as ui:
        await ui.send("the oslo trip is cancelled")
        await ui.see("Cancelled: The Oslo trip")
        await ui.press("ctrl+g")
        await ui.see("In Memory: The Oslo trip")
    assert not cli.show(id)["approved"]


async def test_ending_an_approved_memory_asks(cli, server):
    cli.add("The Oslo trip is on 12 February")
    async with running(cli.home) as ui:
        await ui.send("the oslo trip is cancelled")
        await ui.see("Set aside? The Oslo trip")
        await ui.press("ctrl+r")
        await ui.see("Cancelled: The Oslo trip")
    assert cli.texts() == []


async def test_a_game_says_that_nothing_is_remembered_and_ends_with_one_key(cli, server):
    async with running(cli.home) as ui:
        await ui.send("Pretend I'm the CFO of a made-up airline.")
        await ui.see("Playing along")
        await ui.press(ACCEPT)
        await ui.see("Remembering again")


async def test_the_agenda_lists_every_world_and_a_card_is_marked_done(cli, server):
    cli.worlds("Atlas")
    cli.add(f"The audit is on {clock.spell(clock.today() + timedelta(2))}", "--world", "Atlas")
    async with running(cli.home) as ui:
        await ui.send("what's due this week?")
        await ui.see("Coming up:", "in 2 days · Atlas")
        assert "audit" not in server.last_request
        await ui.press(ACCEPT)
        await ui.until(lambda: "audit" in server.last_request)
        await ui.send("/agenda")
        await ui.press("enter")
        await ui.see("Done x", "Delete d")
        await ui.press("x")
        await ui.see("Set aside (Done)")


async def test_a_world_is_offered_while_the_first_message_is_typed(cli, server):
    cli.worlds("Atlas")
    cli.add("marta is the designer", "--world", "Atlas")
    async with running(cli.home) as ui:
        await ui.type("marta wants a new banner")
        await ui.see("This may belong in Atlas")
        await ui.press(ACCEPT, "enter")
        await ui.until(lambda: bool(server.chats) and "is the designer" in server.last_request)


async def test_a_move_after_the_answer_offers_to_ask_again(cli, server):
    cli.worlds("Atlas")
    cli.add("marta is the designer", "--world", "Atlas")
    async with running(cli.home) as ui:
        await ui.send("hello")
        await ui.send("what does marta do?")
        await ui.press(ACCEPT)
        await ui.see("Moved to Atlas")
        await ui.press(ACCEPT)
        await ui.until(lambda: "is the designer" in server.last_request)


async def test_deleting_a_message_undoes_its_memory(cli, server):
    async with running(cli.home) as ui:
        await ui.send("The launch is on 3 May")
        ui.chat.transcript.latest.views[0].focus()
        await ui.press("d")
        await ui.see("Delete this message?")
        await ui.press("y")
        await ui.not_see("3 May")
    assert cli.texts() == []
