"""Which scopes are mirrored to which folders."""

from collections.abc import Callable
from pathlib import Path

from core.base import paths
from core.base.errors import HeedfulError
from core.base.files import decode, exclusive
from core.base.progress import Progress
from core.exchange import markdown, memory_files
from core.exchange.mirror_writing import Report
from core.exchange.syncing import Sync
from core.home import Home
from core.store import mirrored, worlds
from core.store.database import transaction
from core.store.mirrored import File

OnProgress = Callable[[Progress], None]


def folder_of(scope_id: int) -> str:
    return next((mirror.folder for mirror in mirrored.all_mirrors() if mirror.scope_id == scope_id), "")


def start(home: Home, scope: worlds.World, folder: Path, on_progress: OnProgress = lambda _: None) -> Report:
    """Files that are there already stay the user's own, and are not touched. Those of another home's mirror are taken in."""
    folder = folder.expanduser().resolve()
    if folder_of(scope.id) != str(folder):
        index = folder / markdown.INDEX
        if any(mirror.folder == str(folder) for mirror in mirrored.all_mirrors()):
            raise HeedfulError(f"{folder} already mirrors another scope. Choose another folder.")
        if index.exists() and not decode(index.read_bytes()).startswith(markdown.GENERATED):
            raise HeedfulError(
                f"{index} was not written by Heedful. Choose another folder; `heedful import` reads this one."
            )
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if folder_of(scope.id) != str(folder):
        with transaction():
            stop(scope)
            id = mirrored.add(scope.id, str(folder))
            files = memory_files.Folder(folder)
            for name in files.names:
                if not memory_files.is_foreign(markdown.parse(files[name].decode(errors="replace")), home.folder):
                    mirrored.track(File(id, name, is_ours=False))
    return sync(home, on_progress=on_progress)


def stop(scope: worlds.World) -> None:
    """The files stay as they are."""
    for mirror in mirrored.all_mirrors():
        if mirror.scope_id == scope.id:
            mirrored.remove(mirror)


def sync(home: Home, *, outward_only: bool = False, on_progress: OnProgress = lambda _: None) -> Report:
    report = Report()
    with exclusive(home.folder / paths.SYNC_LOCK):
        for mirror in mirrored.all_mirrors():
            try:
                Sync(home, mirror, report).run(outward_only=outward_only, on_progress=on_progress)
            except OSError as error:
                report.problems.append(
                    f"{mirror.folder} could not be synced: {error.strerror}. Check it, and sync again."
                )
    return report
