"""Every route into memory treats what is there already alike."""

import json

OLD, NEW = "The launch is on 3 May", "The launch is on 20 June"


def test_moving_a_kept_memory_asks_before_it_replaces_an_approved_one(cli):
    cli.worlds("Atlas")
    old = cli.add(OLD, "--world", "Atlas")
    turn = cli.tell(NEW)
    cli("memory", "remember", kept := turn["notes"][0]["memory"])
    (question,) = cli("chat", "move", turn["chat"], "--world", "Atlas")["notes"]
    assert (question["reason"], question["replaces"], cli.texts()) == ("replaces-approved", [old], [OLD])
    assert cli("decide", question["question"], "remember")["memory"]["id"] == kept
    assert (cli.texts(), cli.texts("review"), cli.texts("set-aside")) == ([NEW], [], [OLD])


def test_remembering_a_changed_date_from_a_second_import_sets_the_old_one_aside(cli, monkeypatch, tmp_path):
    cli.tell(OLD)
    cli("export", first := tmp_path / "first.json")
    cli.tell(NEW)
    cli("export", second := tmp_path / "second.json")
    monkeypatch.setenv("HEEDFUL_HOME", str(tmp_path / "other"))
    cli.restart()
    cli("import", first)
    cli("import", second)
    (waiting,) = cli("memory", "list", "--state", "review")["memories"]
    cli("memory", "remember", waiting["id"])
    assert (cli.texts(), cli.texts("set-aside")) == ([NEW], [OLD])


def test_a_suggestion_also_replaces_what_came_into_memory_while_it_waited(cli, tmp_path):
    (tmp_path / "facts.json").write_text(json.dumps([NEW]))
    cli("import", tmp_path / "facts.json")
    cli.add(OLD)
    cli("memory", "remember", cli("memory", "list", "--state", "review")["memories"][0]["id"])
    assert (cli.texts(), cli.texts("set-aside")) == ([NEW], [OLD])


def test_a_new_file_in_a_mirror_waits_when_it_would_replace_an_approved_memory(cli, tmp_path):
    cli.add(OLD)
    cli("mirror", "--world", "General", tmp_path / "mirror")
    (tmp_path / "mirror" / "deadline (conflicted copy).md").write_text(NEW)
    cli("sync")
    assert (cli.texts(), cli.texts("review")) == ([OLD], [NEW])
