"""The outward half of a sync. It touches only files that are as Heedful last saw them, and reads only those that change."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path
from urllib.parse import quote

from core.base.files import decode, flush, remove_partial_files, write_atomically
from core.base.progress import Progress
from core.base.text import one_line
from core.exchange import markdown, memory_files
from core.exchange.memory_files import Folder, digest, version
from core.store import mirrored, worlds
from core.store.database import get_state, scrub, set_state, transaction
from core.store.memories import cards, reader
from core.store.memories.model import Card, State
from core.store.memories.reader import Reader
from core.store.mirrored import File, Mirror

_AT_A_TIME = 500


@dataclass
class Report:
    written: int = 0
    removed: int = 0
    changes: list[str] = field(default_factory=list)  # what the files did to memory
    problems: list[str] = field(default_factory=list)


class Writing:
    def __init__(self, home: Path, mirror: Mirror, files: Folder, report: Report) -> None:
        self.home, self.mirror, self.files, self.folder, self.report = home, mirror, files, files.path, report

    def run(self, readable: Reader, on_progress: Callable[[Progress], None]) -> None:
        before, in_force, names = mirrored.count_orphans(), reader.in_brief(readable), dict[int, str]()
        for name, row in mirrored.files(self.mirror).items():
            id = row.memory_id if row.is_ours else self._reclaim(row, in_force)
            held = in_force.get(id or 0)
            is_behind = row.is_ours and (held is None or version(*held) != row.text_digest)
            if is_behind and name in self.files.names and digest(self.files[name]) == row.file_digest:
                self._refresh(row, cards.get(id) if id and held else None)
            if id and held:
                names[id] = name
        missing = [id for id in in_force if id not in names]
        for start in range(0, len(missing), _AT_A_TIME):
            if len(missing) > _AT_A_TIME:
                on_progress(Progress("Writing files", start, len(missing)))
            new = [
                (card, *(self._unparked(card) or self._fresh(card)))
                for card in cards.many(missing[start : start + _AT_A_TIME])
            ]
            self._write([(File(self.mirror.id, name, card.id), card, content) for card, name, content in new])
            names |= {card.id: name for card, name, _ in new}
        self._write_index([(text, names[id]) for id, (text, _) in in_force.items() if id in names])
        if (
            before and mirrored.count_orphans() < before
        ):  # the name that the user gave a file may hold its memory's words
            scrub()

    def _reclaim(self, row: File, in_force: dict[int, tuple[str, bool]]) -> int | None:
        """A file from an earlier mirror of this scope, unchanged since."""
        data = self.files[row.name] if row.name in self.files.names else b""
        document = markdown.parse(data.decode(errors="replace"))
        id = memory_files.memory_of(document)
        if id is None or memory_files.is_foreign(document, self.home):
            return None
        if id not in in_force or in_force[id][0] != document.body:
            self.report.problems.append(
                f"{row.name} is left from an earlier mirror, and is not kept in step. Remove it."
            )
            return None
        agreed = version(document.body, memory_files.is_local_only(document))
        mirrored.track(File(row.mirror_id, row.name, id, True, digest(data), agreed))
        return id

    def _refresh(self, row: File, card: Card | None) -> None:
        content = decode(self.files[row.name])
        if card:
            self._write([(row, card, memory_files.reworded(content, card))])
            return
        held = cards.many([row.memory_id or 0])
        waits = any(self.mirror.scope_id in each.scope_ids(State.REVIEW) for each in held)
        if (
            waits
            and memory_files.is_foreign(markdown.parse(content), self.home)
            and not memory_files.is_conflict_copy(row.name)
        ):
            return  # taking it away would set it aside in the home that wrote it
        if held:
            mirrored.park(row, content)
        (self.folder / row.name).unlink()
        mirrored.untrack(row)
        self.report.removed += 1

    def _unparked(self, card: Card) -> tuple[str, str] | None:
        """A file comes back with the name and front matter that the user gave it."""
        name, content = mirrored.parked(self.mirror, card.id) or ("", "")
        is_free = name and not os.path.lexists(self.folder / name) and not memory_files.is_conflict_copy(name)
        return (name, memory_files.reworded(content, card)) if is_free else None

    def _fresh(self, card: Card) -> tuple[str, str]:
        """Its name holds none of the memory's words, so it stays right after an edit and tells nothing after a deletion.
        The writer's id keeps two homes from choosing the same."""
        content, stem = (
            memory_files.content(card, self.home),
            f"{card.kind}-{card.id}-{memory_files.writer_id(self.home)[:4]}",
        )
        names = (f"{stem}{f'-{n}' if n else ''}.md" for n in count())
        return next(
            name for name in names if not os.path.lexists(self.folder / name) or self.files[name] == content.encode()
        ), content

    def _write(self, files: list[tuple[File, Card, str]]) -> None:
        """The files first: after a crash, an unrecorded file with a memory's own words is simply adopted."""
        remove_partial_files(self.folder)
        for row, _, content in files:
            write_atomically(self.folder / row.name, content, in_bulk=True)
        for row, *_ in files:
            flush(self.folder / row.name)
        with transaction():
            for row, card, content in files:
                mirrored.track(
                    replace(row, file_digest=digest(content.encode()), text_digest=version(card.text, card.local_only))
                )
        self.report.written += len(files)

    def _write_index(self, listed: list[tuple[str, str]]) -> None:
        path, scope = self.folder / markdown.INDEX, self.mirror.scope_id
        current = path.read_text(encoding="utf-8-sig", errors="replace") if path.exists() else markdown.GENERATED
        if not current.startswith(markdown.GENERATED):
            self.report.problems.append(
                f"{path} is no longer Heedful's own, so it was left. Remove it to get a new index."
            )
        elif not scope:
            path.unlink(missing_ok=True)
        else:
            title, key = worlds.get(scope).name, f"mirror-index:{self.mirror.id}"
            # Only when its own list changes, or two homes with one folder would overwrite each other for ever.
            if (state := digest(repr((title, listed)).encode())) != get_state(key) or current.count("\n") < len(
                listed
            ) + 3:
                lines = (f"- [{re.sub(r'[][]', '', one_line(text, 120))}]({quote(name)})" for text, name in listed)
                write_atomically(path, "\n".join([markdown.GENERATED, f"# {title}", "", *lines, ""]))
                set_state(key, state)
        if not scope:
            mirrored.remove(self.mirror)
