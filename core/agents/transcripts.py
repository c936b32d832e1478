"""What a person typed, and was answered, in a session file of Claude Code or Codex."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import IO, Any

from core.base import clock, limits
from core.base.text import fingerprint, storable

NAMES = {"claude-code": "Claude Code", "codex": "Codex"}
_LONGEST_ROW = 2**24  # a longer one is a tool's output or a picture
_HEAD_ROWS = 60
# What an agent or a hook puts among the user's words is in a tag such as <system-reminder>. Heedful's own is too.
_INJECTED = re.compile(
    r"^\s*<([a-z]+[-_][a-z_-]+)(?: [^>\n]*)?>.*?(?:</\1>|\Z)|^\[Request interrupted.*?\]", re.DOTALL | re.MULTILINE
)
_KNOWN_ROWS = {
    *("user", "assistant", "system", "summary", "attachment", "progress", "mode", "last-prompt", "queue-operation"),
    *("file-history-snapshot", "custom-title", "ai-title", "permission-mode", "cost-state", "atis-latch"),
    *("api-request", "api-request-blob", "api-request-route", "api-request-shape"),
    *("session_meta", "event_msg", "response_item", "turn_context", "compacted", "world_state"),
}
Row = dict[str, Any]


@dataclass(frozen=True)
class Turn:
    role: str
    text: str
    at: datetime
    key: str  # the same in a fork's or a resumed session's copy of it
    by_words: str = ""  # for a format whose copies have no id, and new times


@dataclass
class Transcript:
    path: Path
    agent: str
    id: str
    folder: str
    is_fork: bool = False
    is_the_users: bool = True  # a sub-agent's is not
    position: int = 0  # after the last whole row read
    unknown: int = 0

    def turns(self) -> Iterator[Turn]:
        """From `position` on. A row that is still being written is left for the next time."""
        with self.path.open("rb") as file:
            file.seek(self.position)
            for row in _rows(file):
                turn = None
                try:
                    self.unknown += row.get("type") not in _KNOWN_ROWS
                    turn = _of_codex(row, self) if self.agent == "codex" else _of_claude(row)
                except (AttributeError, TypeError, KeyError):
                    self.unknown += 1
                self.position = file.tell()
                if turn and turn.text:
                    yield turn


def opened(path: Path) -> Transcript | None:
    """None for a file that is no session."""
    with path.open("rb") as file:
        for _, row in zip(range(_HEAD_ROWS), _rows(file), strict=False):
            if row.get("type") == "session_meta" and isinstance(meta := row.get("payload"), dict):
                is_the_users = not isinstance(meta.get("source"), dict) and meta.get("thread_source") in (None, "user")
                return Transcript(
                    path,
                    "codex",
                    str(meta.get("id") or path.stem),
                    str(meta.get("cwd") or ""),
                    bool(meta.get("forked_from_id")),
                    is_the_users,
                )
            if "sessionId" in row and "cwd" in row:
                return Transcript(
                    path, "claude-code", path.stem, str(row["cwd"]), is_the_users="subagents" not in path.parts[-4:-1]
                )
    return None


def _rows(file: IO[bytes]) -> Iterator[Row]:
    while line := file.readline(_LONGEST_ROW):
        row = None
        with suppress(ValueError, RecursionError):
            row = json.loads(line.decode("utf-8-sig", "replace"))
        if row is None and len(line) < _LONGEST_ROW and not line.endswith(b"\n"):
            return
        if line.strip():
            yield row if isinstance(row, dict) else {}


def _of_claude(row: Row) -> Turn | None:
    is_not_typed = any(
        row.get(flag) for flag in ("isMeta", "isSidechain", "isCompactSummary", "toolUseResult", "isApiErrorMessage")
    )
    is_sent_for_them = row.get("promptSource") == "system" or (row.get("origin") or {}).get("kind") not in (
        None,
        "human",
    )
    if row.get("type") not in ("user", "assistant") or is_not_typed or is_sent_for_them:
        return None
    text = _text(row["message"]["content"], row["type"])
    return Turn(row["type"], text, _time(row), str(row.get("uuid") or fingerprint(f"{row.get('timestamp')} {text}")))


def _of_codex(row: Row, session: Transcript) -> Turn | None:
    """Its `response_item` rows give the user's role to injected context too, so only the events are read."""
    event = row["payload"] if row.get("type") == "event_msg" else {}
    item = event["item"] if event.get("type") == "item_completed" else event
    role = {
        "UserMessage": "user",
        "user_message": "user",
        "AgentMessage": "assistant",
        "agent_message": "assistant",
    }.get(item.get("type", ""))
    if role is None:
        return None
    text = _text(item.get("content") or item.get("message") or "", role)
    if role == "user" and "id" in item:
        return Turn(role, text, _time(row), str(item["id"]))
    return Turn(
        role, text, _time(row), fingerprint(f"{row.get('timestamp')} {text}"), fingerprint(f"{session.folder} {text}")
    )


def _text(content: Any, role: str) -> str:
    parts = (
        [content] if isinstance(content, str) else [part["text"] for part in content if part["type"].lower() == "text"]
    )
    cut = (part[: limits.MESSAGE_CHARACTERS // 10] for part in parts)
    return storable("\n\n".join(_INJECTED.sub("", part) if role == "user" else part for part in cut)).strip()


def _time(row: Row) -> datetime:
    try:
        return datetime.fromisoformat(row["timestamp"]).astimezone()
    except (KeyError, TypeError, ValueError, OverflowError):
        return clock.now()
