"""What a coding agent's hook does with each of its events."""

import time
from pathlib import Path
from typing import Any

from core.agents import recall, switches
from core.home import Home
from core.store import worlds

_READING_SECONDS = 4  # the rest waits for quiet time


def answer(home: Home, agent: str, event: dict[str, Any]) -> str:
    """The text for the agent's context."""
    world, allowed = worlds.bound_to(Path(event.get("cwd") or Path.cwd())), switches.of(home.settings, agent)
    name, session = event.get("hook_event_name"), str(event.get("session_id") or "")
    if world is None or event.get("agent_id"):  # a sub-agent's prompts are not the user's
        return ""
    if name == "SessionStart" and allowed["recall"]:
        return recall.index(home, world, agent, session, afresh=event.get("source") in ("clear", "compact"))
    if name == "UserPromptSubmit" and allowed["recall"]:
        return recall.bearing_on(home, world, agent, session, str(event.get("prompt") or ""))
    if (
        name in ("Stop", "SessionEnd")
        and allowed["retain"]
        and home.settings.is_on("remember")
        and event.get("transcript_path")
    ):
        _retain(home, Path(event["transcript_path"]), world)
    return ""


def _retain(home: Home, path: Path, world: worlds.World) -> None:
    from core.agents import sessions, transcripts  # these load the models, which a prompt must not wait for
    from core.exchange import backlog
    from core.store import imports

    deadline = time.monotonic() + _READING_SECONDS
    if transcript := transcripts.opened(path):
        for _ in sessions.take_in(transcript, world.id):
            if time.monotonic() > deadline:
                return
        chat = imports.find(f"{transcript.agent}:{transcript.id}")
        while (
            chat and chat.chat_id and time.monotonic() < deadline and backlog.read_next(home, chat.chat_id) is not None
        ):
            pass
