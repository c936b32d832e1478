"""Which scopes are mirrored to which folders."""

from dataclasses import dataclass, field
from pathlib import Path

from core import paths, worlds
from core.errors import HeedfulError
from core.exchange import markdown
from core.files import decode, exclusive
from core.home import Home
from core.store.database import transaction
from core.store.tables import MirrorFileRow, MirrorRow


@dataclass
class Report:
    written: int = 0
    removed: int = 0
    changes: list[str] = field(default_factory=list)  # what the files did to memory
    problems: list[str] = field(default_factory=list)


def folder_of(scope_id: int) -> str:
    row = MirrorRow.get_or_none(MirrorRow.scope_id == scope_id)
    return row.folder if row else ""


def any_mirror() -> bool:
    return bool(MirrorRow.select().exists())


def start(home: Home, scope: worlds.World, folder: Path) -> Report:
    """Files that are there already stay the user's own: Heedful neither reads nor touches them."""
    folder = folder.expanduser().resolve()
    if folder_of(scope.id) != str(folder):
        index = folder / markdown.INDEX
        if MirrorRow.select().where(MirrorRow.folder == str(folder)).exists():
            raise HeedfulError(f"{folder} already mirrors another scope. Choose another folder.")
        if index.exists() and not decode(index.read_bytes()).startswith(markdown.GENERATED):
            raise HeedfulError(
                f"{index} was not written by Heedful. Choose another folder; `heedful import` reads this one."
            )
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if folder_of(scope.id) != str(folder):
        with transaction():
            stop(scope)
            mirror = MirrorRow.create(scope_id=scope.id, folder=str(folder))
            for path in folder.glob("*"):
                MirrorFileRow.create(
                    mirror_id=mirror.id, name=path.name.encode(errors="replace").decode(), is_ours=False
                )
    return sync(home)


def stop(scope: worlds.World) -> None:
    """The files stay as they are."""
    MirrorRow.delete().where(MirrorRow.scope_id == scope.id).execute()


def sync(home: Home, *, outward_only: bool = False) -> Report:
    report = Report()
    if any_mirror():
        from core.exchange.syncing import Sync

        with exclusive(home.folder / paths.SYNC_LOCK):
            for mirror in list(MirrorRow.select()):
                try:
                    Sync(home, mirror, report).run(outward_only=outward_only)
                except OSError as error:
                    report.problems.append(
                        f"{mirror.folder} could not be synced: {error.strerror}. Check it, and sync again."
                    )
    return report
