"""A World as a file for a teammate."""

import json
from pathlib import Path
from typing import Any

from core.base.errors import HeedfulError
from core.base.files import new_file, write_atomically
from core.base.secrets import has_secret
from core.exchange.formats import FoundFact, moment
from core.exchange.sources import Source
from core.store import worlds
from core.store.memories import reader
from core.store.memories.model import KINDS, Card
from core.store.memories.reader import Reader

FORMAT, VERSION = "heedful-share", 1
LEAVES_OUT = "About you, learned preferences, Local only memories, chats and secrets are left out."


def preview(world: worlds.World) -> list[Card]:
    if world.id == worlds.ABOUT_YOU or world.archived:
        raise HeedfulError(f"{world.name} cannot be shared. Choose a World that is not archived.")
    found = (card for card in reader.read(Reader((world.id,), remote=True)) if card.origin != "learned")
    return [card for card in found if worlds.ABOUT_YOU not in card.scope_ids() and not has_secret(card.text)]


def write(world: worlds.World, cards: list[Card], path: Path) -> Path:
    memories = [{"text": card.text, "kind": card.kind, "created_at": card.created_at.isoformat()} for card in cards]
    document = {"format": FORMAT, "version": VERSION, "world": world.name, "memories": memories}
    write_atomically(path := new_file(path), json.dumps(document, ensure_ascii=False, indent=2) + "\n")
    return path


def facts(header: dict[str, Any], item: Any, source: Source) -> list[FoundFact]:
    if header.get("version") != VERSION:
        raise HeedfulError(f"{source.name} was shared from a newer Heedful. Upgrade Heedful to import it.")
    if not isinstance(item, dict) or not isinstance(item.get("text"), str):
        return []
    kind = item["kind"] if item.get("kind") in KINDS else ""
    return [
        FoundFact(
            item["text"], f"a shared World ({source.name})", moment(item.get("created_at"), source.modified), kind
        )
    ]
