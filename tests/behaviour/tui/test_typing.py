"""Whatever was pressed or clicked before, typing ends up in the composer, and a paste is one message."""

import time
from types import SimpleNamespace

import pytest
from textual import events
from textual.widgets import TextArea

from core.store.chats import chats
from tests.support.pilot import running
from tests.support.terminal import Terminal
from tui.paste_burst import BurstCatcher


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


def type_at_a_pace(terminal, text, seconds):
    for piece in text if seconds else [text]:
        terminal.type(piece)
        time.sleep(seconds)


@pytest.mark.parametrize(
    ("text", "seconds"), [("use bullets", 0.05), ("can you sum up", 0), ("keep words few", 0.05), ("u there", 0)]
)
def test_words_typed_on_a_focused_line_are_a_message_and_a_lone_letter_is_its_command(cli, server, text, seconds):
    with Terminal() as terminal:
        terminal.wait_for("scripted")
        terminal.send("The launch is on 3 May")
        terminal.wait_for("Remembered"), terminal.wait_for("tok/s")
        terminal.press("shift+tab"), terminal.wait_for("Where")
        type_at_a_pace(terminal, text, seconds)
        terminal.wait_for(text)
        assert cli.texts() == ["The launch is on 3 May"]
        terminal.press("shift+tab"), terminal.wait_for("Where")
        terminal.type("u")
        terminal.wait_for("Restore")


@pytest.mark.parametrize("word", ["delivery", "pickfords"])
def test_a_word_that_starts_with_a_command_of_the_chat_list_searches(cli, server, word):
    cli.tell(f"Is {word} any good?"), cli.tell("Which logo?")
    with Terminal() as terminal:
        terminal.wait_for("scripted")
        terminal.press("ctrl+l"), terminal.wait_for("Search every chat"), terminal.wait_for("Which logo?")
        type_at_a_pace(terminal, word, 0.05)
        terminal.wait_for(f" {word}  ")
    assert [chat.pinned for chat in chats.recent()] == [False, False]


@pytest.mark.parametrize(("word", "to_pane"), [("supplier", ""), ("lease", ""), ("deposit", "\x1b[D")])
def test_a_word_typed_in_the_worlds_screen_searches(cli, server, word, to_pane):
    cli.add(f"The {word} is settled"), cli.add("Our logo is green"), cli.add("Our van is blue")
    with Terminal() as terminal:
        terminal.wait_for("scripted")
        terminal.press("ctrl+o"), terminal.wait_for("Our logo is green")
        terminal.type(to_pane), terminal.wait_for(lambda text: ("Search (/)" in text) != bool(to_pane))
        type_at_a_pace(terminal, word, 0.05)
        terminal.wait_for(lambda text: f" {word}  " in text and "is settled" in text and "logo" not in text)
    assert len(cli.texts()) == 3


def test_a_repeated_letter_repeats_its_command(cli, server):
    cli.add("Our logo is green"), cli.add("Our van is blue")
    with Terminal() as terminal:
        terminal.wait_for("scripted")
        terminal.press("ctrl+o"), terminal.wait_for("Our logo is green")
        type_at_a_pace(terminal, "ss", 0.2)
        terminal.wait_for("Aside 2")


@pytest.mark.parametrize("text", ["my seeds are late", "we plant in spring"])
def test_a_sentence_typed_after_choosing_a_world_starts_a_chat_there_and_moves_nothing(cli, server, text):
    cli.worlds("Garden")
    with Terminal() as terminal:
        terminal.wait_for("scripted")
        terminal.send("The launch is on 3 May")
        terminal.wait_for("tok/s")
        terminal.send("/world Garden"), terminal.wait_for("Move this chat")
        type_at_a_pace(terminal, text, 0.05)
        terminal.wait_for(text), terminal.wait_for("Garden ▾")
    assert cli.texts("memory", "--world", "General") == ["The launch is on 3 May"]


@pytest.mark.parametrize(("key", "shown"), [("\x1bOP", "esc close"), ("\x1bOQ", "New World…"), ("\x1bOR", "esc close")])
def test_words_typed_over_a_dialog_reach_the_composer_and_run_nothing(cli, server, key, shown):
    with Terminal() as terminal:
        terminal.wait_for("scripted")
        terminal.type(key), terminal.wait_for(shown)
        type_at_a_pace(terminal, "do you know", 0.05)
        terminal.wait_for(lambda text: "do you know" in text and shown not in text)
    assert list(server.models) == ["scripted:latest"]


async def test_a_field_shows_the_end_of_a_text_that_is_longer_than_it(cli):
    async with running(cli.home, size=(140, 40)) as ui:
        await ui.press("ctrl+b")
        await ui.type("please remind me about tom and the be")
        await ui.press(*"ans")
        await ui.see("the beans")


async def test_escape_clears_a_search_of_memory_before_it_leaves(cli):
    cli.add("Our logo is green"), cli.add("Our van is blue")
    async with running(cli.home) as ui:
        await ui.press("ctrl+o", "slash", *"van")
        await ui.not_see("logo")
        await ui.press("escape")
        await ui.see("Our logo is green", "Our van is blue")


async def test_the_home_screen_marks_a_chat_that_holds_a_draft(cli, server):
    async with running(cli.home) as ui:
        await ui.send("hello")
        await ui.type("half a tho")
        await ui.press("ctrl+t")
        await ui.see("today · draft")


async def test_remember_says_how_to_reach_an_earlier_question(cli, server):
    async with running(cli.home) as ui:
        await ui.send("I live in Porto"), await ui.send("hello")
        await ui.press("ctrl+r")
        await ui.see("Shift+Tab reaches")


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


async def test_a_worlds_name_typed_in_the_world_menu_chooses_it(cli, server):
    cli.worlds("Orchard shed", "Orchard", "Office")
    async with running(cli.home) as ui:
        await ui.press("f2", *"orchard", "space", *"sh", "enter")
        await ui.see("Orchard shed ▾")
        await ui.press("f2", *"of", "backspace", *"rc", "enter")
        await ui.see("Orchard ▾")
        assert ui.chat.composer.text == "" and not server.chats


async def test_a_sentence_that_starts_like_a_worlds_name_reaches_the_composer_whole(cli):
    cli.worlds("Office")
    async with running(cli.home) as ui:
        await ui.press("f2", *"office", "space", *"party", "space", *"ideas")
        assert ui.chat.composer.text == "office party ideas" and ui.app.screen is ui.chat
        await ui.see("General ▾")


def test_an_enter_that_was_read_late_is_still_part_of_its_paste():
    catcher = BurstCatcher(SimpleNamespace(focused=TextArea(), is_headless=False, message_queue_size=0))

    def key(name, character, at):
        event = events.Key(name, character)
        event.time = at
        return event

    catcher.holds(key("a", "a", 10)), catcher.holds(key("b", "b", 10.03))
    assert not catcher._is_mid_paste(key("enter", "\r", 10.05))
    catcher.holds(key("c", "c", 10.031))
    assert catcher._is_mid_paste(key("enter", "\r", 10.05))


def test_a_name_that_no_world_has_is_offered_as_a_new_one(cli, server):
    with Terminal() as terminal:
        terminal.wait_for("scripted")
        terminal.type("\x1bOQ"), terminal.wait_for("New World…")
        type_at_a_pace(terminal, "kitchen", 0.05)
        terminal.wait_for("“kitchen”"), terminal.press("enter")
        terminal.wait_for("holds the memory"), terminal.press("enter")
        terminal.wait_for("kitchen ▾")
    assert not server.chats


@pytest.mark.parametrize("dialog", ["f1", "f2", "f3"])
@pytest.mark.parametrize("rest", [" 15 or so", "00, or so it is"])
async def test_a_sentence_that_a_dialog_interrupts_loses_no_space_or_digit(cli, server, dialog, rest):
    async with running(cli.home) as ui:
        await ui.press(*"9", dialog, *(character.replace(" ", "space") for character in rest))
        assert ui.chat.composer.text == f"9{rest}"
