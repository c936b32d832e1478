import os
import sqlite3
from contextlib import closing

import pytest

from core.base import keyrings
from core.store import backups, connections
from tests.support.cli import files_holding, run_program

FACT = "The mascot is a heron"


@pytest.fixture
def locked(cli, folder):
    """Returns the recovery key."""
    os.environ["HEEDFUL_PASSPHRASE"] = "a long passphrase"
    cli.add(FACT)
    backups.keep(folder, "daily")
    return cli("encrypt")["recovery_key"]


def afresh(cli):
    cli.restart()
    connections.known.clear()


def test_it_leaves_no_plain_copy_and_can_be_reversed(cli, locked, folder, tmp_path):
    cli.add("The office is in Leeds")
    cli("backup", folder / "own.db")
    assert files_holding(folder, "heron") == files_holding(folder, "leeds") == files_holding(folder, locked[:8]) == []
    assert cli("encrypt")["recovery_key"] is None
    afresh(cli)
    assert cli("recall", "mascot")["memories"][0]["text"] == FACT and cli("doctor")["checks"][1]["ok"]
    assert cli("decrypt")["encrypted"] is False
    for path in (folder / "heedful.db", backups.latest(folder)):
        assert FACT in run_program("memory", "list").stdout and path.name in files_holding(folder, "heron")


@pytest.mark.parametrize(("passphrase", "cause"), [("", "not found"), ("another one", "does not open it")])
def test_a_wrong_or_missing_key_is_named_and_changes_nothing(cli, locked, folder, passphrase, cause):
    afresh(cli)
    before = (folder / "heedful.db").read_bytes()
    done = run_program("memory", "list", env={"HEEDFUL_PASSPHRASE": passphrase})
    assert done.returncode == 1 and cause in done.stderr and done.stderr.count("\n") == 1
    assert (folder / "heedful.db").read_bytes() == before
    assert FACT in run_program("memory", "list", env={"HEEDFUL_PASSPHRASE": "", "HEEDFUL_RECOVERY_KEY": locked}).stdout


def test_the_key_goes_in_the_keyring_where_there_is_one(cli, folder, monkeypatch):
    cli.add(FACT)
    assert "HEEDFUL_PASSPHRASE" in cli.error("encrypt") and cli.texts() == [FACT]
    ring = {}
    monkeypatch.setattr(keyrings, "write", lambda name, value: not ring.update({name: value}))
    monkeypatch.setattr(keyrings, "read", ring.get)
    assert [cli("encrypt")["recovery_key"].replace("-", "")] == list(ring.values())
    afresh(cli)
    assert cli.texts() == [FACT] and files_holding(folder, "heron") == []


def test_backups_restore_across_the_change_and_into_a_new_home(cli, folder, tmp_path):
    os.environ["HEEDFUL_PASSPHRASE"] = "a long passphrase"
    cli.add(FACT)
    cli("backup", tmp_path / "plain.db")
    key = cli("encrypt")["recovery_key"]
    cli.add("The office is in Leeds")
    cli("backup", tmp_path / "locked.db")
    cli("restore", tmp_path / "plain.db")
    assert cli.texts() == [FACT] and files_holding(folder, "heron") == []
    os.environ["HEEDFUL_HOME"] = str(tmp_path / "new")
    afresh(cli)
    assert "HEEDFUL_RECOVERY_KEY" in cli.error("restore", tmp_path / "locked.db")
    os.environ["HEEDFUL_RECOVERY_KEY"] = key
    cli("restore", tmp_path / "locked.db")
    assert len(cli.texts()) == 2 and files_holding(tmp_path / "new", "heron") == []


def test_it_waits_for_other_processes_to_close(cli, folder):
    cli.add(FACT)
    with closing(sqlite3.connect(folder / "heedful.db")) as other:
        other.execute("SELECT * FROM memory").fetchall()
        done = run_program("encrypt", env={"HEEDFUL_PASSPHRASE": "a long passphrase"})
    assert "Close it" in done.stderr and FACT in run_program("memory", "list").stdout


def test_the_hook_goes_on_working(cli, locked, tmp_path):
    cli("world", "set", "General", "folder", tmp_path)
    assert FACT in run_program("hook", "codex", input='{"hook_event_name": "SessionStart"}', cwd=tmp_path).stdout
