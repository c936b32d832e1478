"""The ways in which servers of the chat completions API differ."""

import asyncio

import pytest

MODEL = "scripted:latest@own"


@pytest.fixture
def ask(cli, server):
    cli("provider", "add", "own", server.url)
    return lambda *options: cli.raw("ask", "--model", MODEL, *options, "hello")


def delta(finish=None, **fields):
    return {"choices": [{"delta": fields, "finish_reason": finish}]}


def test_roles_still_alternate_after_a_turn_that_failed(ask, server):
    server.say("oh dear", status=500)
    ask("--chat", ask()["chat"])
    assert [(m["role"], m["content"]) for m in server.chats[-1]["messages"]][1:] == [("user", "hello\n\nhello")]


@pytest.mark.parametrize(
    ("ending", "said"),
    [
        (delta("content_filter"), "content filter"),
        (delta("error"), "failed"),
        ({"choices": [], "x_groq": {"error": "over capacity"}}, "over capacity"),
        (b'error: {"message": "slot unavailable"}', "slot unavailable"),
    ],
)
def test_an_answer_that_the_server_stopped_is_not_taken_for_whole(ask, server, ending, said):
    server.say("The first half", ending)
    reply = ask()
    assert said in reply["error"] and reply["answer"] == "The first half"


def test_an_error_sent_as_plain_json_under_200_is_shown(ask, server):
    server.say(b'{"error": "No models loaded"}', done=False)
    assert "No models loaded" in ask()["error"]


def test_comments_refusals_and_typed_parts_are_read(ask, cli, server):
    parts = [{"type": "thinking", "thinking": [{"type": "text", "text": "Hmm"}]}, {"type": "text", "text": "Well. "}]
    server.say(b": keep-alive", delta(content=parts), delta(refusal="I cannot."))
    answer = cli("chat", "show", ask()["chat"])["chat"]["messages"][-1]
    assert (answer["text"], answer["thinking"]) == ("Well. I cannot.", "Hmm")


def test_an_optional_field_that_is_refused_is_left_out_from_then_on(ask, server):
    server.say({"detail": [{"loc": ["body", "stream_options"], "msg": "Extra inputs"}]}, status=422)
    assert ask()["answer"] == ask()["answer"] == "Very well."
    assert ["stream_options" in request for request in server.chats] == [True, False, False]


def test_options_go_by_each_servers_name_for_them(ask, cli, server):
    cli("world", "set", "General", "options", "think=off repeat_penalty=1.1")
    ask()
    assert server.chats[0]["chat_template_kwargs"] == {"enable_thinking": False}
    assert server.chats[0]["repeat_penalty"] == server.chats[0]["repetition_penalty"] == 1.1


LOADED = {"key": "scripted:latest", "loaded_instances": [{"config": {"context_length": 2048}}]}


@pytest.mark.parametrize(
    ("entry", "pages", "sees"),
    [
        ({"max_model_len": 2048}, {}, True),
        ({"context_length": 2048, "architecture": {"input_modalities": ["text"]}}, {}, False),
        ({"max_context_length": 2048, "capabilities": {"vision": True}}, {}, True),
        (
            {"owned_by": "llamacpp"},
            {"/props": {"default_generation_settings": {"n_ctx": 2048}, "modalities": {"vision": False}}},
            False,
        ),
        ({}, {"/api/v1/models": {"models": [LOADED | {"capabilities": {"vision": False}}]}}, False),
    ],
)
def test_the_window_and_sight_are_found_where_each_server_gives_them(ask, cli, server, entry, pages, sees):
    server.models["scripted:latest"], server.pages = entry, pages
    facts = asyncio.run(cli.home.models.ready(MODEL))
    assert (facts.window, facts.sees) == (2048, sees)


def test_an_option_of_the_users_that_is_refused_is_named_and_not_dropped(ask, cli, server):
    cli("world", "set", "General", "options", "seed=7")
    server.say({"detail": [{"loc": ["body", "seed"], "msg": "Extra inputs"}]}, status=422)
    assert "seed: Extra inputs" in ask()["error"] and len(server.chats) == 1


def test_an_empty_data_line_is_a_keep_alive(ask, server):
    server.say("A ", b"data:", b"data: ", b"event: ping", "B")
    assert ask()["answer"] == "A B"


@pytest.mark.parametrize("listing", [{"error": "no such page"}, "<html>", {"data": [7]}])
def test_a_server_with_no_working_list_of_models_still_chats(ask, server, listing):
    server.pages["/v1/models"] = listing
    assert ask()["answer"] == "Very well."


def test_llama_cpps_router_is_asked_about_the_chosen_model(ask, server):
    server.models["scripted:latest"] = {"owned_by": "llamacpp"}
    ask()
    assert "/props?model=scripted%3Alatest" in dict(server.seen)
