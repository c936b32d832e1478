"""Brings one folder and its scope into agreement, both ways."""

import shutil
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from core.base import clock
from core.base.errors import RefusedError
from core.base.files import decode
from core.base.progress import Progress
from core.base.secrets import has_secret
from core.base.text import one_line
from core.exchange import markdown, memory_files
from core.exchange.memory_files import Folder, digest, version
from core.exchange.mirror_writing import Report, Writing
from core.home import Home
from core.memory.matching import meet
from core.memory.reconcile import LATEST
from core.memory.wording import describe, describe_edit
from core.store import mirrored, worlds
from core.store.database import transaction
from core.store.memories import cards, reader, writer
from core.store.memories.model import Card, Draft, Evidence, State
from core.store.memories.reader import Reader
from core.store.mirrored import File, Mirror

SETTLE_SECONDS = 0.4  # an editor's save may remove, create and fill a file in separate steps
HELD_BACK = "files-with-secrets"


class Sync:
    def __init__(self, home: Home, mirror: Mirror, report: Report) -> None:
        self.home, self.mirror, self.report, self.folder = home, mirror, report, Path(mirror.folder)
        self._written_for: dict[str, int | None] = {}
        self.scope: int = mirror.scope_id or 0
        # The files of an archived World, or of About you while it is not on, are taken away until it is back.
        self.is_open = self.scope in reader.reader_for(home.settings, [self.scope]).scopes

    def run(self, *, outward_only: bool, on_progress: Callable[[Progress], None]) -> None:
        if not self.folder.is_dir():
            if self.scope:
                self.report.problems.append(f"{self.folder} is missing, so it was not synced. Nothing was set aside.")
            else:
                mirrored.remove(self.mirror)
            return
        self.files = Folder(self.folder)
        if (
            not self.files.names and not (self.folder / markdown.INDEX).exists()
        ):  # an empty mount point, or a new folder
            mirrored.untrack(*mirrored.files(self.mirror).values())
        elif not outward_only and self.is_open and self._differences(tracked := mirrored.files(self.mirror)):
            time.sleep(SETTLE_SECONDS)
            earlier, self.files = self.files, Folder(self.folder)
            self._take_in(
                [name for name in self._differences(tracked) if earlier.get(name) == self.files.get(name)], tracked
            )
        Writing(self.home.folder, self.mirror, self.files, self.report).run(
            Reader((self.scope,) if self.is_open else ()), on_progress
        )
        if self.scope and not self.is_open and not outward_only:
            self.report.problems.append(
                f"{worlds.get(self.scope).name} is not in use, so {self.folder} holds none of it for now."
            )

    def _differences(self, tracked: dict[str, File]) -> list[str]:
        ours = {name: row.file_digest for name, row in tracked.items() if row.is_ours}
        read = {name: digest(self.files[name]) for name in self.files.names if name in ours or name not in tracked}
        return [name for name in {*read, *ours} if read.get(name) != ours.get(name)]

    def _take_in(self, names: list[str], tracked: dict[str, File]) -> None:
        missing = {name: tracked[name] for name in names if name not in self.files.names}
        documents = {name: markdown.parse(decode(self.files[name])) for name in sorted(set(names) - set(missing))}
        # Asked first, since a new memory may take the number of one that is gone.
        self._written_for = {name: memory_files.memory_of(document) for name, document in documents.items()}
        for name, document in documents.items():
            same = (
                row
                for row in missing.values()
                if row.memory_id == self._written_for[name] or row.file_digest == digest(self.files[name])
            )
            if name not in tracked and (renamed := next(same, None)):
                tracked[name] = replace(missing.pop(renamed.name), name=name)
                mirrored.track(tracked[name])
            try:
                self._take_file(name, document, tracked.get(name))
            except RefusedError as error:
                self.report.problems.append(f"{name} was not read. {error}")
        with_a_file = self._with_a_file() if missing else set()  # removing a spare copy removes no memory
        for name, row in missing.items():
            if any((self.folder / leftover).exists() for leftover in (f".{name}.swp", f"{name}.tmp", f".#{name}")):
                continue  # an editor is in the middle of saving it
            with transaction():
                card = self._card(row)
                # If the memory changed meanwhile, the user removed a version that no longer stands.
                if card and version(card.text, card.local_only) == row.text_digest and card.id not in with_a_file:
                    writer.set_aside(card.id, [self.scope], "Its file was removed")
                    self.report.changes.append(f"Set aside, since its file was removed: {one_line(card.text, 80)}")
                mirrored.untrack(row)

    def _with_a_file(self) -> set[int | None]:
        return {row.memory_id for name, row in mirrored.files(self.mirror).items() if name in self.files.names}

    def _card(self, row: File | None) -> Card | None:
        return next(iter(reader.among(Reader((self.scope,)), [row.memory_id])), None) if row and row.memory_id else None

    def _take_file(self, name: str, document: markdown.Document, row: File | None) -> None:

        if has_secret(decode(self.files[name])):
            self._hold_back(name, row)
            return
        if not document.body:  # half written, or about to be
            return
        text, source = document.body, f"The file {name}"
        wording = describe(self.home, text, clock.today())
        draft = Draft(wording, "written", (Evidence(wording.text, source, clock.now()),), approved=True)
        is_local = memory_files.is_local_only(document)
        file_digest, text_digest = digest(self.files[name]), version(wording.text, is_local)
        with self.home.change():
            card = self._card(row)
            if row is None:
                twin = cards.stored_copy(text, [self.scope])
                id = twin or self._adopt(name, document, draft)
                if is_local:
                    writer.set_local_only(id, True)
                is_spare = twin and memory_files.is_foreign(document, self.home.folder) and id in self._with_a_file()
                mirrored.track(
                    File(self.mirror.id, name, is_ours=False)
                    if is_spare
                    else File(self.mirror.id, name, id, True, file_digest, text_digest)
                )
                return
            is_unchanged = card and version(card.text, card.local_only) == row.text_digest
            if card and card.local_only != is_local and (is_local or is_unchanged) and text_digest != row.text_digest:
                writer.set_local_only(card.id, is_local)
                self.report.changes.append(f"{name} turned Local only {'on' if is_local else 'off'}.")
            if text_digest == row.text_digest or (card and card.text == wording.text):
                pass  # saved again, with the same words
            elif card and is_unchanged:
                writer.edit(card.id, describe_edit(self.home, card, text), f"Edited in {name}")
                self.report.changes.append(f"Edited from {name}: {one_line(text, 80)}")
            else:
                self._for_review(
                    draft,
                    [card.id] if card else [],
                    f"{name} and its memory both changed. The file's version waits in Review.",
                    is_local,
                )
            mirrored.track(replace(row, file_digest=file_digest, text_digest=text_digest))

    def _adopt(self, name: str, document: markdown.Document, draft: Draft) -> int:
        """A sync service's conflict copy is not the user's word. Nor is a file of a memory that is gone, as after a restore."""
        found, own = meet(self.home, Reader((self.scope,)), draft.wording.text, LATEST), self._written_for[name]
        outdated = [card.id for card in found.replaces] if found.sure else []
        original = reader.among(Reader((self.scope,)), [own]) if own and "uid" in document.fields else []
        if memory_files.is_conflict_copy(name) or original:
            return self._for_review(
                draft,
                [card.id for card in original or found.replaces],
                f"{name} is a copy that differs. It waits in Review.",
            )
        if own == 0 and not memory_files.is_foreign(document, self.home.folder):
            return self._for_review(draft, [], f"{name} is of a memory that this store lacks. It waits in Review.")
        if outdated and found.needs_approval:
            return self._for_review(
                draft, outdated, f"{name} would replace a memory that you approved. It waits in Review."
            )
        self.report.changes.append(f"Remembered from {name}: {one_line(document.body, 80)}")
        return writer.create(draft, {self.scope: State.MEMORY}, outdated)

    def _for_review(self, draft: Draft, rivals: list[int], why: str, is_local: bool = False) -> int:
        self.report.changes.append(why)
        id = writer.create(replace(draft, approved=False), {self.scope: State.REVIEW}, rivals)
        if is_local or any(card.local_only for card in cards.many(rivals)):
            writer.set_local_only(id, True)
        return id

    def _hold_back(self, name: str, row: File | None) -> None:
        place = self.home.folder / HELD_BACK
        place.mkdir(mode=0o700, exist_ok=True)
        target = place / f"{time.time_ns()}.md"
        shutil.move(self.folder / name, target)
        target.chmod(0o600)
        self.files.names.remove(name)
        if row:
            mirrored.untrack(row)
        self.report.problems.append(f"{name} held a secret, so it was moved out of the folder, to {target}.")
