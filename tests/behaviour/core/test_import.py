"""Imports, exports and shared Worlds."""

import json
import os
import tempfile
import zipfile
from contextlib import closing, contextmanager
from pathlib import Path
from unittest import mock

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from core.base import clock
from core.exchange import formats, markdown, outlines
from core.exchange.importing import Import
from tests.support.cli import Cli
from tests.support.exports import chatgpt, claude, write

CAFE, LAUNCH, MOVED = "Zoë manages our café", "The launch is on 3 May", "The launch moved to 20 June"


def counts(reply):
    return reply["chats"], reply["memories"], reply["skipped"]


def said(cli, id=1):
    return [message["text"] for message in cli("chat", "show", id)["chat"]["messages"]]


@contextmanager
def another_home():
    with tempfile.TemporaryDirectory() as folder, mock.patch.dict(os.environ, HEEDFUL_HOME=folder):
        cli = Cli()
        with closing(cli.session):
            yield cli


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize("shape", [chatgpt, claude])
def test_chats_become_searchable_and_their_facts_wait_in_review_with_their_dates(cli, tmp_path, shape, encoding):
    path = write(tmp_path / "conversations.json", [shape("a", CAFE, "Tom is your CTO.")], encoding)
    assert counts(cli("import", path)) == (1, 1, 0) and said(cli) == [CAFE, "Tom is your CTO."]
    (memory,) = cli("memory", "list", "--state", "review")["memories"]
    assert (memory["text"], memory["origin"], memory["created_at"] < "2025") == (CAFE, "imported", True)
    assert cli("search", "cafe")["passages"] and cli.texts() == []
    assert counts(cli("import", path)) == (0, 0, 0)


def test_only_the_shown_branch_of_a_chatgpt_chat_is_read(cli, tmp_path):
    chat = chatgpt("a", "hello", "hidden", "tool call", "reasoning", "look", "Fine.")
    nodes = {id: node["message"] for id, node in chat["mapping"].items()}
    nodes["n1"]["metadata"] = {"is_visually_hidden_from_conversation": True}
    nodes["n2"]["author"]["role"], nodes["n0"]["author"]["role"] = "tool", " User"
    nodes["n3"]["content"] = {"content_type": "thoughts", "thoughts": []}
    nodes["n4"]["content"]["parts"].insert(0, {"asset_pointer": "file"})
    chat["mapping"]["abandoned"] = {**chatgpt("b", "other branch")["mapping"]["n0"], "parent": "n0"}
    cli("import", write(tmp_path / "one.json", chat))
    assert said(cli) == ["hello", "look", "Fine."]


def test_one_odd_chat_is_skipped_and_counted_in_a_sharded_zip(cli, tmp_path):
    bare = chatgpt("b", "no times")
    del bare["create_time"], bare["current_node"], bare["mapping"]["n0"]["message"]["create_time"]
    with zipfile.ZipFile(tmp_path / "export.zip", "w") as archive:
        archive.writestr(
            "conversations-000.json",
            "\ufeff" + json.dumps([chatgpt("a", "half an emoji \udc00 \ud83d"), chatgpt("blank", " "), 7]),
        )
        archive.writestr("conversations-001.json", json.dumps([{"mapping": "rubbish"}, bare]))
        archive.writestr("user.json", '{"id": "x"}')
        archive.writestr("uploaded.md", "- not a memory\n- nor this")
    assert counts(cli("import", tmp_path / "export.zip")) == (2, 0, 4)


def test_a_later_fact_replaces_an_earlier_one_before_review(cli, tmp_path):
    cli("import", write(tmp_path / "c.json", [chatgpt("new", MOVED, time=1_710_000_000), chatgpt("old", LAUNCH)]))
    assert (cli.texts("review"), cli.texts("set-aside")) == ([MOVED], [LAUNCH])


def test_an_import_that_is_stopped_or_cut_off_can_be_resumed(cli, tmp_path):
    path = write(tmp_path / "c.json", [chatgpt(str(n), f"hello {n}") for n in range(1, 6)])
    steps = Import(cli.home, path).steps()
    next(steps), steps.close()
    assert "not whole JSON" in cli.error("import", write(tmp_path / "cut.json", path.read_text()[:-300]))
    cli("import", path)
    assert len(cli("chat", "list")["chats"]) == 5
    cli("import", write(path, [chatgpt("1", "hello 1", "and more")]))
    assert said(cli) == ["hello 1", "and more"]


def test_a_world_is_offered_for_an_imported_chat(cli, tmp_path):
    from core.store.chats import notes

    cli("world", "add", "Thesis", "--description", "My research on soil bacteria and fungi")
    cli("import", write(tmp_path / "c.json", [chatgpt("a", "How do fungi affect bacteria in the soil?")]))
    assert [(note.type, note.text) for note in notes.of_messages([1])[1]] == [("route", "Thesis")]


def test_memory_folders_lists_and_claudes_memories(cli, tmp_path):
    write(tmp_path / "m/MEMORY.md", "# Index\n- [CFO](cfo.md) - who\n- The sofa is green\n", "utf-16")
    write(tmp_path / "m/cfo.md", "---\nname: cfo\nmetadata:\n  type: feedback\n---\nInes is our CFO\n", "utf-8-sig")
    write(tmp_path / "m/broken.md", f"---\nname: [oops\n{CAFE}\n", "cp1252")
    write(tmp_path / "m/secret.md", "The wifi password is plum-Otter-42")
    write(tmp_path / "facts.txt", "Facts:\n1. The office is in Leeds\n\n* We bank with Monzo\n  since last year\n")
    write(
        tmp_path / "memories.json",
        [
            {
                "conversations_memory": "**Work**\n\nSam designs furniture.",
                "project_memories": {"p": "- The kiln is electric"},
            }
        ],
    )
    assert [counts(cli("import", tmp_path / name)) for name in ("m", "facts.txt", "memories.json")] == [
        (0, 3, 2),
        (0, 2, 0),
        (0, 2, 0),
    ]
    wanted = {
        "The sofa is green",
        "Ines is our CFO",
        CAFE,
        "The office is in Leeds",
        "We bank with Monzo since last year",
    }
    assert set(cli.texts("review")) == wanted | {"Sam designs furniture.", "The kiln is electric"}


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.json", "[" * 100_000, "nested"),
        ("a.json", '{"a": 1}', "nothing that"),
        ("a.json", "", "not whole JSON"),
        ("a.zip", "PK", "not a whole zip"),
        ("a.pdf", "%PDF-1", "not text"),
    ],
    ids=range(5),
)
def test_what_cannot_be_imported_names_the_cause(cli, tmp_path, name, content, cause):
    assert cause in cli.error("import", write(tmp_path / name, content))


def test_a_zip_that_expands_absurdly_is_refused(cli, tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("conversations.json", " " * 20_000_000)
    assert "times its size" in cli.error("import", tmp_path / "a.zip")


KEYS = st.sampled_from(
    [
        "mapping",
        "chat_messages",
        "message",
        "parent",
        "children",
        "author",
        "role",
        "content",
        "parts",
        "text",
        "sender",
        "current_node",
        "create_time",
    ]
)
ANYTHING = st.recursive(
    st.none() | st.floats() | st.sampled_from(["user", "human", "x", "text"]),
    lambda inner: st.lists(inner) | st.dictionaries(KEYS, inner),
    max_leaves=15,
)


@given(
    st.sampled_from(["mapping", "chat_messages"]),
    ANYTHING,
    st.lists(st.sampled_from(["---", "\n", "name: ", "- ", "#", "  ", "word", "[a](b.md)"])).map("".join),
)
def test_the_parsers_take_any_shape(key, value, text):
    chat = formats.chat({key: value}, clock.now())
    assert chat is None or all(message.text for message in chat.messages)
    assert "" not in outlines.facts(markdown.parse(text).body)
    assert markdown.parse(markdown.render(text, {"heedful": 1})).body == text.strip()


SAYINGS = st.sampled_from(
    [LAUNCH, MOVED, "I live in Porto", "too long", "Forget that the launch is on 3 May"]
) | st.text(min_size=1, max_size=20).filter(str.strip)


@settings(max_examples=8, suppress_health_check=list(HealthCheck))
@given(st.lists(st.tuples(SAYINGS, st.sampled_from(["General", "Atlas"]), st.booleans()), min_size=2, max_size=6))
def test_an_export_imports_into_an_empty_home_with_nothing_lost(steps):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "all.json"
        with another_home() as cli:
            cli.worlds("Atlas")
            cli("config", "set", "personal", "on")
            cli("advisor", "add", "Ada")
            for text, world, undo in steps:
                for note in cli.correct(f"{text} ", "--world", world, "--advisor", "Ada")["notes"] * undo:
                    cli("memory", "undo", note["memory"]) if "memory" in note else None
            cli("work")
            cli("export", path)
            before = cli("export"), cli("search", "launch"), cli("recall", "launch")
        with another_home() as cli:
            cli("import", path)
            assert (cli("export"), cli("search", "launch"), cli("recall", "launch")) == before
            assert counts(cli("import", path)) == (0, 0, 0) and cli("export") == before[0]


def test_an_export_joins_a_home_that_is_in_use_or_changes_nothing(cli, tmp_path):
    with another_home() as other:
        other.worlds("Atlas")
        other.tell(LAUNCH, "--world", "Atlas")
        other.tell(MOVED, "--world", "Atlas")
        other("export", tmp_path / "all.json")
    cli.worlds("Kitchen")
    cli.tell("Ines is our CFO")
    before = cli("export")
    assert (
        cli.error("import", write(tmp_path / "cut.json", (tmp_path / "all.json").read_text()[:-50]))
        and cli("export") == before
    )
    assert counts(cli("import", tmp_path / "all.json")) == (2, 2, 0)
    assert [cli.texts(state, "--world", "Atlas") for state in ("memory", "review", "set-aside")] == [
        [],
        [MOVED],
        [LAUNCH],
    ]
    cli("memory", "edit", 1, "Ines is our CEO")
    assert counts(cli("import", write(tmp_path / "own.json", before))) == (0, 0, 0)


def test_a_shared_world_leaves_out_what_is_private_and_waits_in_review(cli, tmp_path):
    atlas = ("--world", "Atlas")
    cli.worlds("Atlas")
    cli.tell(f"{LAUNCH}. Is zebra a good name?", *atlas)
    cli.add("I live in Porto", *atlas, "--about-you")
    cli("memory", "local-only", cli.add("The budget is 40k", *atlas))
    cli("memory", "set-aside", cli.add("The sofa is green", *atlas))
    [cli.correct("too long", *atlas) for _ in range(3)]
    assert [memory["text"] for memory in cli("share", "Atlas")["memories"]] == [LAUNCH]
    cli("share", "Atlas", tmp_path / "atlas.json", "--yes")
    assert "zebra" not in (tmp_path / "atlas.json").read_text()
    with another_home() as other:
        other("import", tmp_path / "atlas.json")
        assert (other.texts("review", *atlas), other.texts()) == ([LAUNCH], [])


def test_a_later_export_adds_the_messages_that_a_known_chat_lacks(cli, tmp_path):
    with another_home() as other:
        chat = other.tell("first")["chat"]
        other("export", tmp_path / "earlier.json")
        other.tell("second", "--chat", chat)
        other("export", tmp_path / "later.json")
    for name in ("earlier", "later", "later"):
        cli("import", tmp_path / f"{name}.json")
        cli("chat", "edit", 1, "edited")
    (chat,) = cli("chat", "list")["chats"]
    assert [message["text"] for message in cli("chat", "show", chat["id"])["chat"]["messages"]] == ["edited", "second"]


def test_an_export_changes_no_setting_that_was_chosen_here(cli, tmp_path):
    with another_home() as other:
        other("config", "set", "learn", "off")
        other("export", tmp_path / "all.json")
    cli("config", "set", "cloud-memory", "off")
    cli("import", tmp_path / "all.json")
    assert [cli("config", "get", key)["value"] for key in ("cloud-memory", "learn")] == ["off", "off"]
