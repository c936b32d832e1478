"""Importing, exporting, sharing, mirroring and reviewing, from the app."""

from collections.abc import AsyncGenerator, Generator
from contextlib import aclosing
from functools import partial
from pathlib import Path

from core.base import clock
from core.base.errors import HeedfulError
from core.base.files import new_file, typed_path, write_atomically
from core.base.progress import Progress
from core.base.text import counted
from core.exchange import archive, mirrors, sharing
from core.exchange.importing import Import
from core.jobs import deep_review
from core.store import reviews, worlds
from tui import phrases, safe
from tui.screens.chat.setup_line import Steps
from tui.screens.dialogs import Choice, Menu, Prompt, confirm, row
from tui.tasks import current_app, current_home


def _in_progress(steps: Steps) -> None:
    """Long work shows its progress above the composer, and does not stop the user chatting."""
    current_app().back_to_chat()
    current_app().chat_screen.setup.fetch(steps)


async def import_into(world_id: int, typed: str = "") -> None:
    words = "A ChatGPT, Claude or Heedful export, coding agents' sessions, Markdown memories, or a list of facts. Facts wait in Review."
    title = f"Import into {worlds.get(world_id).name}"
    if typed := typed or await Prompt(title, words, accept=_exists, placeholder="A zip, file or folder").ask() or "":
        await _exists(typed)
        _in_progress(partial(_import, typed_path(typed), world_id))


async def _exists(typed: str) -> None:
    if typed and not typed_path(typed).exists():
        raise HeedfulError(f"There is no file or folder {typed_path(typed)}. Check the path.")


async def stepped(steps: Generator[Progress, None, None]) -> AsyncGenerator[Progress, None]:
    home = current_home()
    try:
        while progress := await home.call(next, steps, None):
            yield progress
    finally:
        await home.call(steps.close)


async def _import(path: Path, world_id: int) -> AsyncGenerator[Progress, None]:
    home = current_home()
    job = Import(home, path, None if world_id == worlds.GENERAL else world_id)
    async for progress in stepped(job.steps()):
        yield progress
    folders = job.bindable()
    if folders and await confirm(
        "Make a World for each of these?", "\n".join(["Their sessions have none yet.", *folders]), "Make them"
    ):
        async for progress in stepped(job.again_with_worlds_for(folders)):
            yield progress
    later = " Facts from the chats reach Review in quiet time, or now with /work." * bool(job.tally.chats)
    current_app().tell("\n".join([phrases.imported(job.tally) + later, *job.tally.problems[:3]]))


async def export_everything() -> None:
    home = current_home()

    async def save(typed: str) -> None:
        await home.call(write_atomically, new_file(typed_path(typed)), archive.pieces(home))
        current_app().tell(f"Saved {typed_path(typed).absolute()}")

    await Prompt(
        "Export everything", "All chats, memories and learning, for /import.", f"heedful-{clock.today()}.json", save
    ).ask()


async def share(world: worlds.World) -> None:
    home = current_home()
    found = await home.call(sharing.preview, world)
    rows = [
        (row(f"Write these {counted(len(found), 'memory', 'memories')} to a file…", mark="›"), True),
        *((safe.line(f"  {card.text}"), True) for card in found[:1000]),
    ]

    async def save(typed: str) -> None:
        current_app().tell(f"Saved {await home.call(sharing.write, world, found, typed_path(typed))}")

    if await Menu(f"Share {world.name}", rows, sharing.LEAVES_OUT).ask():
        await Prompt("Save as", value="shared-world.json", accept=save).ask()


async def mirror(scope: worlds.World) -> None:
    home = current_home()

    async def start(typed: str) -> None:
        if typed.strip():
            report = await home.call(mirrors.start, home, scope, typed_path(typed))
            current_app().tell(f"Mirroring to {typed_path(typed)}. Wrote {counted(report.written, 'file')}.")
        elif mirrors.folder_of(scope.id):
            await home.call(mirrors.stop, scope)
            current_app().tell("No longer mirrored. The files stay as they are.")

    words = "One Markdown file a memory, kept in step both ways. Leave it empty to stop."
    await Prompt("Mirror to a folder", words, mirrors.folder_of(scope.id), start).ask()


async def review(world: worlds.World) -> None:
    earlier = reviews.in_world(world.id)
    answers = {"c": "Its chats", "f": "Files or mail"} | ({"d": "Delete a review"} if earlier else {})
    answer = await Choice(f"Deep review of {world.name}", "What is found waits in Review.", answers).ask()
    if answer == "d":
        id = await Menu("Delete which?", [(row(each.name, clock.spell(each.at)), each.id) for each in earlier]).ask()
        if id and await confirm(
            "Delete this review?", "Its cards that still wait go with it. What you remembered stays.", "Delete"
        ):
            await current_home().call(reviews.delete, id)
    elif answer == "c":
        _in_progress(partial(_review, world, None))
    elif answer and (
        typed := await Prompt("Review what?", "A file or folder of text, PDF, Word or mail.", accept=_exists).ask()
    ):
        _in_progress(partial(_review, world, typed_path(typed)))


async def _review(world: worlds.World, path: Path | None) -> AsyncGenerator[Progress, None]:
    job = deep_review.DeepReview(current_home(), world, path)
    async with aclosing(job.steps()) as steps:
        async for progress in steps:
            yield progress
    current_app().tell(
        "\n".join([f"Filed {counted(len(job.cards()), 'suggestion')} in {world.name}'s Review.", *job.skipped[:5]])
    )
