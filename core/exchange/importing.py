"""Imports a path, in small durable steps. Stopping anywhere is safe, and importing again takes up the rest."""

from collections.abc import Generator, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from core.agents import sessions, transcripts
from core.base import clock, limits
from core.base.errors import HeedfulError, NotFoundError, RefusedError
from core.base.progress import Progress
from core.base.text import fingerprint, storable
from core.capture.candidates import Candidate
from core.capture.suggesting import suggest
from core.exchange import archive, branches, formats, sharing, sources
from core.exchange.formats import FoundChat, FoundFact
from core.exchange.sources import JsonReader, Source
from core.home import Home
from core.store import imports, worlds
from core.store.chats.titles import as_given
from core.store.imports import Imported
from core.store.memories.model import Evidence


@dataclass
class Tally:
    chats: int = 0
    memories: int = 0
    skipped: int = 0
    problems: list[str] = field(default_factory=list)
    unbound: list[str] = field(default_factory=list)  # the folders of agents' sessions that have no World


class Import:
    def __init__(self, home: Home, path: Path, world_id: int | None = None) -> None:
        self.home, self.path, self.world_id, self.tally = home, path.expanduser(), world_id, Tally()
        self._recognised = False
        self._session_folders: dict[Path, int] = {}

    def steps(self) -> Generator[Progress, None, None]:
        yield from self._read_sessions()
        if not self._recognised:
            yield from self._read_files()
        if not self._recognised:
            cause = (
                self.tally.problems[0]
                if self.tally.problems
                else f"{self.path.name} holds nothing that Heedful can import."
            )
            raise HeedfulError(
                f"{cause} It reads ChatGPT and Claude exports, Claude Code and Codex sessions, "
                "Markdown memories, lists of facts, and its own exports."
            )

    def bindable(self) -> list[str]:
        return [folder for folder in self.tally.unbound if folder and Path(folder).is_dir()]

    def again_with_worlds_for(self, folders: list[str]) -> Generator[Progress, None, None]:
        for folder in sorted(folders):
            if not worlds.bound_to(Path(folder)):
                sessions.make_world(folder)
        self.tally.skipped, self.tally.unbound = 0, []
        yield from self._read_sessions()

    def _read_sessions(self) -> Iterator[Progress]:
        files = (
            sorted(self.path.rglob("*.jsonl")) if self.path.is_dir() else [self.path] * (self.path.suffix == ".jsonl")
        )
        files = sorted(
            (file for file in files if file.is_file()), key=lambda file: file.stat().st_mtime
        )  # an original before its fork
        for done, file in enumerate(files):
            for _ in self._guarded(self._read_session(file), len(files) == 1):
                yield Progress("Importing sessions", done, len(files))
        # An agent keeps its own notes beside its sessions. What lies deeper is its tools' output.
        for folder, world_id in self._session_folders.items() if self.path.is_dir() else ():
            for source in sources.notes_in(folder) + sources.notes_in(folder / "memory"):
                for _ in self._guarded(self._read_text(source, False, world_id), False):
                    yield Progress("Importing memories")

    def _read_session(self, file: Path) -> Iterator[int]:
        if (transcript := transcripts.opened(file)) is None:
            return
        self._recognised = True
        world = sessions.world_of(transcript)
        if world_id := world.id if world else self.world_id:
            if transcript.is_the_users:
                self._session_folders[file.parent] = world_id
            for is_new in sessions.take_in(transcript, world_id):
                self.tally.chats += is_new
                yield 0
            self.tally.skipped += transcript.unknown
        elif transcript.is_the_users:
            self.tally.skipped += 1
            self.tally.unbound += [] if transcript.folder in self.tally.unbound else [transcript.folder]

    def _read_files(self) -> Iterator[Progress]:
        with sources.opened(self.path) as listed:
            found = [source for source in listed if not source.problem]
            alone = self.path.is_file() and [source.name for source in found] == [self.path.name]
            as_json = [source for source in found if _is_json(source)]
            total, done = sum(source.size for source in as_json), 0
            for source in as_json:
                for position in self._guarded(self._read_json(source), len(found) == 1):
                    yield Progress("Importing chats", done + position, total)
                done += source.size
            is_an_export, is_whole = self._recognised, any(source.name == "user.json" for source in found)
            for source in (source for source in found if source not in as_json):
                if is_an_export and (is_whole or formats.is_an_upload(source.name)):
                    self.tally.skipped += 1
                    continue
                for _ in self._guarded(self._read_text(source, alone), len(found) == 1):
                    yield Progress("Importing memories")
            for source in listed:
                is_the_exports_own = is_an_export and (is_whole or formats.is_an_upload(source.name))
                if source.problem and not (source.is_of_another_kind and is_the_exports_own):
                    self._skip(source.problem)

    def _guarded(self, steps: Iterator[int], is_all: bool) -> Iterator[int]:
        """One bad file among several is named and skipped."""
        try:
            yield from steps
        except (HeedfulError, PermissionError) as error:
            if is_all:
                raise
            self._skip(str(error))

    def _skip(self, why: str) -> None:
        self.tally.skipped += 1
        self.tally.problems.append(why)

    def _read_json(self, source: Source) -> Iterator[int]:
        reader, odd, before = JsonReader(source), 0, self._recognised
        self._recognised = False
        items = iter(reader)
        try:
            for item in items:
                if reader.header.get("format") == archive.FORMAT:
                    self._recognised = True
                    chats_added, memories_added = archive.take_in(self.home, reader.header, item, items)
                    self.tally.chats += chats_added
                    self.tally.memories += memories_added
                elif isinstance(item, sources.TooLarge):
                    self._recognised = True
                    name = f"“{as_given(storable(item.title))}”" if item.title else "A chat"
                    self._skip(
                        f"{name} in {source.name} is over {limits.IMPORT_CHAT_BYTES // 2**20} MB, and was skipped."
                    )
                elif formats.is_manifest(item):
                    self._name_missing_parts(item, source)
                elif formats.is_chat(item):
                    self._add_chat(formats.chat(item, source.modified))
                elif facts := self._facts_in(item, reader, source):
                    for fact in facts:
                        self._add_fact(fact)
                        yield reader.position
                else:
                    odd += 1
                yield reader.position
        finally:
            self.tally.skipped += odd * self._recognised  # a file with no chat in it is just another part of the export
            self._recognised |= before or (not odd and "conversations" in source.name)

    def _name_missing_parts(self, manifest: dict[str, Any], source: Source) -> None:
        folder = (self.path / source.name if self.path.is_dir() else self.path).parent
        for part in formats.parts_listed(manifest) if (folder / Path(source.name).name).is_file() else []:
            if not (folder / part).exists() and not (folder / part).with_suffix("").is_dir():
                self._skip(f"{source.name} lists {part}, which is not beside it. Download it into that folder.")

    def _facts_in(self, item: Any, reader: JsonReader, source: Source) -> list[FoundFact]:
        if reader.header.get("format") == sharing.FORMAT:
            self.world_id = self.world_id or _world_named(str(reader.header.get("world") or "Shared"))
            return sharing.facts(reader.header, item, source)
        if formats.is_claude_memory(item):
            self._recognised = True
            return formats.claude_memory(item, source)
        return (
            [FoundFact(item, source.name, source.modified)]
            if isinstance(item, str) and source.name == self.path.name
            else []
        )

    def _read_text(self, source: Source, alone: bool, world_id: int | None = None) -> Iterator[int]:
        for fact in formats.text_facts(source, alone=alone):
            self._add_fact(fact, world_id)
            yield 0

    def _add_chat(self, found: FoundChat | None) -> None:
        self._recognised = True
        if found is None:
            self.tally.skipped += 1
            return
        for _ in range(found.too_long):
            self._skip(
                f"A message in “{as_given(found.title)}” is over {limits.MESSAGE_CHARACTERS:,} characters, and was skipped."
            )
        if found.messages:
            self.tally.chats += branches.store(found, self.world_id or worlds.GENERAL)

    def _add_fact(self, fact: FoundFact, world_id: int | None = None) -> None:
        self._recognised = True
        if fact.text is None:
            self.tally.skipped += 1
            return
        scope = world_id or self.world_id or worlds.GENERAL
        key, at = f"{scope}:{fingerprint(fact.text)}", min(fact.at, clock.now())
        if imports.find(key):
            return
        candidate = Candidate(fact.text, fact.text, fact.kind, confidence=0.8)
        try:
            with self.home.change():
                made = suggest(
                    self.home, candidate, [scope], "imported", Evidence(fact.text, f"Imported from {fact.source}", at)
                )
                imports.record(Imported(key))
        except RefusedError as error:
            self._skip(f"In {fact.source}: {error}")
        else:
            self.tally.memories += made is not None


def _is_json(source: Source) -> bool:
    name = source.name.lower()
    return name.endswith(".json") or (not name.endswith(sources.TEXT_ENDINGS) and source.head()[:1] in ("[", "{"))


def _world_named(name: str) -> int:
    try:
        return worlds.find(name).id
    except NotFoundError:
        return worlds.add(name).id
