import json
import os
import tomllib

import pytest

from core.exchange import hooks
from core.store import agent_usage
from tests.support.cli import run_program
from tests.support.exports import write
from tests.support.sessions import AT, append, claude, codex, codex_start

CONVENTION = "Always use pnpm in this repo, never npm"


@pytest.fixture
def project(cli, tmp_path):
    (path := tmp_path / "shop").mkdir()
    cli.worlds("Shop")
    cli("world", "set", "Shop", "folder", path)
    os.environ |= {"CLAUDE_CONFIG_DIR": str(tmp_path / "claude"), "CODEX_HOME": str(tmp_path / "codex")}
    return path


def hook(cli, folder, name, session="s", **event):
    return hooks.answer(
        cli.home, "codex", {"hook_event_name": name, "cwd": str(folder), "session_id": session, **event}
    )


def typed(cli):
    chats = (cli("chat", "show", chat["id"])["chat"] for chat in cli("chat", "list")["chats"])
    return sorted(message["text"] for chat in chats for message in chat["messages"] if message["role"] == "user")


def test_only_what_the_person_typed_to_claude_code_counts(cli, project, tmp_path):
    other = "Always use yarn in this repo"
    rows = [
        {"type": "queue-operation", "sessionId": "s"},
        claude(
            project,
            "1",
            "user",
            [
                {"type": "text", "text": f"<system-reminder>{other}</system-reminder>"},
                {"type": "text", "text": CONVENTION},
            ],
        ),
        claude(project, "2", "assistant", other),
        claude(project, "3", "user", [{"type": "tool_result", "content": other}], toolUseResult={"stdout": other}),
        *(
            claude(project, flag, "user", other, **{flag: True})
            for flag in ("isMeta", "isSidechain", "isCompactSummary")
        ),
        claude(project, "4", "user", f"<heedful-memory>\n- {other}\n</heedful-memory>"),
        claude(project, "5", "user", "fix the failing test in cart.ts"),
        {"type": "yet-to-be-invented"},
    ]
    append(tmp_path / "projects/shop/s.jsonl", *rows)
    append(tmp_path / "projects/shop/s/subagents/a.jsonl", claude(project, "6", "user", other))
    done = cli("import", tmp_path / "projects")
    assert (done["chats"], done["skipped"]) == (1, 1) and typed(cli) == [CONVENTION, "fix the failing test in cart.ts"]
    (card,) = cli("memory", "list", "--state", "review")["memories"]
    assert (card["text"], card["scopes"]) == (CONVENTION, ["Shop"]) and card["source"].startswith("Claude Code")
    assert cli.texts() == [] and agent_usage.waiting() == 1


def test_a_resumed_session_and_a_fork_add_nothing_twice(cli, project, tmp_path):
    first = claude(project, "1", "user", "first")
    session = append(tmp_path / "all/a.jsonl", first)
    cli("import", tmp_path / "all")
    append(session, claude(project, "2", "user", "second"))
    with session.open("a") as file:
        file.write('{"type": "user", "mess')
    append(tmp_path / "all/fork.jsonl", first, claude(project, "3", "user", "third"))
    older = [{"timestamp": AT, "type": "event_msg", "payload": {"type": "user_message", "message": "fourth"}}]
    append(tmp_path / "all/rollout-1.jsonl", codex_start(project, "c1"), *older, codex("5", "user", "fifth"))
    append(
        tmp_path / "all/rollout-2.jsonl",
        codex_start(project, "c2", forked_from_id="c1"),
        older[0] | {"timestamp": "2026-12-21T10:00:00Z"},
    )
    append(
        tmp_path / "all/rollout-3.jsonl",
        codex_start(project, "c3", source={"subagent": "review"}),
        codex("6", "user", "sixth"),
    )
    for _ in range(2):
        assert cli("import", tmp_path / "all")["skipped"] == 0
        assert typed(cli) == ["fifth", "first", "fourth", "second", "third"]


def test_a_folder_with_no_world_is_offered_one(cli, tmp_path):
    (folder := tmp_path / "ledger").mkdir()
    session = append(tmp_path / "s.jsonl", claude(folder, "1", "user", "hello"))
    assert cli("import", session)["unbound"] == [str(folder)] and typed(cli) == []
    cli("import", "--make-worlds", session)
    assert cli("chat", "list")["chats"][0]["worlds"] == ["ledger"]


def test_a_convention_of_one_session_reaches_the_next_once(cli, project, tmp_path):
    cli("world", "set", "Shop", "trust-agents", "on")
    session = append(
        tmp_path / "rollout.jsonl",
        codex_start(project, "s"),
        codex("1", "user", CONVENTION),
        codex("2", "assistant", "Noted."),
    )
    assert hook(cli, project, "Stop", transcript_path=str(session)) == ""
    assert CONVENTION in hook(cli, project / "src", "SessionStart", "next") and CONVENTION in cli.sent(
        "hi", "--world", "Shop"
    )
    assert (
        hook(cli, project, "UserPromptSubmit", "next", prompt="use pnpm")
        == hook(cli, project, "SessionStart", "next")
        == ""
    )
    assert CONVENTION in hook(cli, project, "SessionStart", "next", source="compact")
    bearing = cli.add("The staging database is on port 6432", "--world", "Shop")
    cli.add("The mascot is a heron", "--world", "Shop")
    told = hook(cli, project, "UserPromptSubmit", "next", prompt="connect to the staging db")
    assert "6432" in told and "heron" not in told and agent_usage.sessions_given(bearing) == {"codex": 1}


def test_each_switch_is_obeyed(cli, project, tmp_path):
    cli("config", "set", "personal", "on")
    cli.add("I live in Porto", "--about-you")
    cli.add("The mascot is a heron", "--world", "Shop")
    session = str(append(tmp_path / "rollout.jsonl", codex_start(project, "s"), codex("1", "user", CONVENTION)))
    assert hook(cli, tmp_path, "SessionStart") == hook(cli, tmp_path, "Stop", transcript_path=session) == ""
    assert "heron" in (told := hook(cli, project, "SessionStart", "a")) and "Porto" not in told
    cli("config", "set", "tool-personal", "on")
    assert "Porto" in hook(cli, project, "SessionStart", "b")
    cli("connect", "codex", "--no-retain", "--yes")
    hook(cli, project, "Stop", transcript_path=session)
    assert typed(cli) == [] and hook(cli, project, "SessionStart", "c")
    cli("connect", "codex", "--no-recall", "--yes")
    assert hook(cli, project, "SessionStart", "d") == ""
    cli("connect", "codex", "--yes")
    cli("config", "set", "cloud-memory", "off")
    assert hook(cli, project, "SessionStart", "e") == ""


def test_a_fix_that_worked_and_a_correction_that_recurs_are_filed(cli, project, tmp_path):
    said = [
        "still failing with the same error",
        "I pinned the clock to UTC in the test set-up.",
        "that fixed it, thanks",
    ]
    append(
        tmp_path / "all/fix.jsonl",
        *(claude(project, text, role, text) for role, text in zip(["user", "assistant", "user"], said, strict=True)),
    )
    for n, text in enumerate(["too verbose", "way too verbose", "that is too verbose"]):
        append(
            tmp_path / f"all/{n}.jsonl",
            claude(project, f"a{n}", "assistant", "Here is all I did."),
            claude(project, f"u{n}", "user", text),
        )
    cli("import", tmp_path / "all")
    fix, correction = sorted(cli.texts("review"))
    assert "pinned the clock" in fix and "verbose" in correction


def test_connecting_keeps_the_users_settings_and_off_takes_away_exactly_that(cli, project, tmp_path):
    own = {"model": "x", "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "say done"}]}]}}
    files = {
        write(tmp_path / "claude/settings.json", own): json.loads,
        write(tmp_path / "claude/.claude.json", {"mcpServers": {"other": {"command": "x"}}}): json.loads,
        write(tmp_path / "codex/config.toml", '# mine\nmodel = "x"\n\n[features]\napps = false\n'): tomllib.loads,
    }
    before = {path: read(path.read_text()) for path, read in files.items()}
    assert "--yes" in cli.error("connect", "codex")
    for agent in ("claude-code", "codex"):
        assert (
            cli("connect", agent, "--yes")["agent"]["change"] and not cli("connect", agent, "--yes")["agent"]["change"]
        )
    assert (
        all("heedful" in path.read_text() for path in files)
        and "say done" in (tmp_path / "claude/settings.json").read_text()
    )
    (tmp_path / "codex/hooks.json").unlink()
    assert {each["name"]: each["ok"] for each in cli("doctor")["checks"]}.items() >= {
        "claude-code": True,
        "codex": False,
    }.items()
    for agent in ("claude-code", "codex"):
        cli("connect", agent, "--off", "--yes")
    assert {path: read(path.read_text()) for path, read in files.items()} == before
    assert "# mine" in (tmp_path / "codex/config.toml").read_text()
    write(tmp_path / "claude/settings.json", "{ broken")
    assert "left as it is" in cli.error("connect", "claude-code", "--yes")


@pytest.mark.parametrize(("agent", "event"), [("codex", "not json"), ("codex", "[]"), ("nobody", "{}")])
def test_a_fault_prints_nothing_exits_with_0_and_is_logged(folder, agent, event):
    folder.mkdir()
    done = run_program("hook", agent, input=event)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "") and (folder / "faults.log").exists()
