"""Kills, crowds, full disks, damage and backups, through the real commands."""

import ctypes
import json
import os
import resource
import shutil
import signal
import sqlite3
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import timedelta
from pathlib import Path

import pytest

from core.base import clock, paths
from core.home import trainer
from core.store import backups, tables
from core.store.database import FILE_NAME
from core.store.tables import db
from learners.online.routing import RoutingLearner
from tests.support import kills
from tests.support.cli import files_holding, run_program

LAUNCH = "The launch is on 3 May"


def test_a_kill_at_any_moment_loses_nothing_and_leaves_nothing_half_done(server):
    done = subprocess.run(
        [sys.executable, "-m", "tests.support.kills", str(2 * len(kills.KINDS))],
        capture_output=True,
        text=True,
        cwd=Path(__file__).parents[3],
    )
    assert done.returncode == 0, done.stderr
    assert set(json.loads(done.stdout).values()) == {2}


def test_processes_that_start_and_write_together_never_see_a_lock(folder):
    def write(name):
        lines = [
            json.dumps(command)
            for n in range(12)
            for command in (["memory", "add", "--world", "General", f"{name} {n}"], ["tell", "hello"])
        ]
        return run_program("batch", input="\n".join(lines)).stdout

    with ThreadPoolExecutor(3) as pool:
        assert "error" not in "".join(pool.map(write, "abc"))
    assert len(json.loads(run_program("memory", "list", "--json").stdout)["memories"]) == 36


def little_room():
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (600_000, 600_000))


def test_a_full_disk_is_named_and_nothing_is_lost(cli):
    cli.tell(LAUNCH)
    cli.restart()
    done = run_program("tell", "-", input="lorem ipsum " * 100_000, preexec_fn=little_room)
    assert done.returncode == 1 and "disk is full" in done.stderr
    assert cli.texts() == [LAUNCH] and len(cli("chat", "list")["chats"]) == 1


WRITE_A_FILE = [["backup"], ["export"], ["chat", "export", "1", "-o"]]


@pytest.mark.parametrize("command", WRITE_A_FILE, ids=" ".join)
def test_a_target_with_no_room_is_named_and_left_empty(cli, folder, tmp_path, command):
    cli.tell("hello", "--after", "lorem ipsum " * 100_000)
    cli.restart()
    (stick := tmp_path / "stick").mkdir()
    done = run_program(*command, stick / "copy", preexec_fn=little_room)
    assert done.returncode == 1 and f"no room to write {stick / 'copy'}" in done.stderr
    assert str(folder) not in done.stderr and list(stick.iterdir()) == []


@pytest.mark.parametrize("command", WRITE_A_FILE, ids=" ".join)
def test_what_a_killed_run_had_written_is_removed_by_the_next(cli, tmp_path, command):
    cli.tell(LAUNCH)
    (stick := tmp_path / "stick").mkdir()
    dies = "import os, pathlib, heedful_main; pathlib.Path.replace = lambda *_: os._exit(9); heedful_main.main()"
    subprocess.run([sys.executable, "-c", dies, *command, stick / "first"], cwd=Path(__file__).parents[3])
    assert files_holding(stick, LAUNCH)
    cli(*command, stick / "second")
    assert [path.name for path in stick.iterdir()] == ["second"]


def as_an_ordinary_user():
    """Permissions do not stop root, until it gives up CAP_DAC_OVERRIDE with prctl's PR_CAPBSET_DROP."""
    if os.geteuid() == 0:
        assert ctypes.CDLL(None).prctl(24, 1, 0, 0, 0) == 0


@pytest.mark.parametrize("command", [["tell", "hello"], ["config", "set", "learn", "off"], ["restore", "good.db"]])
def test_a_read_only_home_is_named_and_left_as_it_was(cli, folder, command):
    cli.tell(LAUNCH), cli("backup", folder.parent / "good.db"), cli.restart()
    before = {path: path.read_bytes() for path in folder.iterdir()}
    for path in [*before, folder]:
        path.chmod(0o500)
    done = run_program(*command, preexec_fn=as_an_ordinary_user, cwd=folder.parent)
    assert done.returncode == 1 and "permissions" in done.stderr and str(folder) in done.stderr
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


@pytest.mark.parametrize("start", [0, 4096])
def test_a_damaged_store_is_left_alone_and_a_backup_mends_it(cli, folder, tmp_path, start):
    cli.tell(LAUNCH)
    cli("backup", tmp_path / "good.db")
    cli.restart()
    whole = (folder / FILE_NAME).read_bytes()
    (folder / FILE_NAME).write_bytes(damaged := whole[:start] + b"x" * (len(whole) - start))
    assert "heedful restore" in cli.error("memory", "list") and "damaged" in cli.error("doctor")
    assert (folder / FILE_NAME).read_bytes() == damaged
    kept = Path(cli("restore", tmp_path / "good.db")["kept"])
    assert cli.texts() == [LAUNCH] and (kept / FILE_NAME).read_bytes() == damaged


@pytest.mark.parametrize(("text", "cause"), [("remember = ", "not valid TOML"), ('remember = "perhaps"', "on or off")])
def test_a_broken_settings_file_is_named_and_not_overwritten(cli, folder, text, cause):
    cli.home.settings.path.write_text(text)
    assert cause in cli.error("tell", LAUNCH) and "settings.toml" in cli.error("doctor")
    cli.raw("config", "set", "learn", "off")
    assert text in cli.home.settings.path.read_text()


def test_a_settings_file_from_a_windows_editor_reads_like_a_clean_one_and_keeps_its_comments(cli):
    cli.home.settings.path.write_bytes("# mine\r\nremember = false\r\n".encode("utf-16"))
    cli("config", "set", "learn", "off")
    assert cli("config", "get", "remember")["value"] == "off" and "# mine" in cli.home.settings.path.read_text()


def test_a_half_downloaded_encoder_is_named_and_set_up_mends_it(tmp_path):
    shutil.copytree(paths.model_folder("encoder"), tmp_path / "cache/encoder")
    for name in ("tagger", "judge"):
        (tmp_path / "cache" / name).symlink_to(paths.model_folder(name))
    os.truncate(tmp_path / "cache/encoder/onnx/model_quantized.onnx", 100_000)
    own = {"HEEDFUL_CACHE": str(tmp_path / "cache")}
    told = run_program("tell", f"Remember that {LAUNCH}", env=own)
    assert (
        "Remembered" in told.stdout
        and "words alone" in told.stderr
        and "damaged" in run_program("doctor", env=own).stdout
    )
    assert (
        run_program("setup", "--encoder-only", env=own).returncode == 0
        and "minilm" in run_program("doctor", env=own).stdout
    )


def test_a_store_from_a_newer_version_is_refused_unchanged(cli, folder, tmp_path):
    cli.tell(LAUNCH)
    db.execute_sql("INSERT INTO schema_migration (name, applied) VALUES ('9999_future', '2040-01-01')")
    cli("backup", tmp_path / "future.db")
    cli.restart()
    before = (folder / FILE_NAME).read_bytes()
    assert "Upgrade" in cli.error("tell", "hello") and "Upgrade" in cli.error("restore", tmp_path / "future.db")
    assert (folder / FILE_NAME).read_bytes() == before


def test_a_clock_that_jumps_back_is_named_and_disturbs_no_order(cli, monkeypatch):
    chat, now = cli.tell(LAUNCH)["chat"], clock.now()
    monkeypatch.setattr(clock, "now", lambda: now - timedelta(days=400))
    cli.tell("second", "--chat", chat, "--at", "2020-01-01T00:00+14:00")
    assert [message["text"] for message in cli("chat", "show", chat)["chat"]["messages"]] == [LAUNCH, "second"]
    assert "clock is behind" in str(cli("doctor"))


def test_a_time_zone_that_jumps_moves_no_date_and_disturbs_no_order(cli):
    east, west = {"TZ": "AAA-14"}, {"TZ": "BBB+12"}
    run_program("tell", "--at", "2040-04-14T00:30", "The audit is tomorrow", env=east)
    run_program("tell", "--chat", 1, "--at", "2040-04-13T09:00", "second", env=west)  # an earlier day, and a later time
    listed = [json.loads(run_program("memory", "list", "--json", env=zone).stdout)["memories"] for zone in (east, west)]
    assert listed[0] == listed[1] and "15 April 2040" in listed[0][0]["text"] and listed[0][0]["due"] == "2040-04-15"
    assert [m["text"] for m in cli("chat", "show", 1)["chat"]["messages"]] == ["The audit is tomorrow", "second"]


def test_restore_checks_its_input_keeps_what_it_replaces_and_reaches_a_running_process(cli, tmp_path):
    cli.tell(LAUNCH)
    cli("config", "set", "learn", "off")
    cli("backup", tmp_path / "a.db")
    assert "already exists" in cli.error("backup", tmp_path / "a.db")
    cli("config", "set", "learn", "on")
    cli.add("My dog is called Miso"), cli("recall", "dog")
    (tmp_path / "cut.db").write_bytes((tmp_path / "a.db").read_bytes()[:50_000])
    assert "not a whole" in run_program("restore", tmp_path / "cut.db").stderr and len(cli.texts()) == 2
    kept = json.loads(run_program("restore", tmp_path / "a.db", "--json").stdout)["kept"]
    assert cli.texts() == [LAUNCH] and cli("config", "get", "learn")["value"] == "off"
    cli.add("The sofa is green")  # takes the id that the dog had
    assert "sofa" in cli.sent("What colour is the couch?")
    cli("restore", kept)
    assert "My dog is called Miso" in cli.texts()


def test_a_backup_is_taken_daily_with_a_few_kept(cli, folder):
    cli.add("day 0")
    for day in range(1, 8):
        os.utime(folder / ".backed-up", (0, 0))
        cli.add(f"day {day}"), cli.add(f"day {day}, later")
    assert len(list((folder / "backups").iterdir())) == backups.DAILY_KEPT


def test_a_backup_is_taken_before_a_migration(cli, folder):
    kills.prepare("migration", folder.parent)
    cli("world", "list")
    (backup,) = (folder / "backups").iterdir()
    with closing(sqlite3.connect(backup)) as old:
        assert old.execute("SELECT name FROM schema_migration").fetchall() == [("0001_initial",)]


def test_doctor_finds_and_rebuilds_missing_indexes_and_vectors(cli):
    cli.tell("Ines owns our sofa")
    cli.add("The sofa is green")
    for table in ("memory_words", "message_words", "memory_vector", "topic_entry"):
        db.execute_sql(f"DELETE FROM {table}")
    cli.restart()
    assert "--rebuild" in str(cli("doctor")) and "--rebuild" not in str(cli("doctor", "--rebuild"))
    assert (
        cli("search", "sofa")["passages"]
        and "green" in cli.sent("What colour is the couch?")
        and cli("topic", "list")["topics"]
    )


def test_the_models_match_the_migrated_schema(cli):
    models = [
        value
        for value in vars(tables).values()
        if isinstance(value, type) and value.__name__ not in ("Row", "NumberedRow") and issubclass(value, tables.Row)
    ]
    assert len(models) > 20
    for model in models:
        assert set(model._meta.columns) == {column.name for column in db.get_columns(model._meta.table_name)}


@pytest.mark.parametrize(
    "text",
    ["x" * 100_000, "password " * 10_000, "a. " * 30_000, "“" * 50_000, "remember that " * 5_000, "key=" * 25_000],
    ids=range(6),
)
def test_huge_and_odd_text_is_taken(cli, text):
    assert cli("chat", "show", cli.correct(text)["chat"])["chat"]["messages"][-1]["text"] == text
    assert cli("context", text)["problem"]


def test_beyond_the_limits_is_refused(cli, tmp_path):
    assert "2,000,000" in cli.error("tell", "x" * 2_000_001)
    (tmp_path / "big.txt").touch()
    os.truncate(tmp_path / "big.txt", 21 * 2**20)
    assert "20 MB" in cli.error("ask", "--attach", tmp_path / "big.txt", "hello") and "20 MB" in cli.error(
        "import", tmp_path / "big.txt"
    )


def test_routing_does_not_wait_while_it_unlearns_a_deleted_chat(cli, monkeypatch):
    cli.worlds("Kitchen", "Garden")
    for world, text in [("Kitchen", "Which oven?"), ("Garden", "Which hedge?"), ("Garden", "Which rose?")] * 2:
        chat = cli.tell(text, "--world", world)["chat"]
    cli("route", "hedges")
    go, learn, learned_on = threading.Event(), RoutingLearner.learn_one, set()

    def slowly(*arguments):
        learned_on.add(threading.current_thread())
        go.wait(30)
        learn(*arguments)

    monkeypatch.setattr(RoutingLearner, "learn_one", slowly)
    monkeypatch.setattr(trainer, "_FOREGROUND_EXAMPLES", 2)
    cli.home.trainer.in_background, before = True, set(threading.enumerate())
    cli("chat", "delete", "--yes", chat)
    assert cli("route", "hedges")["worlds"] and "routing" in cli.home.trainer.progress
    go.set()
    [thread.join(30) for thread in set(threading.enumerate()) - before if thread.daemon]
    assert learned_on.isdisjoint(before) and cli("route", "hedges")["worlds"][0]["name"] == "Garden"
