"""Adds sources to a World's Library, and keeps their passages in step with the files."""

from collections.abc import Generator
from dataclasses import replace
from pathlib import Path

from core.base import limits
from core.base.errors import HeedfulError, NotFoundError
from core.base.progress import Progress
from core.base.text import storable
from core.library import reading
from core.library.sections import passages_of
from core.library.walking import Found, files_at
from core.store import library, mirrored, queue, worlds
from core.store.database import transaction
from core.store.library import Passage, Source


def add(world: worlds.World, path: Path, *, local_only: bool = False) -> Source:
    path = path.expanduser().resolve()
    if storable(str(path)) != str(path):
        raise HeedfulError("That path has a name that is not text. Rename it, and add it again.")
    files_at(path, limits.LIBRARY_FILES)
    with transaction():
        source = library.add_source(world.id, path)
        if local_only:
            library.set_local_only(source.id, True)
        queue.add("library", source.id)
    return find(world, path)


def find(world: worlds.World, path: Path) -> Source:
    for source in library.sources([world.id]):
        if Path(source.path) == path.expanduser().resolve():
            return source
    raise NotFoundError(f"{path} is not in the Library of {world.name}. `heedful library list` shows what is.")


def in_use() -> list[Source]:
    return library.sources(world.id for world in worlds.all_worlds())


def documents_at(path: Path) -> list[Found]:
    """A mirror's files would show a model what is Local only, or was set aside since they were read."""
    mirrors = {Path(mirror.folder).resolve() for mirror in mirrored.all_mirrors()}
    return [
        replace(file, stamp="mirrored", problem="it mirrors Memory")
        if mirrors and file.path.suffix.lower() == ".md" and file.path.parent.resolve() in mirrors
        else file
        for file in files_at(path, limits.LIBRARY_FILES)
    ]


def changes(source: Source) -> tuple[list[Found], set[str], str]:
    """The files to read, the names that have gone, and why the source cannot be read. A missing one loses nothing."""
    try:
        found = documents_at(Path(source.path))
    except HeedfulError as error:
        return [], set(), str(error)
    known = library.stamps(source.id)
    return (
        [file for file in found if known.get(file.name) != file.stamp],
        known.keys() - {file.name for file in found},
        "",
    )


def queue_changed() -> None:
    for source in in_use():
        changed, gone, problem = changes(source)
        if changed or gone or problem != source.problem:
            queue.add("library", source.id)


def refresh(source: Source) -> Generator[Progress, None, None]:
    """Each file is a transaction of its own."""
    changed, gone, problem = changes(source)
    if problem != source.problem:
        library.change_source(source.id, problem=problem)
    library.remove_files(source.id, gone)
    for done, file in enumerate(changed):
        yield Progress(f"Reading {Path(source.path).name}", done, len(changed))
        found, why = _read(file)
        with transaction():
            library.put_file(source.id, file.name, file.stamp, found, why)
            if any(passage.written_at for passage in found):
                queue.add("mail")


def _read(file: Found) -> tuple[list[Passage], str]:
    try:
        found = [] if file.problem else list(passages_of(reading.sections_at(file.path)))
    except (HeedfulError, OSError, ValueError, IndexError) as error:  # the last two, from mail beyond repair
        return [], str(getattr(error, "strerror", None) or error)
    return found, file.problem or ("" if found else "it is empty")
