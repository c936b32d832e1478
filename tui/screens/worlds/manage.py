"""The menu of one World, or of About you."""

from collections.abc import Awaitable, Callable
from functools import partial

from textual.content import Content

from core.base.model_options import OPTIONS, spell_options
from core.exchange import mirrors
from core.store import worlds
from core.store.world_deletion import delete_world
from tui.screens.about_you import guide
from tui.screens.dialogs import Editor, Menu, Prompt, confirm, row, tick
from tui.screens.scope_picker import make_world
from tui.screens.worlds import exchange
from tui.tasks import current_home

Deed = Callable[[], Awaitable[object]]


async def manage(world: worlds.World) -> int | None:
    """Returns a new World to turn to, if one was made."""
    rows = _personal_rows() if world.id == worlds.ABOUT_YOU else _world_rows(world)
    rows += [(row("Mirror to a folder…", mirrors.folder_of(world.id), "·"), partial(exchange.mirror, world))]
    if world.id != worlds.ABOUT_YOU:
        rows += [(row("Import…", mark="·"), partial(exchange.import_into, world.id))]
        rows += [
            (row("Deep review…", mark="·"), partial(exchange.review, world)),
            (row("Share…", mark="·"), partial(exchange.share, world)),
        ]
    rows += [(row("New World…", mark="+"), make_world)]
    if world.id not in (worlds.GENERAL, worlds.ABOUT_YOU):
        rows += [(row(f"Delete {world.name}…", mark="×"), partial(_delete, world))]
    act = await Menu(world.name, rows).ask()
    result = await act() if act else None
    return result.id if isinstance(result, worlds.World) else None


async def _delete(world: worlds.World) -> None:
    words = "Memories that are in no other World are deleted for good. Its chats move to General."
    if await confirm(f"Delete {world.name}?", words, "Delete"):
        await current_home().call(delete_world, world)


def _personal_rows() -> list[tuple[Content, Deed | None]]:
    home = current_home()
    is_on = home.settings.is_on("personal")
    switch = home.calling(home.settings.flip, "personal")
    return [
        (
            row("Pause", "stops its use, and deletes nothing", "·")
            if is_on
            else row("Turn on", "use it beside any World", "·"),
            switch,
        ),
        (row("Guided set-up…", "four short questions", "·"), guide),
    ]


def _world_rows(world: worlds.World) -> list[tuple[Content, Deed | None]]:
    home = current_home()

    def change(key: str) -> Callable[[str], Awaitable[object]]:
        return home.calling(worlds.change, world, key)

    def prompt(label: str, key: str, value: str, words: str = "") -> tuple[Content, Deed]:
        return row(f"{label}…", value[:44], "·"), lambda: Prompt(label, words, value, change(key)).ask()

    def switch(label: str, key: str, on: bool, detail: str) -> tuple[Content, Deed]:
        return row(label, detail, tick(on)), partial(change(key), "off" if on else "on")

    rows: list[tuple[Content, Deed | None]] = [
        prompt("Name", "name", world.name),
        prompt("Description", "description", world.description, "It helps Heedful to suggest this World for a chat."),
        prompt("Folder", "folder", world.folder, "Starting Heedful inside this folder selects the World."),
        (
            row("System prompt…", world.system_prompt[:44], "·"),
            lambda: Editor("System prompt", world.system_prompt, change("system-prompt")).ask(),
        ),
        prompt("Model options", "options", spell_options(world.options), f"NAME=VALUE, with: {', '.join(OPTIONS)}"),
        switch("Review before remembering", "review-first", world.review_first, ""),
        switch("Trust coding agents", "trust-agents", world.trust_agents, "their sessions' lessons skip Review"),
    ]
    if world.parent_id:
        rows += [
            switch(
                "Use parent context",
                "parent-context",
                world.parent_context,
                f"read {worlds.get(world.parent_id).name} too",
            )
        ]
    if world.id != worlds.GENERAL:
        rows += [switch("Archived", "archived", world.archived, "neither read nor suggested")]
    return [*rows, (row("New Moon…", f"a World inside {world.name}", "+"), partial(make_world, world))]
