"""A scope as a folder of Markdown files, both ways."""

import os
import shutil

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from core.exchange import markdown, memory_files, mirror_writing, mirrors, syncing
from core.store import worlds
from tests.support.cli import files_holding
from tests.support.exports import write
from tests.support.pilot import running

LAUNCH = "The launch is on 3 May"


@pytest.fixture
def place(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(syncing, "SETTLE_SECONDS", 0)
    cli.add(LAUNCH)
    cli("mirror", "--world", "General", tmp_path / "mirror")
    return tmp_path / "mirror"


def files(place):
    return sorted(path for path in place.glob("*.md") if path.name != "MEMORY.md")


def test_each_memory_in_force_has_a_file_with_a_safe_stable_name_and_a_line_in_the_index(cli, place):
    id = cli.add("../../etc/passwd\n---\n[x](y) CON")
    index, (_, path) = (place / "MEMORY.md").read_text(), files(place)
    assert "Generated" in index and LAUNCH in index and index.count("\n- ") == 2 and path.name.startswith(f"fact-{id}-")
    cli("memory", "edit", id, "Zabaleta is here")
    assert "Zabaleta" in path.read_text()
    cli("memory", "delete", "--yes", id)
    assert files_holding(place, "Zabaleta") == [] and len(files(place)) == 1


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_editing_adding_and_removing_files_changes_memory(cli, place, encoding):
    (path,) = files(place)
    write(path, path.read_text().replace("3 May", "4 May, at the café"), encoding)
    write(place / "mine.md", "Zoë is our CFO\n", encoding)
    assert len(cli("sync")["changes"]) == 2 and cli.show(1)["text"].endswith("café") and "Zoë is our CFO" in cli.texts()
    path.unlink()
    cli("sync")
    assert cli.texts() == ["Zoë is our CFO"] and cli.show(1)["state"] == "set-aside"


def test_a_missing_or_emptied_folder_sets_nothing_aside(cli, place):
    shutil.rmtree(place)
    assert "missing" in cli("sync")["problems"][0]
    place.mkdir()
    cli("sync")
    assert cli.texts() == [LAUNCH] and len(files(place)) == 1


def test_if_both_sides_changed_both_are_kept(cli, place):
    (path,) = files(place)
    path.write_text("The launch is on 5 May")
    cli("memory", "edit", 1, "The launch is on 6 May")
    cli("sync")
    assert (cli.texts(), cli.texts("review")) == (
        ["The launch is on 6 May"],
        ["The launch is on 5 May"],
    ) and "6 May" in path.read_text()


def test_a_secret_in_a_file_is_moved_out_and_the_user_is_told(cli, place):
    files(place)[0].write_text("The wifi password is plum-Otter-42")
    assert "held a secret" in cli("sync")["problems"][0]
    assert files_holding(place, "otter") == [] and cli.texts() == [LAUNCH] and LAUNCH in files(place)[0].read_text()


def test_an_editors_habits_lose_nothing(cli, place, monkeypatch):
    (path,) = files(place)
    (place / f".{path.name}.tmp~").write_text("swap")
    for half in ("", "---\nheedful: 1\nda"):
        path.write_text(half)
        cli("sync")
        assert cli.texts() == [LAUNCH] and path.read_text() == half
    path.unlink()
    with monkeypatch.context() as patch:  # the new file arrives a moment after the old one went
        patch.setattr(syncing.time, "sleep", lambda _: path.write_text(markdown.render(LAUNCH, {"heedful": 1})))
        cli("sync")
    path.rename(place / "renamed.md")
    cli("sync")
    assert (cli.texts(), cli.texts("set-aside"), files(place)) == ([LAUNCH], [], [place / "renamed.md"])


def test_files_that_heedful_did_not_write_or_adopt_are_never_touched(cli, tmp_path):
    theirs = write(tmp_path / "notes/deadline-1.md", "My own notes")
    cli.add(LAUNCH)
    cli("mirror", "--world", "General", theirs.parent)
    cli("memory", "delete", "--yes", 1)
    assert (files(theirs.parent), theirs.read_text(), cli.texts()) == ([theirs], "My own notes", [])
    assert "not written by Heedful" in cli.error(
        "mirror", "--about-you", write(tmp_path / "other/MEMORY.md", "mine").parent
    )


def test_deleting_a_world_clears_its_files(cli, tmp_path):
    cli.worlds("Atlas")
    cli.add(LAUNCH, "--world", "Atlas")
    cli("mirror", "--world", "Atlas", tmp_path / "atlas")
    cli("world", "delete", "--yes", "Atlas")
    assert list((tmp_path / "atlas").iterdir()) == []


async def test_a_running_app_syncs_by_itself(cli, place):
    async with running(cli.home) as ui:
        (place / "new.md").write_text("Ines is our CFO")
        await ui.see("Remembered from new.md")


@settings(max_examples=15, suppress_health_check=list(HealthCheck))
@given(
    st.lists(
        st.tuples(
            st.sampled_from(["add", "edit", "aside", "new file", "edit file", "remove file", "sync"]), st.integers(0, 5)
        ),
        max_size=10,
    )
)
def test_after_any_changes_on_both_sides_a_sync_leaves_them_agreeing_with_nothing_lost(cli, place, steps):
    written = {}
    for action, number in steps:
        text = f"Note {next(NUMBERS)}"
        ids, paths = [memory["id"] for memory in cli("memory", "list")["memories"]], files(place)
        if action == "add":
            cli.add(text)
        elif action in ("edit", "aside") and ids:
            cli(
                "memory",
                *(
                    ("edit", ids[number % len(ids)], text)
                    if action == "edit"
                    else ("set-aside", ids[number % len(ids)])
                ),
            )
        elif action == "new file" or (action == "edit file" and paths):
            path = place / f"{text}.md" if action == "new file" else paths[number % len(paths)]
            path.write_text(written.setdefault(path, []).append(text) or text)
        elif action == "remove file" and paths:
            paths[number % len(paths)].unlink()
            written.pop(paths[number % len(paths)], None)
        elif action == "sync":
            cli("sync")
    cli("sync")
    assert sorted(markdown.parse(path.read_text()).body for path in files(place)) == sorted(cli.texts())
    everything = str(cli("export"))
    assert all(texts[-1] in everything for texts in written.values())
    assert cli("sync") == {"written": 0, "removed": 0, "changes": [], "problems": []}


NUMBERS = iter(range(10**6, 10**7))


def test_a_scope_that_is_off_has_no_files_until_it_is_back(cli, tmp_path):
    cli("config", "set", "personal", "on")
    cli.add("I live in Porto", "--about-you")
    cli("mirror", "--about-you", tmp_path / "me")
    for value, holding in (("paused", 0), ("on", 2)):
        cli("config", "set", "personal", value)
        assert len(files_holding(tmp_path / "me", "Porto")) == holding and cli.texts() == ["I live in Porto"]


def test_a_sync_does_not_undo_a_restore(cli, place, tmp_path):
    dog = cli.add("My dog is called Miso")
    cli("backup", tmp_path / "good.db")
    cli("memory", "delete", "--yes", dog), cli("memory", "edit", 1, "A bad edit"), cli.add("A bad addition")
    cli("restore", tmp_path / "good.db"), cli("sync"), cli("sync")
    assert sorted(cli.texts()) == sorted(markdown.parse(path.read_text()).body for path in files(place))
    assert sorted(cli.texts()) == ["My dog is called Miso", LAUNCH]
    assert sorted(cli.texts("review")) == ["A bad addition", "A bad edit"]


def test_a_file_of_the_users_own_keeps_its_name_and_front_matter(cli, place, folder):
    own = write(place / "my-sofa.md", "---\ntitle: Sofa\ntags: home\n---\nThe sofa is chartreuse\n")
    cli("sync"), cli("memory", "set-aside", 2)
    assert not own.exists()
    cli("memory", "remember", 2), cli("memory", "edit", 2, "The sofa is green")
    assert own.read_text() == "---\ntitle: Sofa\ntags: home\n---\nThe sofa is green\n"
    cli("memory", "delete", "--yes", 2)
    assert files_holding(folder, "sofa") == files_holding(place, "sofa") == []


@pytest.fixture
def at(cli, place, folder):
    """Turns to the desk's home or the laptop's, which both mirror one folder, and syncs."""

    def at(name):
        os.environ["HEEDFUL_HOME"] = str(folder if name == "desk" else folder.with_name(name))
        cli.restart()
        return cli("sync")

    at("laptop")
    cli.add("The sofa is green")  # it has the same number here as the launch has at the desk
    cli("mirror", "--world", "General", place)
    at("desk")
    return at


def id_of(cli, text):
    return next(memory["id"] for memory in cli("memory", "list")["memories"] if memory["text"] == text)


def test_two_homes_with_one_folder_share_their_memories_and_come_to_rest(cli, place, at):
    for name in ("laptop", "desk", "laptop", "desk"):
        assert at(name) == {"written": 0, "removed": 0, "changes": [], "problems": []}
        assert sorted(cli.texts()) == [LAUNCH, "The sofa is green"] and cli.texts("set-aside") == []
    assert len(files(place)) == 2


def test_an_edit_a_removal_and_local_only_reach_the_other_home(cli, place, at):
    cli("memory", "edit", id_of(cli, "The sofa is green"), "The sofa is blue")
    cli("memory", "local-only", id_of(cli, LAUNCH))
    at("laptop")
    assert sorted(cli.texts()) == [LAUNCH, "The sofa is blue"] and cli.show(id_of(cli, LAUNCH))["local_only"]
    cli("memory", "set-aside", id_of(cli, "The sofa is blue"))
    at("desk")
    assert cli.texts() == [LAUNCH] and cli.show(1)["local_only"] and len(files(place)) == 1


def test_the_same_fact_in_both_homes_is_one_memory_and_stays_local_only(cli, place, at):
    cli("memory", "local-only", cli.add("Ines is our CFO"))
    cli("mirror", "--world", "General", "--off")
    hidden = {path: path.read_bytes() for path in files(place) if "Ines" in path.read_text()}
    [path.unlink() for path in hidden]  # the sync service has not brought it yet
    at("laptop")
    cli.add("Ines is our CFO")
    [path.write_bytes(data) for path, data in hidden.items()]
    at("desk"), cli("mirror", "--world", "General", place)
    for name in ("laptop", "desk", "laptop"):
        at(name)
        assert cli.texts().count("Ines is our CFO") == 1 and cli.show(id_of(cli, "Ines is our CFO"))["local_only"]


@pytest.mark.parametrize(
    "ending", [" (Ana's conflicted copy 2027-01-05)", ".sync-conflict-20270105-101500-ABCDEFG", " 2", "-LAPTOP"]
)
def test_a_conflict_copy_waits_in_review_and_is_as_private_as_its_original(cli, place, ending):
    (path,) = files(place)
    path.with_stem(path.stem + ending).write_text(path.read_text().replace("3 May", "9 May"))
    cli("memory", "local-only", 1)
    cli("sync"), cli("sync")
    assert (cli.texts(), cli.texts("review")) == ([LAUNCH], ["The launch is on 9 May"]) and cli.show(2)["local_only"]
    cli("memory", "remember", 2)
    assert cli.texts() == [markdown.parse(path.read_text()).body for path in files(place)] == ["The launch is on 9 May"]


def test_a_copy_that_says_the_same_changes_nothing_when_it_comes_or_goes(cli, place):
    (path,) = files(place)
    copy = shutil.copy(path, path.with_stem(f"{path.stem} (conflicted copy)"))
    cli("sync")
    copy.unlink(missing_ok=True)
    cli("sync")
    assert (cli.texts(), cli.texts("review"), files(place)) == ([LAUNCH], [], [path])


def test_a_change_costs_one_file_and_the_index(cli, place, monkeypatch):
    cli("memory", "add", "--world", "General", *(f"Shelf {n} is full" for n in range(20)))
    read, real = [], memory_files.Folder.__missing__
    monkeypatch.setattr(memory_files.Folder, "__missing__", lambda self, name: read.append(name) or real(self, name))
    for change in (
        ["add", "--world", "General", "Ines is our CFO"],
        ["edit", 5, "It is empty"],
        ["delete", "--yes", 6],
    ):
        before = {(path.name, path.stat().st_ino) for path in files(place)}
        read.clear()
        cli("memory", *change)
        touched = {name for name, _ in before ^ {(path.name, path.stat().st_ino) for path in files(place)}}
        assert len(touched) == 1 and set(read) <= touched


def test_a_large_first_mirror_shows_progress(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(mirror_writing, "_AT_A_TIME", 2)
    cli("memory", "add", "--world", "General", *(f"Shelf {n} is full" for n in range(5)))
    shown = []
    mirrors.start(cli.home, worlds.find("General"), tmp_path / "mirror", shown.append)
    assert [(step.done, step.total) for step in shown] == [(0, 5), (2, 5), (4, 5)]
