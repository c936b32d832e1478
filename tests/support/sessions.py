"""Session files, in the shape that Claude Code 2.1 and Codex 0.177 write."""

import json

AT = "2026-12-20T10:00:00.000Z"


def claude(folder, id, role, content, **more):
    content = [{"type": "text", "text": content}] if role == "assistant" else content
    row = {
        "isSidechain": False,
        "type": role,
        "message": {"role": role, "content": content},
        "uuid": id,
        "timestamp": AT,
    }
    return row | {"cwd": str(folder), "sessionId": "s"} | more


def codex_start(folder, id, **more):
    return {"timestamp": AT, "type": "session_meta", "payload": {"id": id, "cwd": str(folder), "source": "cli", **more}}


def codex(id, role, text):
    kind, part = ("UserMessage", "text") if role == "user" else ("AgentMessage", "Text")
    item = {"type": kind, "id": id, "content": [{"type": part, "text": text}]}
    return {"timestamp": AT, "type": "event_msg", "payload": {"type": "item_completed", "item": item}}


def append(path, *rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a", encoding="utf-8") as file:
        file.writelines(json.dumps(row) + "\n" for row in rows)
    return path
