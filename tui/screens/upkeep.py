"""Backing up, restoring, encrypting and the doctor, from the app."""

import textwrap
from datetime import datetime
from pathlib import Path

from core.base import clock
from core.base.files import typed_path
from core.store import backups, encryption
from core.store.chats.conversation import converse
from core.store.chats.model import Chat
from core.upkeep import doctor
from tui import phrases, safe
from tui.screens.dialogs import Choice, Menu, Prompt, confirm, row
from tui.screens.files import FilePicker, Reading
from tui.tasks import current_app, current_home


async def back_up() -> None:
    home = current_home()

    async def save(typed: str) -> None:
        current_app().tell(f"Saved {await home.call(backups.back_up, home.folder, typed_path(typed))}")

    words = f"The store and the settings, in one file. A bare name goes in {Path.cwd()}."
    await Prompt("Back up", words, f"heedful-{clock.today()}.db", save).ask()


async def restore() -> None:
    home, screen = current_home(), current_app().chat_screen
    kept = {
        path: datetime.fromtimestamp(path.stat().st_mtime).astimezone()
        for path in (home.folder / backups.FOLDER).glob("*.db")
    }
    rows = [
        (row(f"{clock.spell(at)}, {at:%H:%M}", path.name.partition("-2")[0].replace("-", " "), "·"), path)
        for path, at in sorted(kept.items(), key=lambda each: each[1], reverse=True)
    ]
    words = "" if rows else "Heedful has kept none yet. It makes one each day of use, from the second."
    chosen = await Menu("Bring back a backup", [*rows, (row("Another file…", mark="+"), home.folder)], words).ask()
    chosen = await FilePicker("Which backup?").ask() if chosen == home.folder else chosen
    if chosen and await confirm("Bring it back?", "What it replaces is kept as a backup too.", "Restore"):
        await screen.switch_to(converse(Chat())).wait()
        with home.shut():
            backups.restore(home.folder, chosen)
        await screen.reload()
        current_app().tell("Restored.")


async def show_doctor() -> None:
    home = current_home()
    checks = await home.call(doctor.examine, lambda: home, await doctor.check_model(home))
    lines = (
        safe.plain("✓ " if check.ok else "! ", "$success" if check.ok else "$warning")
        + safe.plain(f"{check.name:<12}")
        + safe.plain(("\n" + " " * 14).join(textwrap.wrap(check.detail, 50)), safe.MUTED if check.ok else "")
        for check in checks
    )
    await Reading("Doctor", safe.joined("\n", *lines)).ask()


async def switch_encryption() -> None:
    home = current_home()
    await current_app().chat_screen.wind_down()
    if encryption.is_on(home.folder):
        if await confirm("Turn encryption off?", "The store and its backups become plain files.", "Decrypt"):
            with home.shut():
                encryption.decrypt(home.folder)
        return
    if not await confirm("Encrypt the store and its backups?", encryption.NOT_COVERED, "Encrypt"):
        return
    try:
        with home.shut():
            done = encryption.encrypt(home.folder)
    except encryption.NeedsPassphraseError:
        words = "There is no keyring here, so Heedful will ask for this when it starts."
        if not (passphrase := await Prompt("A passphrase", words, password=True).ask()):
            return
        if await Prompt("The same again", password=True).ask() != passphrase:
            current_app().tell("The two differ, so nothing was changed.")
            return
        with home.shut():
            done = encryption.encrypt(home.folder, passphrase)
    shown = "\n".join(phrases.encrypted(done))
    while (
        answer := await Choice("Your recovery key", shown, {"c": "Copy", "y": "I have kept it"}, cancel="").ask()
    ) != "y":
        if answer == "c":
            current_app().copy(done.recovery_key)
