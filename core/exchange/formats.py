"""What ChatGPT's and Claude's exports, and memory files, hold."""

import contextlib
import hashlib
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import PurePosixPath
from typing import Any

from dateutil import parser as dates

from core.base import limits
from core.base.text import fold, printable, storable
from core.exchange import markdown, outlines
from core.exchange.sources import Source
from core.store.chats.model import Message
from core.store.memories.model import KINDS

_MARKER = re.compile("\ue200([^\ue200\ue201]{0,5000})\ue201|[\ue200-\ue206]|【\\d+(?::\\d+)?†[^】]{0,200}】")
_KINDS = {
    "feedback": "preference",
    **{kind: kind for kind in KINDS},
}


@dataclass(frozen=True)
class FoundChat:
    key: str
    title: str
    messages: list[Message]
    too_long: int = 0  # messages that were left out


@dataclass(frozen=True)
class FoundFact:
    text: str | None  # None for what is no fact, and is counted as skipped
    source: str
    at: datetime
    kind: str = ""


def moment(value: Any, otherwise: datetime) -> datetime:
    with contextlib.suppress(ValueError, TypeError, OverflowError, OSError):
        if isinstance(value, str) and not value.replace(".", "", 1).isdecimal():
            parsed: datetime = dates.isoparse(value.strip())
            found = parsed if parsed.tzinfo else parsed.astimezone()
        else:
            found = datetime.fromtimestamp(float(value) / (1000 if float(value) > 1e11 else 1), UTC)
        if 1971 <= found.year <= 9000:
            return found.astimezone().replace(microsecond=0)
    return otherwise


def is_chat(item: Any) -> bool:
    return isinstance(item, dict) and ("mapping" in item or "chat_messages" in item)


def chat(item: dict[str, Any], otherwise: datetime) -> FoundChat | None:
    """None for one that is blank, or too odd to read."""
    at, messages = moment(item.get("create_time") or item.get("created_at"), otherwise), []
    too_long = 0
    try:
        for role, text, said in _chatgpt(item) if "mapping" in item else _claude(item):
            at = moment(said, at)
            if len(text) > limits.MESSAGE_CHARACTERS:
                too_long += 1
            elif text := storable(_MARKER.sub(_without_markup, text)).strip():
                messages.append(Message(role, text, created_at=at))
    except (AttributeError, TypeError, KeyError, ValueError):
        return None
    if not messages and not too_long:
        return None
    id = (
        item.get("conversation_id")
        or item.get("id")
        or item.get("uuid")
        or "".join(message.text for message in messages[:4])
    )
    return FoundChat(
        hashlib.sha256(storable(str(id)).encode()).hexdigest(),
        storable(str(item.get("title") or item.get("name") or "")),
        messages,
        too_long,
    )


def _without_markup(marker: re.Match[str]) -> str:
    """An entity is `["kind", "its name", …]`, and a link has its words first. A citation leads nowhere outside ChatGPT."""
    kind, _, rest = (marker[1] or "").partition("\ue202")
    if kind.endswith("entity"):
        with contextlib.suppress(ValueError, LookupError, TypeError, RecursionError):
            return str(json.loads(rest, strict=False)[1])
        return rest
    return rest.partition("\ue202")[0] if kind in ("url", "link_title") else ""


def is_an_upload(name: str) -> bool:
    """ChatGPT's export also holds the files that were given to its chats, and a page to view them. They are not memories."""
    own = r"file[-_]\w{6,}|user-\w{6,}$|dalle-generations$|chat\.html$"
    return any(re.match(own, part) for part in PurePosixPath(name).parts)


def is_manifest(item: Any) -> bool:
    return isinstance(item, dict) and "data_files" in item


def parts_listed(manifest: dict[str, Any]) -> list[str]:
    return list(dict.fromkeys(re.findall(r'"([^"/\\]{1,200}\.zip)"', json.dumps(manifest["data_files"]))))


def _word(value: Any) -> str:
    return fold(str(value or ""))


def _chatgpt(item: dict[str, Any]) -> Iterator[tuple[str, str, Any]]:
    nodes, path = item["mapping"], {}
    id = item.get("current_node")
    if id not in nodes:  # the newest leaf is the branch that was last in use
        parents = {node.get("parent") for node in nodes.values()}
        leaves = [id for id in reversed(nodes) if id not in parents]
        id = max(leaves, key=lambda id: float((nodes[id].get("message") or {}).get("create_time") or 0))
    above = {child: id for id, node in nodes.items() for child in node.get("children") or []}
    while id in nodes and id not in path:
        path[id], id = nodes[id].get("message") or {}, nodes[id].get("parent") or above.get(id)
    for message in reversed(path.values()):
        role, content = _word((message.get("author") or {}).get("role")), message.get("content") or {}
        is_shown = not (message.get("metadata") or {}).get("is_visually_hidden_from_conversation") and message.get(
            "recipient"
        ) in ("all", None)
        if (
            role in ("user", "assistant")
            and is_shown
            and content.get("content_type") in ("text", "multimodal_text", None)
        ):
            parts = (part.get("text") if isinstance(part, dict) else part for part in content.get("parts") or [])
            yield role, "\n".join(part for part in parts if isinstance(part, str)), message.get("create_time")


def _claude(item: dict[str, Any]) -> Iterator[tuple[str, str, Any]]:
    for message in _last_branch(item):
        content = message.get("content")
        blocks = [block for block in content if isinstance(block, dict)] if isinstance(content, list) else []
        text = "\n\n".join(block.get("text") or "" for block in blocks if block.get("type", "text") == "text").strip()
        # `text` holds the thinking and the tool calls too, so it stands in only where there are none.
        is_plain = all(block.get("type", "text") == "text" for block in blocks)
        if role := {"human": "user", "assistant": "assistant"}.get(_word(message.get("sender"))):
            yield role, text or (message.get("text") or "" if is_plain else ""), message.get("created_at")


def _last_branch(item: dict[str, Any]) -> list[dict[str, Any]]:
    listed: list[dict[str, Any]] = item["chat_messages"]
    by_id = {message.get("uuid"): message for message in listed}
    if None in by_id or not any(message.get("parent_message_uuid") in by_id for message in listed):
        return listed
    newest = max(reversed(listed), key=lambda message: str(message.get("created_at") or ""))
    id, path = item.get("current_leaf_message_uuid"), {}
    id = id if id in by_id else newest["uuid"]
    while id in by_id and id not in path:
        path[id], id = by_id[id], by_id[id].get("parent_message_uuid")
    return list(reversed(path.values()))


def is_claude_memory(item: Any) -> bool:
    return isinstance(item, dict) and any(
        key in item for key in ("conversations_memory", "project_memories", "memory_files")
    )


def claude_memory(item: dict[str, Any], source: Source) -> list[FoundFact]:
    projects = item.get("project_memories")
    texts = [item.get("conversations_memory"), *(projects.values() if isinstance(projects, dict) else projects or [])]
    files = item.get("memory_files")
    texts += [
        file.get("content") if isinstance(file, dict) else file
        for file in (files.values() if isinstance(files, dict) else files or [])
    ]
    return [
        FoundFact(fact, "Claude's memory", source.modified)
        for text in texts
        if isinstance(text, str)
        for fact in outlines.facts(markdown.parse(text).body)
    ]


def text_facts(source: Source, *, alone: bool) -> list[FoundFact]:
    """In a folder, a Markdown file is one memory. An index, a list, or a file by itself has one a line."""
    document, name = (
        markdown.parse(printable(source.text()).replace("\xa0", " ")),
        PurePosixPath(source.name).name.lower(),
    )
    fields = document.fields
    is_one = bool(fields) or not (alone or name.endswith(".txt") or outlines.is_list(document.body))
    texts: list[str | None] = (
        [document.body or fields.get("description", "")]
        if is_one and name != markdown.INDEX.lower()
        else outlines.facts(document.body)
    )
    at, kind = (
        moment(fields.get("date") or fields.get("created"), source.modified),
        _KINDS.get(fields.get("kind") or fields.get("type", ""), ""),
    )
    return [FoundFact(text, source.name, at, kind) for text in texts]
