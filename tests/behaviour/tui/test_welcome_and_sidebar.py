"""Finding one's way: the first run, the sidebar, titles, and the commands that other chat apps have taught."""

from datetime import timedelta

import pytest

from core.base import clock
from core.store.chats import chats
from core.store.chats.titles import title_for
from tests.support.pilot import running
from tests.support.terminal import Terminal

LAUNCH, WIDE = "The launch is on 3 May", (140, 40)


def listed(ui):
    return [row for line in ui.text.splitlines()[2:] if (row := line[:29].strip())]


async def test_the_first_run_explains_itself_and_its_example_is_remembered(cli, server):
    async with running(cli.home) as ui:
        await ui.see("Lasting facts", "Worlds keep projects apart", f"Try: “{LAUNCH}”")
        for offer, dialog in (
            ("Bring in ChatGPT or Claude", "Import into General"),
            ("Connect Claude", "not connected"),
        ):
            await ui.click(offer)
            await ui.see(dialog)
            await ui.press("escape")
        await ui.press(*"good")
        assert ui.chat.composer.take().text == "good"
        await ui.send(LAUNCH)
        await ui.see(f"Remembered: {LAUNCH}")
        await ui.press("ctrl+t")
        await ui.see("Recent chats")
        assert "Try:" not in ui.text


async def test_the_sidebar_lists_chats_by_world_and_day_and_finds_pins_and_opens_them(cli, monkeypatch):
    cli.worlds("Atlas")
    yesterday = clock.now() - timedelta(1)
    with monkeypatch.context() as patch:
        patch.setattr(clock, "now", lambda: yesterday)
        cli.tell("Which parser?", "--world", "Atlas")
    cli.tell("Which logo?", "--world", "Atlas")
    cli.tell("Soup ideas?", "--world", "General")
    async with running(cli.home, size=WIDE) as ui:
        await ui.see("Find a chat")
        assert listed(ui) == ["General", "today", "Soup ideas?", "Atlas", "today", "Which logo?", "yesterday", "Which parser?"]  # fmt: skip
        await ui.press("ctrl+b", *"pars")
        await ui.until(lambda: listed(ui) == ["Atlas", "yesterday", "Which parser?"])
        await ui.press("ctrl+s", "enter")
        await ui.until(lambda: listed(ui)[:3] == ["Pinned", "Which parser?", "General"])
        assert ui.chat.conversation.chat.id == 1 and ui.chat.composer.has_focus
        await ui.send("/pin")
        await ui.until(lambda: "Pinned" not in listed(ui))


async def test_a_click_in_the_sidebar_opens_a_chat_and_it_folds_on_a_narrow_terminal(cli):
    cli.tell("Soup ideas?", "--after", "Try leek.")
    async with running(cli.home, size=WIDE) as ui:
        await ui.see("Find a chat")
        await ui.pilot.click(offset=(5, 5))
        await ui.see("Try leek.")
        await ui.press("ctrl+b")
        await ui.pilot.resize_terminal(80, 24)
        await ui.not_see("Find a chat")
        await ui.press(*"more")
        assert ui.chat.composer.text == "more"
        await ui.press("ctrl+b")
        await ui.see("Search every chat")


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("Soup ideas?", "Soup ideas?"),
        (
            "Hi, quick question: can you help me plan the kitchen renovation? It is small.",
            "Plan the kitchen renovation",
        ),
        (
            "hey so how do I write release notes for a mobile app that nobody reads",
            "How do I write release notes for a mobile app",
        ),
        ("The beta launch is on 4 January. What should be on the checklist?", "Beta launch is on 4 January"),
        ("Summarise these notes:\n- Noor runs the support rota\n- Refunds", "Noor runs the support rota"),
        ("?" * 70, "?" * 59 + "…"),
    ],
)
def test_a_title_is_the_telling_part_of_the_first_message(cli, text, title):
    assert chats.get(cli.tell(text)["chat"]).title == title_for(text) == title


async def test_clear_starts_afresh_and_search_finds_the_way_back(cli, server):
    server.say("A quokka answer")
    async with running(cli.home) as ui:
        await ui.send("hello")
        await ui.send("/clear")
        await ui.not_see("quokka")
        await ui.send("again")
        assert "quokka" not in server.last_request
        await ui.send("/search quokka")
        await ui.see("A quokka answer")
        await ui.press("enter")
        assert ui.chat.conversation.chat.id == 1


def test_exit_quits(cli):
    with Terminal() as terminal:
        terminal.wait_for("Say anything")
        terminal.send("/exit")
        terminal.wait_for(lambda _: terminal.process.poll() == 0)


async def test_a_command_is_found_by_what_it_does(cli):
    async with running(cli.home) as ui:
        await ui.press("slash", *"due")
        await ui.see("/agenda See what is due")


async def test_the_sidebar_goes_on_to_what_was_said_and_each_chat_is_listed_once(cli):
    chat = cli.tell("Plan the spring planting")["chat"]
    cli.tell("Do courgettes need netting?", "--chat", chat), cli.tell("When are courgettes ripe?", "--chat", chat)
    async with running(cli.home, size=WIDE) as ui:
        await ui.press("ctrl+b", *"courgettes")
        await ui.see("Enter searches the text.")
        await ui.press("enter")
        await ui.see("need netting?", "courgettes ripe?")
        rows = [str(option.prompt) for option in ui.app.screen.query_one("ListBox").options]
        assert sum(row.startswith("Plan the spring planting") for row in rows) == 1


async def test_a_notice_covers_nothing_and_stays_behind_with_its_chat(cli, server):
    async with running(cli.home) as ui:
        await ui.send(LAUNCH)
        before = ui.words
        ui.app.tell("A notice.")
        await ui.see("A notice.")
        assert ui.words == f"A notice. {before}"
        await ui.press("ctrl+t")
        await ui.pilot.pause()
        assert "A notice." not in ui.words


@pytest.mark.parametrize("place", [0, 2, 6])
async def test_a_search_hit_opens_with_its_match_in_view_though_enter_came_at_once(cli, place):
    chat = cli.tell("hello")["chat"]
    for number in range(14):
        cli.tell("Are courgettes hardy?" if number == place else f"Why {number}?", "--chat", chat, "--after=Well.")
    async with running(cli.home) as ui:
        await ui.press("ctrl+l", "slash")
        ui.app.focused.value = "courgettes"
        await ui.app.focused.action_submit()
        await ui.until(lambda: ui.app.screen is ui.chat and ui.chat.transcript.turns)
        await ui.idle(), await ui.pilot.pause(0.5)
        assert "Are courgettes hardy?" in ui.words


async def test_a_wide_home_screen_and_the_agenda_show_a_long_deadline_whole(cli):
    cli.worlds("Home life and family")
    cli.tell("The plumber comes to look at the boiler tomorrow at 10", "--world", "Home life and family")
    async with running(cli.home) as ui:
        await ui.see("tomorrow · Home life and family")
        await ui.send("/agenda")
        await ui.see(") at 10 tomorrow · Home life and family")
    async with running(cli.home, size=(140, 40)) as ui:
        await ui.see("The plumber comes to look at the boiler tomorrow")
