"""Imports, exports and shared Worlds."""

import io
import json
import os
import tempfile
import zipfile
from contextlib import closing, contextmanager
from pathlib import Path
from unittest import mock

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from core.base import clock, limits
from core.exchange import formats, markdown, outlines
from core.exchange.importing import Import
from tests.support import sessions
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


def zipped(**members):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, value in members.items():
            archive.writestr(name, value if isinstance(value, bytes) else json.dumps(value))
    return packed.getvalue()


def test_notes_beside_a_chat_are_read_too(cli, tmp_path):
    write(tmp_path / "all/chat.json", chatgpt("a", "hello"))
    write(tmp_path / "all/launch.md", LAUNCH), write(tmp_path / "all/deeper/cafe.md", CAFE)
    assert counts(cli("import", tmp_path / "all")) == (1, 2, 0) and set(cli.texts("review")) == {LAUNCH, CAFE}


def test_notes_beside_a_session_go_to_its_world_and_its_tools_output_does_not(cli, tmp_path):
    cli.worlds("Shop")
    cli("world", "set", "Shop", "folder", tmp_path)
    project = tmp_path / "projects/shop"
    sessions.append(project / "s.jsonl", sessions.claude(tmp_path, "1", "user", "hello"))
    write(project / "launch.md", LAUNCH), write(project / "memory/cafe.md", CAFE)
    write(project / "s/tool-results/page.md", "The sofa is green")
    assert counts(cli("import", project.parent)) == (1, 2, 0)
    assert set(cli.texts("review", "--world", "Shop")) == {LAUNCH, CAFE}


def test_a_file_of_another_kind_among_notes_is_counted_and_named(cli, tmp_path):
    for name in ("launch.md", "contract.pdf", ".git/config"):
        write(tmp_path / "notes" / name, LAUNCH)
    done = cli("import", tmp_path / "notes")
    assert counts(done) == (0, 1, 1) and "contract.pdf" in done["problems"][0] and "library add" in done["problems"][0]


def test_a_chat_that_was_edited_since_the_last_import_becomes_its_new_branch(cli, tmp_path):
    cli("import", write(tmp_path / "1.json", [chatgpt("a", "hello", "Hi.", "The office is in Leeds", "Noted.")]))
    edited = ["hello", "Hi.", LAUNCH, "Good luck.", "thanks", "Any time."]
    cli("import", write(tmp_path / "2.json", [chatgpt("a", *edited)]))
    assert said(cli) == edited and cli.texts("review") == [LAUNCH]
    cli("import", tmp_path / "1.json")
    assert said(cli) == edited and len(cli("chat", "list")["chats"]) == 1


def test_an_edited_chat_that_was_carried_on_here_keeps_both_branches(cli, tmp_path):
    cli("import", write(tmp_path / "1.json", [chatgpt("a", "hello", "Hi.")]))
    cli.tell("said here", "--chat", 1)
    cli("import", write(tmp_path / "2.json", [chatgpt("a", "good day", "And to you.")]))
    assert (said(cli, 1), said(cli, 2)) == (["hello", "Hi.", "said here"], ["good day", "And to you."])


@settings(max_examples=20, suppress_health_check=list(HealthCheck))
@given(st.lists(st.lists(st.sampled_from(["ok", "hm"]), min_size=1, max_size=4), min_size=1, max_size=4))
@example([["hm"], ["ok"], ["hm", "ok"]])
def test_whatever_exports_of_a_chat_come_in_it_is_one_of_their_branches_whole(cli, tmp_path, branches):
    name = os.urandom(8).hex()
    for texts in branches:
        cli("import", write(tmp_path / "c.json", [chatgpt(name, *texts)]))
    (id,) = (chat["id"] for chat in cli("chat", "list")["chats"] if name in chat["title"])
    newest = list(dict.fromkeys(map(tuple, branches)))[-1]
    assert said(cli, id) in branches and tuple(said(cli, id)[: len(newest)]) == newest


@given(st.lists(st.integers(0, 8), min_size=1, max_size=8), st.data())
def test_of_any_tree_of_messages_the_shown_branch_is_read_from_its_root(picks, data):
    parents = {f"m{n}": f"m{pick % n}" if n else None for n, pick in enumerate(picks)}
    branch = [leaf := data.draw(st.sampled_from(list(parents)))]
    while parents[branch[0]]:
        branch.insert(0, parents[branch[0]])
    ids = data.draw(st.permutations(list(parents)))
    nodes = {id: chatgpt("a", id)["mapping"]["n0"] | {"parent": parents[id]} for id in ids}
    listed = [{"uuid": id, "parent_message_uuid": parents[id], "sender": "human", "text": id} for id in ids]
    for item in (
        {"mapping": nodes, "current_node": leaf},
        {"chat_messages": listed, "current_leaf_message_uuid": leaf},
    ):
        assert [message.text for message in formats.chat(item, clock.now()).messages] == branch


def test_a_zip_inside_a_zip_is_read_and_an_endless_nest_is_refused(cli, tmp_path):
    inner = zipped(**{"conversations.json": [chatgpt("a", "hello")]})
    (path := tmp_path / "export.zip").write_bytes(zipped(**{"User Online Activity/part-1.zip": inner}))
    assert counts(cli("import", path)) == (1, 0, 0)
    for _ in range(4):
        path.write_bytes(zipped(**{"again.zip": path.read_bytes()}))
    assert "Unpack it" in cli.error("import", path)


def test_a_broken_zip_among_others_is_named_and_the_rest_is_read(cli, tmp_path):
    whole = zipped(**{"conversations.json": [chatgpt("a", "hello")]})
    write(tmp_path / "parts/launch.md", LAUNCH)
    (tmp_path / "parts/1.zip").write_bytes(whole[:-30]), (tmp_path / "parts/2.zip").write_bytes(whole)
    done = cli("import", tmp_path / "parts")
    assert counts(done) == (1, 1, 1) and "1.zip" in done["problems"][0]


@pytest.mark.parametrize("given_as", ["manifest-1.json", "."])
def test_claudes_manifest_leads_to_its_parts_and_their_memory_files(cli, tmp_path, given_as):
    memories = {
        "memory_files": [{"path": "/areas/atlas.md", "content": f"---\nname: atlas\n---\n- {LAUNCH}\n- {CAFE}"}]
    }
    parts = {
        "conversations-000.zip": zipped(**{"conversations.json": [claude("a", "hello", "Hi.")]}),
        "memories-000.zip": zipped(**{"memories/me.json": memories}),
    }
    manifest = write(tmp_path / "export/manifest-1.json", {"data_files": [{"filename": name} for name in parts]})
    assert "Download" in cli.error("import", manifest)
    for name, data in parts.items():
        manifest.with_name(name).write_bytes(data)
    assert counts(cli("import", manifest.parent / given_as)) == (1, 2, 0) and set(cli.texts("review")) == {LAUNCH, CAFE}


def test_a_part_that_claudes_manifest_lists_and_is_missing_is_named(cli, tmp_path):
    listed = [{"filename": f"conversations-00{n}.zip"} for n in range(2)]
    manifest = write(tmp_path / "manifest.json", {"data_files": listed})
    (tmp_path / "conversations-000.zip").write_bytes(zipped(**{"conversations.json": [claude("a", "hello")]}))
    done = cli("import", manifest)
    assert counts(done) == (1, 0, 1) and "conversations-001.zip" in done["problems"][0]


def test_of_a_claude_chat_the_newest_branch_is_read_without_its_thinking(cli, tmp_path):
    chat = claude("a", "hello", "Hi.", "first try", "First answer.", "second try", "Second answer.", "more", "")
    for n, (message, parent) in enumerate(zip(chat["chat_messages"], "-0121456", strict=True)):
        message |= {"uuid": str(n), "parent_message_uuid": parent, "created_at": f"2024-03-13T15:0{n}:00Z"}
    cli("import", write(tmp_path / "conversations.json", [chat]))
    assert said(cli) == ["hello", "Hi.", "second try", "Second answer.", "more"]


@pytest.mark.parametrize(
    ("marked", "plain"),
    [
        ("It opens at nine.\ue200cite\ue202turn0search3\ue202turn0news1\ue201", "It opens at nine."),
        ('Visit \ue200entity\ue202["city","Porto","in Portugal"]\ue201 in May.', "Visit Porto in May."),
        ('Ask \ue200entity\ue202["people","Zo\\u00eb \\"Z\\" Ames",0]\ue201.', 'Ask Zoë "Z" Ames.'),
        ("See \ue200url\ue202the guide\ue202https://example.org\ue201.", "See the guide."),
        ("\ue203It is so.\ue204【4:0†source】", "It is so."),
    ],
)
def test_chatgpts_markers_become_plain_text(marked, plain):
    assert formats.chat(chatgpt("a", "hello", marked), clock.now()).messages[1].text == plain


def test_a_message_or_a_chat_past_its_limit_is_named_and_the_rest_comes_in(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MESSAGE_CHARACTERS", 1000)
    monkeypatch.setattr(limits, "IMPORT_CHAT_BYTES", 2**18)
    chats = [
        chatgpt("wordy", "hello", "x" * 1001, "still here"),
        chatgpt("only", "x" * 1001),
        chatgpt("vast", *["y" * 900] * 600),
        chatgpt("last", "goodbye"),
    ]
    done = cli("import", write(tmp_path / "conversations.json", chats))
    assert counts(done) == (2, 0, 3) and (said(cli, 1), said(cli, 2)) == (["hello", "still here"], ["goodbye"])
    assert all(
        name in why for name, why in zip(("Chat wordy", "Chat only", "Chat vast"), done["problems"], strict=True)
    )


@pytest.mark.parametrize(
    ("fact", "encoding"), [("Запуск назначен на 3 мая", "cp1251"), ("発売日は5月3日です", "shift_jis")]
)
def test_a_list_or_an_export_in_another_code_page_reads_as_it_was_saved(cli, tmp_path, fact, encoding):
    cli("import", write(tmp_path / "facts.txt", fact, encoding))
    assert cli.texts("review") == [fact]
    cli("import", write(tmp_path / "early.json", [chatgpt("a", fact)], encoding))
    cli("import", write(tmp_path / "late.json", [chatgpt("b", "hello", "word " * 30_000, fact)], encoding))
    assert said(cli, 1)[-1] == said(cli, 2)[-1] == fact


@pytest.mark.parametrize("shift", range(3))
def test_a_letter_that_a_block_of_a_large_export_cuts_in_two_is_whole(cli, tmp_path, shift):
    text = "x" * shift + "€" * 50_000
    cli("import", write(tmp_path / "c.json", [chatgpt("a", "hello", text)]))
    assert said(cli)[1] == text
