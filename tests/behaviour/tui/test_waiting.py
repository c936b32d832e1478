"""What the chat says while a model is busy, and afterwards."""

import threading

from core.learning import routing
from tests.support.pilot import running
from tests.support.server import HANG


async def test_waiting_says_what_is_happening_and_the_answer_its_speed_and_room(cli, server):
    server.pages["/api/ps"] = {"models": []}
    server.say(read := threading.Event(), "<think>Let me see", thought := threading.Event(), "</think>Here it is.")
    async with running(cli.home) as ui:
        await ui.send("hello", wait=False)
        await ui.see("Loading the model… esc stops")
        del server.pages["/api/ps"]
        await ui.see("Reading the prompt… esc stops")
        read.set()
        await ui.see("Thinking…")
        thought.set()
        await ui.see("Thought for 3 words", "Here it is.", "window 2% full · 20 tok/s")
        assert "esc stops" not in ui.text
        await ui.press("ctrl+t")
        await ui.not_see("tok/s")


async def test_escape_before_the_first_token_says_so_and_offers_a_retry(cli, server):
    server.say(HANG)
    async with running(cli.home) as ui:
        await ui.send("hello", wait=False)
        await ui.until(server.asked.is_set)
        await ui.press("escape")
        await ui.see("hello", "Stopped before it answered.")
        await ui.until(server.hung_up.is_set)
        await ui.click("Retry")
        await ui.see("Very well.")
        assert "Stopped" not in ui.text


async def test_a_message_that_the_next_one_overtook_says_that_it_was_not_answered(cli, server):
    server.say(HANG)
    async with running(cli.home) as ui:
        await ui.send("hello", wait=False)
        await ui.until(server.asked.is_set)
        await ui.send("are you there")
        await ui.see("hello · Stopped before it answered.", "Very well.")
        assert "Retry" not in ui.text


async def test_advice_on_getting_a_model_gives_way_once_there_is_one(cli, server):
    server.models = {}
    async with running(cli.home) as ui:
        await ui.send("hello")
        await ui.see("No model is answering.")
        await ui.press("ctrl+s")
        await ui.see("The model is ready now.")
        assert "No model" not in ui.text
        await ui.click("Retry")
        await ui.see("Very well.")
        assert "Not answered" not in ui.text


async def test_a_chat_whose_first_message_is_still_being_stored_is_not_taken_for_deleted(cli, server, monkeypatch):
    storing, stored = threading.Event(), threading.Event()
    monkeypatch.setattr(routing, "observe", lambda *_: (storing.set(), stored.wait(30), [])[-1])
    async with running(cli.home) as ui:
        await ui.send("hello", wait=False)
        await ui.until(storing.is_set)
        ui.chat.memory_changed()
        await ui.pilot.pause(0.2)
        stored.set()
        await ui.see("hello", "Very well.")
        assert ui.chat.conversation.chat.id == 1


async def test_a_chat_that_was_left_unanswered_says_so_when_it_is_opened_again(cli, server):
    server.say(HANG)
    async with running(cli.home) as ui:
        await ui.send("hello", wait=False)
        await ui.until(server.asked.is_set)
        await ui.press("ctrl+t", "ctrl+l")
        await ui.see("hello")
        await ui.press("enter")
        await ui.see("Not answered.")
        await ui.click("Retry")
        await ui.see("Very well.")
        assert "Not answered." not in ui.words
