"""Worlds, Moons and About you."""

import subprocess

from core.store import worlds

ATLAS, MOON = ("--world", "Atlas"), ("--world", "Mobile")


def test_a_new_install_has_one_world_called_general(cli):
    assert [world["name"] for world in cli("world", "list")["worlds"]] == ["General"]


def test_names_match_without_regard_to_case(cli):
    cli.worlds("Straße")
    assert cli.show(cli.add("The sign is blue", "--world", "STRASSE"))["scopes"] == ["Straße"]
    assert "taken" in cli.error("world", "add", "straße")
    assert "taken" in cli.error("world", "add", "about YOU")


def test_an_unknown_world_lists_the_near_matches(cli):
    cli.worlds("Atlas", "Kitchen")
    error = cli.error("tell", "--world", "Atlass", "hello")
    assert "Atlas" in error.partition("Did you mean")[2] and "Kitchen" not in error


def test_a_world_is_not_read_from_another(cli):
    cli.worlds("Atlas")
    cli.tell("The launch is on 3 May", *ATLAS)
    assert "3 May" in cli.sent("When is the launch?", *ATLAS)
    assert "3 May" not in cli.sent("When is the launch?")


def test_a_chat_in_two_worlds_remembers_in_both(cli):
    cli.worlds("Atlas", "Harbour")
    note = cli.note("The launch is on 3 May", *ATLAS, "--world", "Harbour")
    assert cli.show(note["memory"])["states"] == {"Atlas": "memory", "Harbour": "memory"}


def test_a_memory_can_be_in_force_in_one_world_and_set_aside_in_another(cli):
    cli.worlds("Atlas")
    id = cli.add("The launch is on 3 May", *ATLAS, "--world", "General")
    memory = cli("memory", "set-aside", id, *ATLAS)["memory"]
    assert (memory["state"], memory["states"]) == ("memory", {"Atlas": "set-aside", "General": "memory"})


def test_a_moon_reads_its_parent_only_while_parent_context_is_on(cli):
    cli.worlds("Atlas")
    cli("world", "add", "Mobile", "--parent", "Atlas")
    cli.add("The launch is on 3 May", *ATLAS)
    cli.add("The app is written in Kotlin", *MOON)
    assert "3 May" not in cli.sent("When is the launch?", *MOON)
    cli("world", "set", "Mobile", "parent-context", "on")
    assert "3 May" in cli.sent("When is the launch?", *MOON)
    assert "Kotlin" not in cli.sent("What is the app written in?", *ATLAS)


def test_a_moon_never_retires_its_parents_memory(cli):
    cli.worlds("Atlas")
    cli("world", "add", "Mobile", "--parent", "Atlas")
    cli("world", "set", "Mobile", "parent-context", "on")
    cli.tell("The launch is on 3 May", *ATLAS)
    assert cli.note("The launch moved to 20 June", *MOON)["replaces"] == []
    cli.tell("Forget that the launch is on 3 May", *MOON)
    assert cli.texts("memory", *ATLAS) == ["The launch is on 3 May"]


def test_an_archived_world_is_neither_read_nor_suggested(cli):
    cli.worlds("Atlas")
    chat = cli.tell("hello", *ATLAS)["chat"]
    cli.add("The launch is on 3 May", *ATLAS)
    cli("world", "set", "Atlas", "archived", "on")
    assert "3 May" not in cli.sent("When is the launch?", "--chat", chat)
    assert [world["name"] for world in cli("route", "the Atlas launch")["worlds"]] == ["General"]
    assert cli.texts() == ["The launch is on 3 May"]


def test_deleting_a_world_keeps_its_chats_and_what_other_worlds_share(cli):
    cli.worlds("Atlas")
    cli.tell("The launch is on 3 May", *ATLAS)
    cli.add("Ines is our CFO", *ATLAS, "--world", "General")
    cli("world", "delete", "--yes", "Atlas")
    assert cli.texts() == ["Ines is our CFO"]
    assert [chat["worlds"] for chat in cli("chat", "list")["chats"]] == [["General"]]


def test_about_you_starts_off_and_remember_turns_it_on(cli):
    note = cli.note("I live in Porto")
    assert (note["type"], note["reason"], cli.texts()) == ("question", "personal", [])
    assert cli("decide", note["question"], "remember")["memory"]["scopes"] == ["About you"]
    assert cli("config", "get", "personal")["value"] == "on"


def test_about_you_is_used_beside_any_world_until_paused_or_left_out(cli):
    cli.worlds("Atlas")
    cli("config", "set", "personal", "on")
    assert cli.show(cli.note("I live in Porto")["memory"])["scopes"] == ["About you"]
    assert "Porto" in cli.sent("Where do I live?", *ATLAS)
    assert "Porto" not in cli.sent("Where do I live?", *ATLAS, "--no-personal")
    cli("config", "set", "personal", "paused")
    assert "Porto" not in cli.sent("Where do I live?", *ATLAS)
    assert cli.texts("memory", "--about-you") == ["I live in Porto"]


def test_while_about_you_is_paused_or_left_out_remember_saves_to_the_world(cli):
    for setting, options, text in (
        ("paused", (), "I live in Porto"),
        ("on", ("--no-personal",), "I'm allergic to peanuts"),
    ):
        cli("config", "set", "personal", setting)
        assert cli("decide", cli.note(text, *options)["question"], "remember")["memory"]["scopes"] == ["General"]
        assert cli("config", "get", "personal")["value"] == setting


def test_about_you_takes_only_what_holds_in_every_world(cli):
    cli("config", "set", "personal", "on")
    assert cli.show(cli.note("I charge Acme 900 a day")["memory"])["scopes"] == ["General"]


def test_a_bound_folder_and_its_worktrees_select_the_world(cli, tmp_path):
    project, linked = tmp_path / "project", tmp_path / "linked"
    (project / "src").mkdir(parents=True)
    git = ["git", "-C", project, "-c", "user.name=t", "-c", "user.email=t@example.org"]
    for arguments in (
        ["init", "-q"],
        ["commit", "-q", "--allow-empty", "-m", "start"],
        ["worktree", "add", "-q", linked],
    ):
        subprocess.run([*git, *arguments], check=True)
    atlas = cli("world", "add", "Atlas")["world"]["id"]
    cli("world", "set", "Atlas", "folder", project)
    assert [worlds.starting(place) for place in (project / "src", linked, tmp_path)] == [
        (atlas,),
        (atlas,),
        (worlds.GENERAL,),
    ]


def test_the_app_starts_in_the_last_world_used(cli, tmp_path):
    atlas = cli("world", "add", "Atlas")["world"]["id"]
    cli.tell("hello", *ATLAS)
    assert worlds.starting(tmp_path) == (atlas,)
