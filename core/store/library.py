"""The Library: the files and folders of each World, cut into passages."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path, PurePosixPath
from typing import Any

from core.store import keywords
from core.store.database import scrub, transaction
from core.store.memories import writer
from core.store.memories.reader import Reader
from core.store.shelves import Shelf
from core.store.tables import LibraryFileRow, LibrarySourceRow, PassageRow, db, listed


@dataclass(frozen=True)
class Source:
    id: int
    scope_id: int
    path: str
    local_only: bool
    problem: str


@dataclass(frozen=True)
class Passage:
    text: str
    place: str  # its page or its lines, or its mail
    author: str = ""  # of a mail
    written_at: datetime | None = None
    source: str = ""  # the file's name
    id: int = 0
    scope_id: int = 0
    local_only: bool = False


@dataclass(frozen=True)
class Holdings:
    files: int
    passages: int
    without_vectors: int
    skipped: list[tuple[str, str]]  # each name, and why


_JOINED = "passage JOIN library_file file ON file.id = file_id JOIN library_source source ON source.id = source_id"

# A file is Local only in every source that holds it, once it is so in one.
_LOCAL_FILES = r"""(SELECT held.id FROM library_source marked, library_file held JOIN library_source holder ON holder.id = source_id
    WHERE marked.local_only AND instr(
        replace(holder.path, '\', '/') || '/' || held.name || '/', rtrim(replace(marked.path, '\', '/'), '/') || '/') = 1)"""


def _open_to(reader: Reader) -> str:
    return (
        f"source.scope_id IN {listed(reader.scopes)} AND {f'file.id NOT IN {_LOCAL_FILES}' if reader.remote else '1'}"
    )


PASSAGES = Shelf("passage", lambda reader: (f"SELECT passage.id FROM {_JOINED} WHERE {_open_to(reader)}", ()))


def sources(scope_ids: Iterable[int] | None = None) -> list[Source]:
    within = "1" if scope_ids is None else f"scope_id IN {listed(scope_ids)}"
    return [Source(**row) for row in LibrarySourceRow.where(f"{within} ORDER BY id")]


def has_any(reader: Reader) -> bool:
    return any(not (reader.remote and source.local_only) for source in sources(reader.scopes))


def is_local_only(path: Path) -> bool:
    return any(source.local_only and path.resolve().is_relative_to(source.path) for source in sources())


def set_local_only(id: int, on: bool) -> None:
    """Turning it on also marks what has already come of the files: the answers that cite them, and the cards from mail."""
    private = f"FROM passage WHERE file_id IN {_LOCAL_FILES}"
    citing = f"SELECT 1 FROM json_each(sources) WHERE json_extract(value, '$.id') IN (SELECT id {private})"
    filed = f"SELECT memory_id FROM evidence WHERE message_id IS NULL AND created_at IN (SELECT written_at {private})"
    with transaction():
        change_source(id, local_only=on)
        if on:
            db.execute_sql(f"UPDATE message SET local_only = 1 WHERE sources != '[]' AND EXISTS ({citing})")
            for (memory_id,) in db.execute_sql(filed).fetchall():
                writer.set_local_only(memory_id, True)


def add_source(scope_id: int, path: Path) -> Source:
    LibrarySourceRow.insert(scope_id=scope_id, path=str(path)).on_conflict_ignore().execute()
    return next(source for source in sources([scope_id]) if source.path == str(path))


def change_source(id: int, **changes: Any) -> None:
    LibrarySourceRow.update(**changes).where(LibrarySourceRow.id == id).execute()


def remove_source(id: int) -> None:
    LibrarySourceRow.delete().where(LibrarySourceRow.id == id).execute()
    scrub()


def stamps(source_id: int) -> dict[str, str]:
    return dict(db.execute_sql("SELECT name, stamp FROM library_file WHERE source_id = ?", [source_id]))


def remove_files(source_id: int, names: Iterable[str]) -> None:
    with transaction():
        for name in names:
            db.execute_sql("DELETE FROM library_file WHERE source_id = ? AND name = ?", [source_id, name])


def put_file(source_id: int, name: str, stamp: str, found: Sequence[Passage], problem: str = "") -> None:
    """A passage whose words are unchanged keeps its id and its vector."""
    with transaction():
        if not LibrarySourceRow.where("id = ?", source_id):  # it was removed while the file was being read
            return
        upsert = """INSERT INTO library_file (source_id, name, stamp, problem) VALUES (?1, ?2, ?3, ?4)
            ON CONFLICT DO UPDATE SET stamp = ?3, problem = ?4 RETURNING id"""
        ((file_id,),) = db.execute_sql(upsert, [source_id, name, stamp, problem]).fetchall()
        held = {row["text"]: row for row in PassageRow.where("file_id = ?", file_id)}
        for text, passage in {passage.text: passage for passage in found}.items():
            if (same := held.pop(text, None)) is None:
                _add_passage(file_id, name, passage)
            elif same["place"] != passage.place:
                db.execute_sql("UPDATE passage SET place = ? WHERE id = ?", [passage.place, same["id"]])
        db.execute_sql(f"DELETE FROM passage WHERE id IN {listed(row['id'] for row in held.values())}")


def _add_passage(file_id: int, name: str, passage: Passage) -> None:
    fields = {key: getattr(passage, key) for key in ("place", "text", "author", "written_at")}
    id = PassageRow.add(file_id=file_id, unread=passage.written_at is not None, **fields)
    index_passage(id, passage.text, name)


def index_passage(id: int, text: str, name: str = "") -> None:
    """A file is found by its name too. Its vector follows in quiet time."""
    keywords.store("passage_words", id, f"{PurePosixPath(name).stem} {text}")
    PASSAGES.set_vectors(id, text, "", b"")


def passages(ids: Iterable[int], reader: Reader | None = None) -> list[Passage]:
    """In the order given. With no reader, for the screen."""
    wanted = list(ids)
    columns = f"passage.id, text, place, author, written_at, name, path, scope_id, file.id IN {_LOCAL_FILES}"
    query = (
        f"SELECT {columns} FROM {_JOINED} WHERE passage.id IN {listed(wanted)} AND {_open_to(reader) if reader else 1}"
    )
    found = {
        id: Passage(
            text, place, author, at and datetime.fromisoformat(at), name or Path(path).name, id, scope, bool(local)
        )
        for id, text, place, author, at, name, path, scope, local in db.execute_sql(query)
    }
    return [found[id] for id in wanted if id in found]


def around(id: int) -> list[Passage]:
    """A passage with its neighbours in its file."""
    query = "SELECT id FROM passage WHERE file_id = (SELECT file_id FROM passage WHERE id = ?1) AND id BETWEEN ?1 - 1 AND ?1 + 1"
    return passages(sorted(each for (each,) in db.execute_sql(query, [id])))


def next_unread() -> Passage | None:
    return next(iter(passages(row["id"] for row in PassageRow.where("unread = 1 ORDER BY id LIMIT 1"))), None)


def mark_read(id: int) -> bool:
    return bool(PassageRow.update(unread=False).where(PassageRow.id == id, PassageRow.unread == 1).execute())


def holdings(source_id: int) -> Holdings:
    counts = f"""SELECT count(*), coalesce(sum(encoder = ''), 0) FROM {_JOINED}
        JOIN passage_vector ON passage_id = passage.id WHERE source.id = ?"""
    files = LibraryFileRow.where("source_id = ? ORDER BY name", source_id)
    skipped = [(row["name"], row["problem"]) for row in files if row["problem"]]
    held, waiting = db.execute_sql(counts, [source_id]).fetchone()
    return Holdings(len(files) - len(skipped), held, waiting, skipped)
