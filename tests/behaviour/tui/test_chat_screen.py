import json
import threading
from dataclasses import replace

import pytest
from textual import events

from core.store.chats import chats
from core.store.chats.conversation import Conversation
from core.store.chats.model import Chat, Message
from learners.encoders.encoder import MiniLM
from tests.support.pilot import running
from tests.support.server import DIE, HANG
from tui.screens.chat.answer_view import AnswerView

LAUNCH = "The launch is on 3 May"


async def test_a_fact_is_remembered_before_the_model_answers_and_one_key_undoes_it(cli, server):
    server.say(go := threading.Event(), "**Good** to know.")
    async with running(cli.home) as ui:
        await ui.send(LAUNCH, wait=False)
        await ui.see(f"Remembered: {LAUNCH} · in General", "Undo ^g")
        assert cli.texts() == [LAUNCH] and "Good" not in ui.text
        go.set()
        await ui.see("Good to know.", "window 2% full · 20 tok/s")
        await ui.press("ctrl+g")
        await ui.see(f"Undone: {LAUNCH}")
        assert cli.texts() == [] and ui.chat.composer.has_focus
        await ui.click("Restore")
        await ui.until(lambda: cli.texts() == [LAUNCH])


async def test_one_key_answers_the_first_open_question_and_the_target_advances(cli, server):
    async with running(cli.home) as ui:
        await ui.send("Always copy Dana on every invoice. I live in Porto.")
        await ui.see("Make it a rule? Always copy", "About you? I live in Porto · turns on personal memory")
        await ui.type("still typing")
        await ui.press("ctrl+n", "ctrl+r")
        await ui.see("Not remembered: Always copy", "Remembered: I live in Porto · in About you")
        assert cli.texts() == ["I live in Porto"] and ui.chat.composer.text == "still typing"


async def test_a_replacement_shows_old_and_new_and_offers_keep_both(cli, server):
    cli.add(LAUNCH)
    async with running(cli.home) as ui:
        await ui.send("The launch moved to 20 June")
        await ui.see("Replace? The launch is on 3 May → moved to 20 June", "Keep both ^s")
        await ui.press("shift+tab")
        await ui.see(f"It would replace “{LAUNCH}”")
        await ui.press("escape")
        await ui.press("ctrl+o")
        await ui.see("may have changed")
        await ui.press("escape", "ctrl+s")
        assert len(cli.texts()) == 2


async def test_an_older_line_takes_focus_and_its_letters(cli, server):
    cli.worlds("Atlas")
    async with running(cli.home) as ui:
        await ui.send(LAUNCH)
        await ui.send("hello")
        await ui.press("ctrl+g")
        assert cli.texts() == [LAUNCH]
        await ui.press("shift+tab", "k", "k", "w", "down", "enter")
        await ui.see("Atlas")
        await ui.press("u")
        assert cli.texts("set-aside", "--world", "Atlas") == [LAUNCH]


async def test_more_than_three_lines_fold(cli, server):
    async with running(cli.home) as ui:
        await ui.send(
            f"{LAUNCH}. Ines is our CFO. We host the API on Hetzner. The budget is 40k. Our office is in Leeds."
        )
        await ui.see("2 more")
        assert ui.text.count("✓") + ui.text.count("Remember?") == 3
        await ui.click("Show")
        assert ui.text.count("✓") + ui.text.count("Remember?") == 5


async def test_with_no_model_it_remembers_shows_matches_and_says_so(cli):
    async with running(cli.home) as ui:
        await ui.see("No model yet.", "25 MB", "Set up ^s")
        await ui.send(LAUNCH)
        await ui.press("ctrl+t")
        await ui.send("When is the launch?")
        await ui.see("No model is answering.", f"From memory: • {LAUNCH}")


async def test_pulling_a_model_shows_progress_and_can_be_cancelled_and_retried(cli, server):
    server.models, whole = {}, server.pull
    server.pull = [whole[0], HANG]
    async with running(cli.home) as ui:
        await ui.pilot.press("ctrl+s")
        await ui.see("50%", "Cancel ^s")
        await ui.pilot.press("ctrl+s")
        await ui.see("Cancelled.")
        server.pull = whole
        await ui.pilot.press("ctrl+s")
        await ui.see("qwen3:4b-instruct ▾")


async def test_stop_keeps_the_partial_answer_and_it_can_be_continued(cli, server):
    server.say("The first half", HANG)
    async with running(cli.home) as ui:
        await ui.send("Tell me a story", wait=False)
        await ui.see("The first half")
        await ui.press("escape")
        await ui.see("Stopped.")
        await ui.until(server.hung_up.is_set)
        await ui.send("/continue")
        assert server.chats[-1]["messages"][-2] == {"role": "assistant", "content": "The first half"}


async def test_a_broken_stream_keeps_what_arrived_and_can_be_retried(cli, server):
    server.say("The first half", DIE)
    async with running(cli.home) as ui:
        await ui.send("Tell me a story")
        await ui.see("The first half", "broke off")
        await ui.click("Retry")
        await ui.see("Very well.")
        assert [message.text for message in ui.chat.conversation.messages()] == ["Tell me a story", "Very well."]


async def test_an_answer_stays_until_a_retry_has_a_new_one(cli, server):
    server.say("The first answer."), server.say("oh dear", status=500), server.say("The second answer.")
    async with running(cli.home) as ui:
        await ui.send("hello")
        await ui.send("/retry")
        await ui.see("oh dear", "The first answer.")
        await ui.send("/retry")
        await ui.see("The second answer.")
        assert "first answer" not in ui.words + server.last_request
    assert [message["text"] for message in cli("chat", "show", 1)["chat"]["messages"]] == [
        "hello",
        "The second answer.",
    ]


async def test_the_request_equals_the_context_view(cli, server):
    cli.add(LAUNCH)
    cli.add("Always copy Dana on every invoice")
    async with running(cli.home, size=(120, 50)) as ui:
        await ui.send("hello")
        await ui.type("When is the launch?")
        await ui.press("f4")
        await ui.see("The request", "Matches “launch”")
        shown = ui.app.screen.view.body.content.plain.partition("The request\n")[2]
        await ui.press("escape", "enter")
    headings = [line for line in shown.splitlines() if line.endswith(" tokens")]
    sent = server.chats[-1]["messages"]
    assert [heading.split()[0] for heading in headings] == [message["role"] for message in sent]
    assert shown == "\n\n".join(
        f"{heading}\n{message['content']}" for heading, message in zip(headings, sent, strict=True)
    )


async def test_the_screen_never_waits_on_the_encoder(cli, server, monkeypatch):
    threads, read = set(), MiniLM.read
    monkeypatch.setattr(MiniLM, "read", lambda *arguments: threads.add(threading.current_thread()) or read(*arguments))
    async with running(cli.home) as ui:
        await ui.send(LAUNCH)
        await ui.press("ctrl+g", "f4", "escape", "ctrl+o", "left", "left", "r")
    assert threads and threading.main_thread() not in threads


async def test_a_chat_can_be_reopened_renamed_searched_and_deleted(cli, server):
    cli.tell(LAUNCH, "--after", "A quokka answer")
    cli.tell("Another chat")
    async with running(cli.home) as ui:
        await ui.press("ctrl+l", "slash", *"quokka")
        await ui.not_see("Another chat")
        await ui.press("enter")
        await ui.see("A quokka answer", f"Remembered: {LAUNCH}")
        assert ui.chat.composer.has_focus and "quokka" in ui.chat.query_one(".found").message.text
        await ui.send("/rename Plans")
        assert chats.get(1).title == "Plans"
        await ui.press("ctrl+l", "G", "d", "y", "escape")
        await ui.not_see("quokka")
        assert [chat.title for chat in chats.recent()] == ["Another chat"]


async def test_the_world_menu_makes_a_world_and_holds_the_switches(cli, server):
    cli("config", "set", "personal", "on")
    async with running(cli.home) as ui:
        await ui.press("f2")
        await ui.click("Personal context")
        await ui.click("New World…")
        await ui.send("Atlas")
        await ui.see("Atlas ▾")
        await ui.send(LAUNCH)
        assert cli.texts("memory", "--world", "Atlas") == [LAUNCH] and not chats.get(1).personal


async def test_changing_world_mid_chat_asks_before_it_moves_anything(cli, server):
    cli.worlds("Atlas")
    async with running(cli.home) as ui:
        await ui.send(LAUNCH)
        await ui.send("/world Atlas")
        await ui.click("Start a new chat there")
        await ui.see("Atlas ▾", "Recent chats")
        await ui.send("Ines is our CFO")
        await ui.send("/world General")
        await ui.click("Move this chat")
        await ui.until(lambda: len(cli.texts("memory", "--world", "General")) == 2)


async def test_the_model_can_be_switched_mid_chat_and_removed(cli, server):
    server.models["other:latest"] = {}
    async with running(cli.home) as ui:
        await ui.send("hello")
        await ui.press("f3")
        await ui.click("other")
        await ui.see("other ▾")
        await ui.send("again")
        assert [request["model"] for request in server.chats] == ["scripted:latest", "other"]
        await ui.press("f3")
        await ui.see("scripted")
        await ui.press("g", "d", "y")
        await ui.until(lambda: list(server.models) == ["other:latest"])


async def test_a_cloud_model_has_a_badge_and_one_notice_before_the_first_send(cli, server):
    server.models["big:cloud"] = {}
    cli.add(LAUNCH)
    async with running(cli.home, Chat(model="big:cloud")) as ui:
        await ui.see("cloud: memory is sent")
        await ui.send("When is the launch?")
        await ui.see("is not on this machine")
        assert not server.chats
        await ui.press("o")
        await ui.see("Very well.")
        assert "3 May" not in json.dumps(server.chats) and "memory is sent" not in ui.text


async def test_editing_an_earlier_message_loses_no_later_turn(cli, server):
    async with running(cli.home) as ui:
        await ui.send(LAUNCH)
        await ui.send("Ines is our CFO")
        ui.chat.transcript.turns[0].views[0].focus()
        await ui.press("e", "ctrl+u")
        await ui.send("The budget is 40k")
        await ui.see("Remembered: The budget is 40k")
    assert cli.texts() == ["The budget is 40k", "Ines is our CFO"]
    assert [[m.text for m in Conversation(chats.get(id)).messages(role="user")] for id in (1, 2)] == [
        ["The budget is 40k"],
        [LAUNCH, "Ines is our CFO"],
    ]
    assert cli("chat", "show", 2)["chat"]["messages"][2]["notes"][0]["text"] == "Ines is our CFO"


async def test_copying_needs_no_clipboard_program_and_thinking_folds(cli, server, monkeypatch):
    monkeypatch.setenv("PATH", "")
    server.say(
        "<thi", "nk>Let me ponder</th", "ink>Here:\n\n``", "`python\nprint(1)", "\n``", "`\n\nList<int> is done."
    )
    async with running(cli.home) as ui:
        await ui.send("code please")
        await ui.see("Thought for 3 words", "print(1)", "List<int> is done.")
        assert "ponder" not in ui.text and "`" not in ui.text
        await ui.press("shift+tab", "t", "y")
        await ui.see("Let me ponder")
        assert ui.app.clipboard == "print(1)\n"
        await ui.press("c")
        assert ui.app.clipboard.startswith("Here:")


async def test_the_composer_has_lines_history_and_a_draft_that_survives_a_restart(cli, server):
    async with running(cli.home) as ui:
        await ui.press("a", "ctrl+j", "b", "enter", "ctrl+t", "x", "up")
        assert ui.chat.composer.text == "a\nb"
        await ui.press("down")
    async with running(cli.home) as ui:
        assert ui.chat.composer.text == "x"


async def test_slash_commands_complete_and_the_palette_follows_the_state(cli, server, tmp_path):
    async with running(cli.home) as ui:
        assert "Fork this chat  /fork" not in [command.title for command in ui.app.get_system_commands(ui.chat)]
        await ui.press(*"/temp")
        await ui.see("never stored")
        await ui.press("enter")
        await ui.send(LAUNCH)
        await ui.send(f"/export {tmp_path}/chat.md")
        assert LAUNCH in (tmp_path / "chat.md").read_text() and chats.recent() == []
        assert "Fork this chat  /fork" in [command.title for command in ui.app.get_system_commands(ui.chat)]
        await ui.send("/nonsense")
        await ui.see("no command /nonsense")


async def test_keys_can_be_remapped_and_help_follows_the_focus(cli, server):
    cli.home.settings.set_entry("keys", "chat.undo", "f8")
    async with running(cli.home) as ui:
        await ui.send(LAUNCH)
        await ui.see("Undo f8")
        await ui.press("f8", "shift+tab", "k", "f1")
        await ui.see("Copy a code block")
        assert cli.texts() == []


async def test_one_key_masks_a_secret_and_one_says_it_was_no_correction(cli, server):
    async with running(cli.home) as ui:
        await ui.send("My wifi password is plum-Otter-42")
        await ui.see("holds a secret", "Mask it ^s")
        await ui.press("ctrl+s")
        await ui.not_see("Otter")
        await ui.send("too long")
        await ui.see("Noted: shorter, 1 of 3")
        await ui.press("ctrl+g")
        await ui.not_see("Noted")
        await ui.send("/correction")
        await ui.click("table  tables")
        await ui.see("Noted: table, 1 of 3")


async def test_one_key_accepts_a_better_world(cli, server):
    cli("world", "add", "Thesis", "--description", "My research on soil bacteria and fungi")
    async with running(cli.home) as ui:
        await ui.send("How do fungi affect bacteria in the soil?")
        await ui.see("may belong in Thesis", "Move ^s")
        await ui.press("ctrl+s")
        await ui.see("Thesis ▾")


async def test_ghost_text_and_follow_ups_come_from_earlier_prompts(cli, server):
    for _ in range(2):
        cli.tell("What are the risks?", "--chat", cli.tell("Draft the weekly update")["chat"])
    async with running(cli.home) as ui:
        await ui.press(*"Dra")
        assert ui.chat.composer.suggestion == "ft the weekly update"
        await ui.press("left")
        assert ui.chat.composer.suggestion == ""
        await ui.press("end", "tab", "enter")
        await ui.click("What are the risks?")
        assert server.chats[-1]["messages"][-1]["content"] == "What are the risks?"
        assert cli("learning", "show", "suggestions")["learners"][0]["examples"] == 2


async def test_passages_reach_the_model_only_when_added(cli, server):
    cli.tell("Which parser is good?", "--after", "The pest parser is a good library.")
    async with running(cli.home) as ui:
        await ui.send("Which parser library did you suggest last time?")
        await ui.see("in earlier chats", "pest parser")
        assert "pest" not in server.last_request
        await ui.press("ctrl+s")
        await ui.until(lambda: "pest" in server.last_request)


async def test_a_bare_remember_that_opens_an_editable_card(cli, server):
    server.say("Use Postgres.")
    async with running(cli.home) as ui:
        await ui.send("Suggest a database")
        await ui.send("remember that")
        await ui.see("Remember this")
        await ui.send(" Really.")
        await ui.see("Remembered: Use Postgres. Really.")


async def test_a_huge_paste_becomes_an_attachment(cli, server):
    async with running(cli.home) as ui:
        ui.chat.composer.post_message(events.Paste("word " * 200_000))
        await ui.see("Attached: pasted text (1,000,000 characters)")
        await ui.send("Summarise")
        await ui.see("too long for the model")


async def test_a_long_chat_mounts_few_messages_and_loads_earlier_ones_on_scroll(cli, server):
    cli.session.open()
    conversation = Conversation(Chat())
    for number in range(100):
        conversation.add(Message("user", f"Question {number}"))
        conversation.add(Message("assistant", f"Answer {number}"))
    async with running(cli.home) as ui:
        ui.chat.open(replace(conversation.chat))
        await ui.see("Answer 99")
        assert len(ui.chat.query(AnswerView)) < 12
        for _ in range(30):
            await ui.press("pageup")
            if "Question 80" in ui.text:
                break
        assert "Question 80" in ui.text
        await ui.send("One more")
        await ui.see("One more Very well.")
        assert len(ui.chat.query(AnswerView)) < 12


@pytest.mark.parametrize("text", ["see [/notes/x]", "ends with [/", "[@click=app.quit]list[int]"])
async def test_brackets_are_shown_as_typed_everywhere(cli, server, text):
    world = cli("world", "add", text)["world"]["id"]
    server.say(f"`{text}`\x1b[2J\x1b]0;title\x07")
    async with running(cli.home, Chat((world,)), size=(120, 30)) as ui:
        await ui.send(text)
        assert (
            ui.text.count(text[:20]) == 6 and "\x1b" not in ui.text
        )  # title and World, each in the sidebar too; message; answer
        await ui.send(f"/remember {text}")
        await ui.see(f"Remembered: {text} · in {text}")
        for keys in (["f2"], ["ctrl+l"], ["f4"], ["ctrl+o", "enter", "d"]):
            await ui.press(*keys)
            await ui.see(text)
            await ui.press(*["escape"] * len(keys))
        await ui.send(f"/world {text}{text}")
        await ui.see("There is no World called")
