"""Both APIs, under every fault that a server can have."""

import asyncio
import os
import shutil
import subprocess
import sys
import threading
from fnmatch import fnmatch
from itertools import pairwise
from unittest import mock

import keyring
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.base import keyrings
from core.base.errors import HeedfulError, ModelError
from core.base.progress import Progress
from core.llm import endpoints, keys, private_ollama, refusals, transport
from core.llm.addresses import is_cloud_name, ollama_url
from core.llm.ollama_provider import OllamaProvider
from core.llm.provider import Chunk
from core.llm.server import LocalServer, private_program
from core.llm.thinking import ThinkingSplitter
from core.upkeep import setup
from tests.support.cli import PROGRAM, files_holding, free_address, run_program
from tests.support.exports import write
from tests.support.server import DIE, HANG

KEY = "made-up-key-0001"


@pytest.fixture(params=["ollama", "openai"])
def ask(request, cli, server, monkeypatch):
    monkeypatch.setattr(transport, "RETRY_PAUSES", (0, 0))
    cli("provider", "add", "own", server.url, "--kind", request.param)
    return lambda text="hello", *options: cli.raw("ask", "--model", "scripted@own", *options, text)


def stored(cli, reply):
    return [(message["text"], message["status"]) for message in cli("chat", "show", reply["chat"])["chat"]["messages"]]


def test_an_answer_is_streamed_and_stored(ask, cli):
    assert stored(cli, ask()) == [("hello", "done"), ("Very well.", "done")]


@pytest.mark.parametrize(
    ("ending", "said"),
    [
        ([DIE], "broke off"),
        ([], "broke off"),
        ([{"error": "out of memory"}], "out of memory"),
        ([b"data: <html>"], "not a model's answer"),
        ([HANG], "stopped responding"),
    ],
)
def test_a_stream_that_fails_keeps_the_message_the_memory_and_the_partial_answer(
    ask, cli, server, monkeypatch, ending, said
):
    monkeypatch.setattr(transport, "SILENCE_SECONDS", 1 if HANG in ending else 30)
    server.say("The first half", *ending, done=False)
    reply = ask("The launch is on 3 May")
    assert said in reply["error"] and reply["answer"] == "The first half" and reply["notes"][0]["type"] == "remembered"
    assert stored(cli, reply) == [("The launch is on 3 May", "done"), ("The first half", "broken")]


@pytest.mark.parametrize(
    ("status", "said", "tries"),
    [
        (307, "redirects", 1),
        (401, "API key", 1),
        (402, "out of credit (402): oh dear", 1),
        (403, "does not allow that (403): oh dear", 1),
        (404, "cannot serve scripted (404): oh dear", 1),
        (412, "too old", 1),
        (413, "context-window setting", 1),
        (429, "busy", 3),
        (500, "oh dear", 1),
        (502, "oh dear", 3),
        (503, "busy", 3),
    ],
)
def test_each_refusal_names_the_next_step_and_only_a_busy_server_is_retried(ask, server, status, said, tries):
    for _ in range(3):
        server.say("oh dear", status=status)
    assert said in ask()["error"] and len(server.chats) == tries


@pytest.mark.parametrize(
    ("status", "body", "headers", "said"),
    [
        (429, {"error": {"message": "Pay up", "code": "insufficient_quota"}}, {}, "out of credit (429): Pay up."),
        (429, "later", {"retry-after": "30.5"}, "busy"),
        (429, "later", {"retry-after-ms": "30000"}, "busy"),
        (400, [{"error": {"code": 400, "message": "In a list"}}], {}, "reported: In a list."),
        (400, {"object": "error", "message": "At the top"}, {}, "reported: At the top."),
        (400, {"error": {"message": "It exceeds the context size"}}, {}, "context-window setting"),
        (401, {"error": "unauthorized", "signin_url": "https://example.invalid"}, {}, "ollama signin"),
    ],
)
def test_a_refusal_that_waiting_will_not_mend_is_read_and_not_retried(ask, server, status, body, headers, said):
    server.say(body, status=status, headers=headers)
    assert said in ask()["error"] and len(server.chats) == 1


def test_a_unicode_line_break_in_an_answer_is_only_text(ask, server):
    server.say("one\u2028two\x85three")
    assert ask()["answer"] == "one\u2028two\x85three"


def test_the_prompt_and_the_longest_answer_fit_the_window_together(ask, cli, server):
    text = "word " * 2500
    ask(text)
    limit = server.chats[0].get("max_tokens") or server.chats[0]["options"]["num_predict"]
    assert 1024 <= limit <= 4096 - 2500


def test_a_cloud_model_is_known_by_its_tag_and_has_a_hosts_window(cli, server):
    assert [is_cloud_name(name) for name in ("a:cloud", "a:7b-cloud", "my-cloud")] == [True, True, False]
    server.models["relayed:latest"] = {"remote_host": "elsewhere", "model_info": {"x.context_length": 100_000}}
    assert asyncio.run(cli.home.models.ready("relayed")).window == 32_768


def test_a_retry_can_succeed(ask, server):
    server.say(status=503)
    assert ask()["answer"] == "Very well."


def test_an_empty_answer_is_said_to_be_one(ask, server):
    server.say()
    assert "empty answer" in ask()["error"]


def test_a_proxy_never_gets_loopback_traffic(ask, monkeypatch):
    for name in ("HTTP_PROXY", "ALL_PROXY", "http_proxy"):
        monkeypatch.setenv(name, f"http://{free_address()}")
    assert ask()["answer"] == "Very well."


def test_a_key_goes_only_to_its_own_server_and_into_no_file_or_error(ask, cli, server, folder, monkeypatch):
    monkeypatch.setenv("OLLAMA_API_KEY", "for-another-host")
    monkeypatch.setenv("HEEDFUL_KEY_OWN", KEY)
    server.say(f"bad key {KEY}", status=400)
    assert KEY not in ask()["error"]
    assert {headers.get("authorization") for _, headers in server.seen} == {f"Bearer {KEY}"}
    server.seen.clear()
    cli("ask", "hello")
    assert {headers.get("authorization") for _, headers in server.seen} == {None} and files_holding(folder, KEY) == []


def test_an_image_goes_to_a_model_that_sees(ask, server, tmp_path):
    server.models["scripted:latest"] = {"capabilities": ["completion", "vision"]}
    (tmp_path / "a.png").write_bytes(b"\x89PNG\r\n\x1a\n")
    ask("What is this?", "--attach", tmp_path / "a.png")
    assert "iVBORw0KGgo=" in server.last_request


def test_a_model_that_cannot_see_or_think_is_not_asked_to(cli, server, tmp_path):
    (tmp_path / "a.png").write_bytes(b"\x89PNG\r\n\x1a\n")
    assert "cannot see" in cli.error("ask", "--attach", tmp_path / "a.png", "What is this?")
    server.models["wise:latest"] = {"capabilities": ["completion", "thinking"]}
    cli("world", "set", "General", "options", "think=on")
    for model in ("scripted", "wise"):
        cli("ask", "--model", model, "hello")
    cli("world", "set", "General", "options", "think=low")
    cli("ask", "--model", "wise", "hello")
    assert [request.get("think") for request in server.chats] == [None, True, "low"]


def test_a_stopped_server_and_a_missing_model_each_name_the_next_step(cli, server):
    assert "heedful setup --model absent" in cli.error("ask", "--model", "absent", "hello")
    cli.add("The launch is on 3 May")
    server.stop()
    reply = cli.raw("ask", "When is the launch?")
    assert server.url in reply["error"] and "heedful setup" in reply["error"] and reply["memories"] == [1]


def test_setup_picks_an_installed_model_that_can_chat_and_is_not_in_the_cloud(cli, server):
    server.models = {"big:cloud": {}, "embed:latest": {"capabilities": ["embedding"]}, "fine:latest": {}}
    assert cli("setup", "--yes") == {"model": "fine:latest"}
    assert not any(path == "/api/pull" for path, _ in server.seen)


def test_setup_asks_before_it_pulls(cli, server):
    server.models = {}
    assert "2.5 GB" in cli.error("setup")
    assert cli("setup", "--yes") == {"model": setup.RECOMMENDED}


def test_setup_falls_back_to_hugging_face_when_the_library_cannot_be_reached(cli, server, monkeypatch):
    async def imported(_, repository):
        server.models[setup.local_name(f"hf:{repository}") + ":latest"] = {}
        yield Progress("Importing")

    monkeypatch.setattr(setup, "_import", imported)
    server.models, server.pull = {}, [{"error": "pull model manifest: dial tcp: no such host"}]
    assert cli("setup", "--yes") == {"model": "smollm2-360m-instruct:latest"}
    assert "cannot be reached" in cli.error("setup", "--yes", "--model", "named-by-the-user")


def test_an_ollama_that_does_not_convert_weights_is_given_a_converted_model(cli, server, monkeypatch, tmp_path):
    async def fetch(repository, names, folder, step):
        [write(folder / name, "weights") for name in names]
        server.pull = [{"status": "success"}]
        yield Progress(step)

    monkeypatch.setattr(setup, "paths", mock.Mock(cache_folder=lambda: tmp_path))
    monkeypatch.setattr(setup.downloads, "file_names", lambda _: ["model.safetensors"])
    monkeypatch.setattr(setup.downloads, "fetch", fetch)
    monkeypatch.setattr(OllamaProvider, "create", mock.AsyncMock(side_effect=ModelError("It takes only GGUF.")))
    server.models, server.pull = {}, [{"error": "pull model manifest: dial tcp: no such host"}]
    assert cli("setup", "--yes")["model"].endswith("-GGUF:latest")
    assert "hf.co/OWNER/NAME" in cli.error("model", "pull", "hf:some/model")


def test_an_installed_ollama_that_is_stopped_is_started(cli, tmp_path, monkeypatch):
    program = tmp_path / "ollama"
    program.write_text(f'#!/bin/sh\necho "$1 $OLLAMA_HOST" > {tmp_path}/called\n')
    program.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("HEEDFUL_CACHE", str(tmp_path / "cache"))
    assert "server.log" in cli.error("model", "list")
    assert (tmp_path / "called").read_text().strip() == f"serve http://{os.environ['OLLAMA_HOST']}"


@pytest.mark.parametrize(
    ("host", "url"),
    [
        ("", "http://127.0.0.1:11434"),
        ("0.0.0.0", "http://127.0.0.1:11434"),
        (":8000", "http://127.0.0.1:8000"),
        ("::", "http://[::1]:11434"),
        ("https://box/x/", "https://box:443/x"),
        ("ollama.com", "https://ollama.com:443"),
        ("ollama.com:8000", "http://ollama.com:8000"),
    ],
)
def test_ollama_host_is_read_as_ollama_reads_it(host, url):
    assert ollama_url(host) == url


def test_a_server_that_is_not_on_loopback_is_a_cloud(cli):
    cli("provider", "add", "far", "https://models.invalid")
    assert asyncio.run(cli.home.models.expected("any@far")).remote


@given(st.lists(st.integers(0, 30)))
def test_a_think_block_is_split_off_however_it_is_chunked(cuts):
    text, splitter = "<think>a < b</think>So <b> it is", ThinkingSplitter()
    edges = [0, *sorted(cuts), len(text)]
    chunks = [splitter.split(Chunk(text[a:b])) for a, b in pairwise(edges)] + [splitter.split(Chunk(finish="done"))]
    assert ("".join(c.thinking for c in chunks), "".join(c.text for c in chunks)) == ("a < b", "So <b> it is")


@pytest.mark.parametrize("backend", ["fail", "null"])
def test_with_no_keyring_a_key_is_refused_and_the_variable_is_named(cli, folder, backend):
    cli("provider", "add", "own", "http://127.0.0.1:1")
    done = run_program(
        "provider", "key", "own", input=KEY, env={"PYTHON_KEYRING_BACKEND": f"keyring.backends.{backend}.Keyring"}
    )
    assert done.returncode and "HEEDFUL_KEY_OWN" in done.stderr and files_holding(folder, KEY) == []


def test_a_keyring_that_hangs_is_given_up_on(monkeypatch):
    release = threading.Event()
    monkeypatch.setattr(keyrings, "PATIENCE_SECONDS", 0.05)
    monkeypatch.setattr(keyring, "set_password", lambda *_: release.wait())
    with pytest.raises(HeedfulError, match="HEEDFUL_KEY_OWN"):
        keys.store("own", "http://127.0.0.1:1", KEY)
    release.set()


def test_an_address_may_not_hold_a_key(cli):
    with pytest.raises(HeedfulError, match="keyring"):
        endpoints.add(cli.home.settings, "own", "openai", "http://me:key@127.0.0.1:1")


@pytest.mark.skipif(
    not (shutil.which("gnome-keyring-daemon") or (os.environ.get("CI") and sys.platform == "linux")),
    reason="needs gnome-keyring",
)
def test_a_key_is_kept_in_a_real_secret_service(cli, server, tmp_path):
    cli("provider", "add", "own", server.url)
    script = "printf pw | gnome-keyring-daemon --unlock --components=secrets >/dev/null; "
    script += f"echo {KEY} | {PROGRAM} provider key own && {PROGRAM} model list --provider own"
    own = {name: str(tmp_path) for name in ("HOME", "XDG_DATA_HOME", "XDG_RUNTIME_DIR")}
    environment = {**os.environ, **own, "PYTHON_KEYRING_BACKEND": "keyring.backends.SecretService.Keyring"}
    with (tmp_path / "output").open("w") as output:
        done = subprocess.run(
            ["dbus-run-session", "sh", "-c", script], env=environment, stdout=output, stderr=output, timeout=120
        )
    assert done.returncode == 0, (tmp_path / "output").read_text()
    assert server.seen[-1][1]["authorization"] == f"Bearer {KEY}" and files_holding(tmp_path, KEY) == []


def test_a_mistyped_model_does_not_stick_to_the_chat(cli, server):
    chat = cli("ask", "hello")["chat"]
    assert "typo" in cli.error("ask", "--chat", chat, "--model", "typo", "hello")
    assert cli("ask", "--chat", chat, "hello")["answer"] == "Very well."


def test_a_limits_figures_are_shown_and_a_secret_beside_them_is_not(ask, server):
    server.say("Too large on tokens per minute: Limit 6000, Requested 10338. The password is plum-Otter-42", status=413)
    error = ask()["error"]
    assert "Limit 6000, Requested 10338" in error and "Otter" not in error


def test_a_hosted_models_window_can_be_lowered_and_raised(cli, server):
    server.models["big:cloud"] = {"model_info": {"x.context_length": 100_000}}
    for wanted, window in ((4096, 4096), (64_000, 64_000), (200_000, 100_000)):
        cli("config", "set", "context-window", wanted)
        assert asyncio.run(cli.home.models.ready("big:cloud")).window == window


@pytest.mark.parametrize("is_own", [True, False])
def test_a_401_from_another_machine_asks_for_a_key_and_not_for_signing_in(is_own):
    refusal = refusals.RefusalError(401, '{"error": "unauthorized", "signin_url": "https://example.invalid"}')
    said = str(refusals.explain(refusal, "https://models.invalid:443", "any", None, is_own=is_own))
    assert "signin" not in said and "key" in said


@pytest.mark.parametrize(
    ("pieces", "text", "thinking"),
    [
        (["Let me see.", "</thi", "nk>\n\nIt is four."], "It is four.", "Let me see."),
        (["Close it with `</think>`."], "Close it with `</think>`.", ""),
        (["It writes <think> and </think> round it."], "It writes <think> and </think> round it.", ""),
        (["So a <", "/"], "So a </", ""),
    ],
)
def test_a_closing_think_tag_alone_ends_the_reasoning_unless_it_is_spoken_of(ask, cli, server, pieces, text, thinking):
    server.say(*pieces)
    reply = ask()
    answer = cli("chat", "show", reply["chat"])["chat"]["messages"][-1]
    assert (reply["answer"].strip(), answer["text"].strip(), answer["thinking"]) == (text, text, thinking)


def test_reasoning_that_never_ends_gets_a_notice_and_is_kept(ask, cli, server):
    server.say("<think>Let me", " see")
    reply = ask()
    assert "before it came to an answer" in reply["error"]
    assert cli("chat", "show", reply["chat"])["chat"]["messages"][-1]["thinking"] == "Let me see"


@pytest.fixture
def conda(monkeypatch, tmp_path):
    """Stands in for conda-forge. Returns what it is asked to solve."""
    import rattler

    async def install(records, place, **_):
        (place / "bin").mkdir(parents=True)
        (place / "bin" / private_program().name).write_text("the newest")

    monkeypatch.setattr(private_ollama, "private_program", lambda: tmp_path / "program/bin" / private_program().name)
    monkeypatch.setattr(rattler, "solve", mock.AsyncMock())
    monkeypatch.setattr(rattler, "install", install)
    return rattler.solve


async def test_apple_silicon_is_given_a_build_that_exists_and_never_a_cuda_one(conda, monkeypatch):
    from rattler import MatchSpec

    monkeypatch.setattr("platform.system", lambda: "Darwin")
    monkeypatch.setattr("platform.machine", lambda: "arm64")
    assert [step async for step in private_ollama.install()]
    (spec,) = conda.call_args.args[1]
    assert [fnmatch(build, MatchSpec(spec).build) for build in ("cpu_h1a2b_0", "cuda_129h3c_0")] == [True, False]


@pytest.mark.parametrize("is_private", [True, False])
def test_a_model_that_is_too_new_has_only_the_private_ollama_upgraded(cli, server, conda, monkeypatch, is_private):
    server.pull, newer = [{"error": "pull model manifest: 412: It requires a newer version of Ollama."}], server.pull
    monkeypatch.setattr(LocalServer, "is_private", lambda _: is_private)
    monkeypatch.setattr(LocalServer, "stop", lambda _: setattr(server, "pull", newer))
    reply = cli.raw("model", "pull", "newest")
    assert conda.called == ("newest:latest" in server.models) == is_private
    assert "error" not in reply if is_private else "Upgrade it from" in reply["error"]
