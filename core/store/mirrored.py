"""Which scopes are mirrored to which folders, and what each file held when it last agreed with its memory."""

from dataclasses import dataclass

from core.store.tables import MirrorFileRow, MirrorRow, ParkedFileRow, db, insert


@dataclass(frozen=True)
class Mirror:
    id: int
    scope_id: int | None  # none once the scope is deleted, until its files are cleared away
    folder: str


@dataclass(frozen=True)
class File:
    mirror_id: int
    name: str
    memory_id: int | None = None
    is_ours: bool = True
    file_digest: str = ""
    text_digest: str = ""
    id: int | None = None


def all_mirrors() -> list[Mirror]:
    return [Mirror(**row) for row in MirrorRow.where("1")]


def add(scope_id: int, folder: str) -> int:
    return MirrorRow.add(scope_id=scope_id, folder=folder)


def remove(mirror: Mirror) -> None:
    MirrorRow.delete().where(MirrorRow.id == mirror.id).execute()


def files(mirror: Mirror) -> dict[str, File]:
    query = (
        "SELECT mirror_id, name, memory_id, is_ours, file_digest, text_digest, id FROM mirror_file WHERE mirror_id = ?"
    )
    return {row[1]: File(*row) for row in db.execute_sql(query, [mirror.id])}


def track(file: File) -> None:
    """In place of what was known of it, or of any file with its name."""
    db.execute_sql("DELETE FROM mirror_file WHERE mirror_id = ? AND name = ?", [file.mirror_id, file.name])
    insert("mirror_file", vars(file), "REPLACE")


def untrack(*gone: File) -> None:
    for file in gone:
        MirrorFileRow.delete().where(MirrorFileRow.id == file.id).execute()


def count_orphans() -> int:
    """Files whose memory has been deleted."""
    return len(MirrorFileRow.where("is_ours = 1 AND memory_id IS NULL"))


def park(file: File, content: str) -> None:
    ParkedFileRow.replace(mirror_id=file.mirror_id, memory_id=file.memory_id, name=file.name, content=content).execute()


def parked(mirror: Mirror, memory_id: int) -> tuple[str, str] | None:
    """The name and content that a memory's file had when it was taken out of the folder."""
    rows = ParkedFileRow.where("mirror_id = ? AND memory_id = ?", mirror.id, memory_id)
    return next(((row["name"], row["content"]) for row in rows), None)
