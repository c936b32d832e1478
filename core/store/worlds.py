"""Worlds, their Moons, and About you."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, fields
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from core.base import limits
from core.base.errors import HeedfulError, NotFoundError
from core.base.model_options import parse_options
from core.base.settings import parse_choice
from core.base.text import fold, one_line, storable
from core.store.database import get_state, set_state, transaction
from core.store.tables import ScopeRow, listed

ABOUT_YOU = 1
GENERAL = 2
SWITCHES = ("review-first", "parent-context", "archived", "trust-agents")
KEYS = (*SWITCHES, "name", "description", "folder", "system-prompt", "options")


@dataclass(frozen=True)
class World:
    id: int
    name: str
    description: str = ""
    parent_id: int | None = None
    parent_context: bool = False
    review_first: bool = False
    archived: bool = False
    folder: str = ""
    system_prompt: str = ""
    options: dict[str, Any] = field(default_factory=dict, hash=False)
    trust_agents: bool = False


def _select(clause: str, *values: Any) -> list[World]:
    rows = ScopeRow.where(f"{clause} ORDER BY id", *values)
    return [World(*(row[column.name] for column in fields(World))) for row in rows]


def scopes(ids: Iterable[int]) -> list[World]:
    """In the order given, leaving out any that were deleted."""
    wanted = list(dict.fromkeys(ids))
    found = {world.id: world for world in _select(f"id IN {listed(wanted)}")}
    return [found[id] for id in wanted if id in found]


def names(ids: Iterable[int]) -> str:
    return ", ".join(world.name for world in scopes(ids))


def get(id: int) -> World:
    if found := scopes([id]):
        return found[0]
    raise NotFoundError("That World has been deleted. Choose another.")


def all_worlds(*, archived: bool = False) -> list[World]:
    return [world for world in _select("id != ?", ABOUT_YOU) if archived or not world.archived]


def find(name: str) -> World:
    if found := _select("name_key = ? AND id != ?", fold(storable(name)), ABOUT_YOU):
        return found[0]
    known = {fold(world.name): world.name for world in all_worlds(archived=True)}
    near = [*get_close_matches(fold(name), known), *(key for key in known if fold(name) in key)]
    hint = "Did you mean" if near else "There are"
    some = ", ".join(known[key] for key in list(dict.fromkeys(near or known))[:8])
    raise NotFoundError(f"There is no World called {name!r}. {hint}: {some}. `heedful world add NAME` makes one.")


def find_scope(name: str) -> World:
    return get(ABOUT_YOU) if fold(name).replace("-", " ") == "about you" else find(name)


def find_open(wanted: Sequence[str]) -> tuple[int, ...]:
    """The Worlds for a new chat: General unless some are named."""
    found = [find(name) for name in wanted] or [get(GENERAL)]
    for world in found:
        if world.archived:
            raise HeedfulError(f"{world.name} is archived. Run `heedful world set {world.name!r} archived off` first.")
    return tuple(dict.fromkeys(world.id for world in found))


def add(name: str, parent: World | None = None, description: str = "") -> World:
    with transaction():
        name = _free_name(name)
        parent_id = parent.id if parent else None
        row = ScopeRow.create(name=name, name_key=fold(name), parent_id=parent_id, description=storable(description))
    return get(row.id)


def _free_name(name: str, own_id: int = 0) -> str:
    name = one_line(storable(name))
    if not 0 < len(name) <= limits.NAME_CHARACTERS or not fold(name):
        raise HeedfulError(f"A World's name needs 1 to {limits.NAME_CHARACTERS} characters. Choose another.")
    if taken := _select("name_key = ? AND id != ?", fold(name), own_id):
        raise HeedfulError(f"The name {taken[0].name} is taken. Choose another.")
    return name


def change(world: World, key: str, value: str) -> World:
    with transaction():
        ScopeRow.update(**_columns(world, key, storable(value))).where(ScopeRow.id == world.id).execute()
    return get(world.id)


def _columns(world: World, key: str, value: str) -> dict[str, Any]:
    column = key.replace("-", "_")
    if key not in KEYS:
        raise HeedfulError(f"A World has no key {key!r}. Use one of: {', '.join(KEYS)}.")
    if key in SWITCHES:
        on = parse_choice(key, value) == "on"
        if on and key == "parent-context" and world.parent_id is None:
            raise HeedfulError(f"{world.name} has no parent. `heedful world add NAME --parent W` makes a Moon.")
        if on and key == "archived" and world.id in (GENERAL, ABOUT_YOU):
            raise HeedfulError(f"{world.name} is where chats start by default, so it cannot be archived.")
        return {column: on}
    if key == "name":
        name = _free_name(value, world.id)
        return {"name": name, "name_key": fold(name)}
    if key == "folder" and value:
        folder = Path(value).expanduser().resolve()
        if not folder.is_dir():
            raise HeedfulError(f"{folder} is not a folder. Give one that exists, or an empty value to unbind.")
        return {column: str(folder)}
    return {column: parse_options(value) if key == "options" else value.strip()}


def bound_to(folder: Path) -> World | None:
    """The World bound to the nearest folder around this one, or around the same place in its main checkout."""
    bound = {Path(world.folder): world for world in all_worlds() if world.folder}
    folder = folder.resolve()
    for place in (folder, _in_main_checkout(folder) if bound else None):
        for around in [place, *place.parents] if place else []:
            if around in bound:
                return bound[around]
    return None


def _in_main_checkout(folder: Path) -> Path | None:
    for top in (folder, *folder.parents):
        try:
            git_folder = top / (top / ".git").read_text(errors="replace").removeprefix("gitdir:").strip()
            common = git_folder / (git_folder / "commondir").read_text(errors="replace").strip()
        except OSError:
            continue
        return common.resolve().parent / folder.relative_to(top)
    return None


def starting(folder: Path) -> tuple[int, ...]:
    """The Worlds that the app opens in."""
    if world := bound_to(folder):
        return (world.id,)
    return still_open(get_state("last-worlds", []))


def still_open(ids: Iterable[int]) -> tuple[int, ...]:
    return tuple(world.id for world in scopes(ids) if not world.archived) or (GENERAL,)


def mark_used(ids: Sequence[int]) -> None:
    set_state("last-worlds", list(ids))
