"""Brings one folder and its scope into agreement, both ways."""

import hashlib
import os
import re
import shutil
import time
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path
from urllib.parse import quote

from core.base import clock, limits
from core.base.errors import RefusedError
from core.base.files import decode, write_atomically
from core.base.secrets import has_secret
from core.base.text import one_line
from core.exchange import markdown
from core.home import Home
from core.memory.matching import meet
from core.memory.reconcile import LATEST
from core.memory.wording import describe, describe_edit
from core.store import mirrored, worlds
from core.store.database import scrub, transaction
from core.store.memories import cards, reader, writer
from core.store.memories.model import Card, Draft, Evidence, State
from core.store.memories.reader import Reader
from core.store.mirrored import File, Mirror

SETTLE_SECONDS = 0.4  # an editor's save may remove, create and fill a file in separate steps
HELD_BACK = "files-with-secrets"
_LARGEST = limits.MEMORY_CHARACTERS * 8


@dataclass
class Report:
    written: int = 0
    removed: int = 0
    changes: list[str] = field(default_factory=list)  # what the files did to memory
    problems: list[str] = field(default_factory=list)


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


class Sync:
    def __init__(self, home: Home, mirror: Mirror, report: Report) -> None:
        self.home, self.mirror, self.report, self.folder = home, mirror, report, Path(mirror.folder)
        self._gone: set[int] = set()
        self.scope: int = mirror.scope_id or 0
        # The files of an archived World, or of About you while it is not on, are taken away until it is back.
        self.is_open = self.scope in reader.reader_for(home.settings, [self.scope]).scopes

    def run(self, *, outward_only: bool) -> None:
        if not self.folder.is_dir():
            if self.scope:
                self.report.problems.append(f"{self.folder} is missing, so it was not synced. Nothing was set aside.")
            else:
                mirrored.remove(self.mirror)
            return
        self.files, tracked = self._read_folder(), mirrored.files(self.mirror)
        if not self.files and not (self.folder / markdown.INDEX).exists():  # an empty mount point, or a new folder
            mirrored.untrack(*tracked.values())
        elif not outward_only and self.is_open and self._differences(tracked):
            time.sleep(SETTLE_SECONDS)
            earlier, self.files = self.files, self._read_folder()
            self._take_in(
                [name for name in self._differences(tracked) if earlier.get(name) == self.files.get(name)], tracked
            )
        self._write_out()
        if self.scope and not self.is_open and not outward_only:
            self.report.problems.append(
                f"{worlds.get(self.scope).name} is not in use, so {self.folder} holds none of it for now."
            )

    def _read_folder(self) -> dict[str, bytes]:
        found = {}
        for path in self.folder.iterdir():
            is_candidate = path.suffix.lower() == ".md" and path.name[0] not in ".#~" and path.name.isprintable()
            if (
                is_candidate
                and path.name.lower() != markdown.INDEX.lower()
                and path.is_file()
                and not path.is_symlink()
            ):
                with suppress(FileNotFoundError), path.open("rb") as file:
                    found[path.name] = file.read(_LARGEST)
        return found

    def _differences(self, tracked: dict[str, File]) -> list[str]:
        ours = {name: row.file_digest for name, row in tracked.items() if row.is_ours}
        changed = [
            name
            for name, data in self.files.items()
            if name not in tracked or ours.get(name, _digest(data)) != _digest(data)
        ]
        return changed + [name for name in ours if name not in self.files]

    def _take_in(self, names: list[str], tracked: dict[str, File]) -> None:
        missing = {name: tracked[name] for name in names if name not in self.files}
        documents = {name: markdown.parse(decode(self.files[name])) for name in sorted(set(names) - set(missing))}
        named = set(map(_written_for, documents.values())) - {0}
        self._gone = named - set(cards.existing(named))  # asked first, since a new memory may take such an id
        for name, document in documents.items():
            same = (
                row
                for row in missing.values()
                if str(row.memory_id) == document.fields.get("heedful") or row.file_digest == _digest(self.files[name])
            )
            if name not in tracked and (renamed := next(same, None)):
                tracked[name] = replace(missing.pop(renamed.name), name=name)
                mirrored.track(tracked[name])
            try:
                self._take_file(name, document, tracked.get(name))
            except RefusedError as error:
                self.report.problems.append(f"{name} was not read. {error}")
        for name, row in missing.items():
            if any((self.folder / leftover).exists() for leftover in (f".{name}.swp", f"{name}.tmp", f".#{name}")):
                continue  # an editor is in the middle of saving it
            with transaction():
                card = self._card(row)
                # If the memory changed meanwhile, the user removed a version that no longer stands.
                if card and _digest(card.text.encode()) == row.text_digest:
                    writer.set_aside(card.id, [self.scope], "Its file was removed")
                    self.report.changes.append(f"Set aside, since its file was removed: {one_line(card.text, 80)}")
                mirrored.untrack(row)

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
        file_digest, text_digest = _digest(self.files[name]), _digest(wording.text.encode())
        with self.home.change():
            card = self._card(row)
            if row is None:
                id = cards.stored_copy(text, [self.scope]) or self._adopt(name, document, draft)
                mirrored.track(File(self.mirror.id, name, id, True, file_digest, text_digest))
                return
            if text_digest == row.text_digest or (card and card.text == wording.text):
                pass  # saved again, with the same words
            elif card and _digest(card.text.encode()) == row.text_digest:
                writer.edit(card.id, describe_edit(self.home, card, text), f"Edited in {name}")
                self.report.changes.append(f"Edited from {name}: {one_line(text, 80)}")
            else:
                writer.create(replace(draft, approved=False), {self.scope: State.REVIEW}, [card.id] if card else [])
                self.report.changes.append(f"{name} and its memory both changed. The file's version waits in Review.")
            mirrored.track(replace(row, file_digest=file_digest, text_digest=text_digest))

    def _adopt(self, name: str, document: markdown.Document, draft: Draft) -> int:
        """A file that Heedful wrote for a memory which is gone, as after a restore, is not the user's word."""
        if _written_for(document) in self._gone:
            self.report.changes.append(f"{name} is of a memory that this store lacks. It waits in Review.")
            return writer.create(replace(draft, approved=False), {self.scope: State.REVIEW})
        found = meet(self.home, Reader((self.scope,)), draft.wording.text, LATEST)
        outdated = [card.id for card in found.replaces] if found.sure else []
        if outdated and found.needs_approval:
            self.report.changes.append(f"{name} would replace a memory that you approved. It waits in Review.")
            return writer.create(replace(draft, approved=False), {self.scope: State.REVIEW}, outdated)
        self.report.changes.append(f"Remembered from {name}: {one_line(document.body, 80)}")
        return writer.create(draft, {self.scope: State.MEMORY}, outdated)

    def _hold_back(self, name: str, row: File | None) -> None:
        place = self.home.folder / HELD_BACK
        place.mkdir(mode=0o700, exist_ok=True)
        target = place / f"{time.time_ns()}.md"
        shutil.move(self.folder / name, target)
        target.chmod(0o600)
        del self.files[name]
        if row:
            mirrored.untrack(row)
        self.report.problems.append(f"{name} held a secret, so it was moved out of the folder, to {target}.")

    def _write_out(self) -> None:
        """Touches only files that are as Heedful last saw them."""
        before = mirrored.count_orphans()
        in_force, names = {card.id: card for card in reader.read(Reader((self.scope,) if self.is_open else ()))}, {}
        for name, row in mirrored.files(self.mirror).items():
            card = in_force.get(row.memory_id or 0)
            if not row.is_ours:
                card = self._reclaim(row, in_force)
            elif name in self.files and _digest(self.files[name]) == row.file_digest:
                self._refresh(row, card)
            if card:
                names[card.id] = name
        for card in in_force.values():
            if card.id not in names:
                names[card.id], content = self._unparked(card) or (self._free_name(card), _content(card))
                row = File(self.mirror.id, names[card.id], card.id)
                self._write(row, card, content)
        self._write_index([(card, names[card.id]) for card in in_force.values()])
        if (
            before and mirrored.count_orphans() < before
        ):  # the name that the user gave a file may hold its memory's words
            scrub()

    def _reclaim(self, row: File, in_force: dict[int, Card]) -> Card | None:
        """A file from an earlier mirror of this scope, unchanged since."""
        data = self.files.get(row.name, b"")
        card = in_force.get(id := _written_for(markdown.parse(decode(data))))
        if card is None or data != _content(card).encode():
            if id:
                self.report.problems.append(
                    f"{row.name} is left from an earlier mirror, and is not kept in step. Remove it."
                )
            return None
        mirrored.track(File(row.mirror_id, row.name, card.id, True, _digest(data), _digest(card.text.encode())))
        return card

    def _refresh(self, row: File, card: Card | None) -> None:
        path = self.folder / row.name
        if (card and _digest(card.text.encode()) == row.text_digest) or _digest(path.read_bytes()) != row.file_digest:
            return
        content = decode(self.files[row.name])
        if card:
            self._write(row, card, markdown.with_body(content, card.text))
            return
        if cards.existing([row.memory_id or 0]):
            mirrored.park(row, content)
        path.unlink()
        mirrored.untrack(row)
        self.report.removed += 1

    def _unparked(self, card: Card) -> tuple[str, str] | None:
        """A file comes back with the name and front matter that the user gave it."""
        name, content = mirrored.parked(self.mirror, card.id) or ("", "")
        return (
            (name, markdown.with_body(content, card.text)) if name and not os.path.lexists(self.folder / name) else None
        )

    def _write(self, row: File, card: Card, content: str) -> None:
        # The file first: after a crash, an unrecorded file with a memory's own words is simply adopted.
        write_atomically(self.folder / row.name, content)
        mirrored.track(replace(row, file_digest=_digest(content.encode()), text_digest=_digest(card.text.encode())))
        self.report.written += 1

    def _free_name(self, card: Card) -> str:
        """It holds none of the memory's words, so it stays right after an edit and tells nothing after a deletion."""
        names = (f"{card.kind}-{card.id}{f'-{n}' if n else ''}.md" for n in count())
        return next(
            name
            for name in names
            if not os.path.lexists(self.folder / name) or self.files.get(name) == _content(card).encode()
        )

    def _write_index(self, listed: list[tuple[Card, str]]) -> None:
        path = self.folder / markdown.INDEX
        current = decode(path.read_bytes()) if path.exists() else markdown.GENERATED
        if not current.startswith(markdown.GENERATED):
            self.report.problems.append(
                f"{path} is no longer Heedful's own, so it was left. Remove it to get a new index."
            )
        elif not self.scope:
            path.unlink(missing_ok=True)
        else:
            lines = (f"- [{re.sub(r'[][]', '', one_line(card.text, 120))}]({quote(name)})" for card, name in listed)
            index = "\n".join([markdown.GENERATED, f"# {worlds.get(self.scope).name}", "", *lines, ""])
            if index != current:
                write_atomically(path, index)
        if not self.scope:
            mirrored.remove(self.mirror)


def _content(card: Card) -> str:
    return markdown.render(card.text, {"heedful": card.id, "date": card.created_at.astimezone().date()})


def _written_for(document: markdown.Document) -> int:
    id = document.fields.get("heedful", "")
    return int(id[:18]) if id.isdecimal() else 0
