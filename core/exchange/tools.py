"""What other AI tools may do with memory. They count as cloud readers, and can only suggest."""

from datetime import timedelta
from pathlib import Path
from typing import Any

from core.base import clock, limits
from core.base.errors import HeedfulError, NotFoundError, RefusedError
from core.base.secrets import has_secret
from core.base.text import one_line, printable
from core.capture.candidates import Candidate
from core.capture.suggesting import suggest
from core.exchange import json_forms
from core.home import Home
from core.library import searching
from core.memory.ranking import best_matches
from core.store import worlds
from core.store.chats import passages
from core.store.memories import cards, reader
from core.store.memories.model import Card, Evidence
from core.store.memories.reader import Reader, reader_for

INDEX_LENGTH = 500
Json = dict[str, Any]


def _reads_personal(home: Home) -> bool:
    return home.settings.is_on("tool-personal") and home.settings.is_on("personal")


def _reader(home: Home, scopes: list[int]) -> Reader:
    if not home.settings.is_on("cloud-memory"):
        raise HeedfulError("The user has turned off Send memory to cloud models, which also covers other tools.")
    return reader_for(home.settings, scopes, personal=_reads_personal(home), remote=True)


def _scope(home: Home, name: str | None) -> worlds.World:
    try:
        world = worlds.find_scope(name) if name else worlds.bound_to(Path.cwd()) or worlds.get(worlds.GENERAL)
    except NotFoundError:  # its own words would name archived Worlds too
        known = ", ".join(world.name for world in worlds.all_worlds()[:20])
        raise NotFoundError(f"There is no World called {name!r}. There are: {known}.") from None
    if world.archived or (world.id == worlds.ABOUT_YOU and not _reads_personal(home)):
        raise HeedfulError(f"{world.name} is not open to other tools. list_worlds shows what is.")
    return world


def _shape(card: Card) -> Json:
    return {
        "id": card.id,
        "text": printable(card.text),
        "kind": card.kind,
        "created_at": card.created_at.isoformat(),
        "past": card.is_past,
    }


def list_worlds(home: Home) -> Json:
    found = worlds.all_worlds() + ([worlds.get(worlds.ABOUT_YOU)] if _reads_personal(home) else [])
    return {
        "worlds": [{"name": world.name, "description": world.description} for world in found],
        "default": _scope(home, None).name,
    }


def memory_index(home: Home, world: str | None) -> Json:
    scope = _scope(home, world)
    readable = _reader(home, [scope.id])
    newest = reader.newest(readable, INDEX_LENGTH)
    left_out = reader.count(readable) - len(newest)
    return {
        "world": scope.name,
        "memories": [{"id": card.id, "text": one_line(card.text, 200)} for card in newest],
        "left_out": left_out,
    }


def search_memory(home: Home, query: str, world: str | None, limit: int) -> Json:
    hits = best_matches(home, _reader(home, [_scope(home, world).id]), query, max(0, min(limit, 100)))
    return {"memories": [_shape(card) for card in cards.many(hit.id for hit in hits)]}


def search_library(home: Home, query: str, world: str | None, limit: int) -> Json:
    found = searching.search(home, _reader(home, [_scope(home, world).id]), query, max(0, min(limit, 50)))
    return {"passages": [json_forms.passage(passage) for passage in found]}


def search_chats(home: Home, query: str, world: str | None, limit: int) -> Json:
    if not home.settings.is_on("tool-chats"):
        raise HeedfulError("The user has not allowed that. They can run `heedful config set tool-chats on`.")
    found = passages.disclosable(_reader(home, [_scope(home, world).id]), query, max(0, min(limit, 50)))
    return {"passages": [{"chat": p.chat_id, "role": p.role, "text": p.text, "at": p.at.isoformat()} for p in found]}


def read_memory(home: Home, id: int) -> Json:
    for world in worlds.all_worlds() if 0 < id < 2**62 else []:
        for card in reader.among(_reader(home, [world.id]), [id]):
            return {"memory": _shape(card) | {"quote": printable(card.quote)}}
    raise NotFoundError(f"There is no memory {id} that you may read. memory_index lists them.")


def suggest_memory(home: Home, text: str, world: str | None, evidence: str, tool: str) -> Json:
    if not home.settings.is_on("tool-suggestions"):
        raise HeedfulError(
            "The user has not allowed suggestions. They can run `heedful config set tool-suggestions on`."
        )
    if len(text) > limits.SUGGESTION_CHARACTERS or len(evidence) > 2 * limits.SUGGESTION_CHARACTERS:
        raise RefusedError(
            f"A suggestion may have {limits.SUGGESTION_CHARACTERS:,} characters, and its evidence twice that. Shorten it."
        )
    if has_secret(text) or has_secret(evidence):
        raise RefusedError("That holds a secret, which Heedful never remembers. Leave it out.")
    scope, text = _scope(home, world), printable(text).strip()
    with home.change():
        if cards.count_since("filed", clock.now() - timedelta(hours=1)) >= limits.SUGGESTIONS_AN_HOUR:
            raise HeedfulError(
                f"{limits.SUGGESTIONS_AN_HOUR} suggestions were filed in the last hour, which is the limit. Try later."
            )
        support = Evidence(printable(evidence).strip() or text, f"Filed by {one_line(tool, 60)}", clock.now())
        suggest(home, Candidate(text, text, "", confidence=0.6), [scope.id], "filed", support)
    # A duplicate of something that the tool may not read gets the same reply as a new one, which gives nothing away.
    twin = cards.stored_copy(text, [scope.id])
    is_known = twin and home.settings.is_on("cloud-memory") and reader.among(_reader(home, [scope.id]), [twin])
    return {"world": scope.name, "status": "already in Memory" if is_known else "received; the user decides in Review"}
