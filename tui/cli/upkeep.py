"""Commands that look after the installation."""

from pathlib import Path

import click
from click.shell_completion import get_completion_class

from core.base import paths
from core.base.settings import SETTINGS, Settings
from core.store import backups, encryption
from tui import phrases
from tui.cli.session import Result, Session, command

config = click.Group("config", help="Read and change settings.")


def _settings() -> Settings:
    return Settings(paths.home_folder() / paths.SETTINGS_FILE)


@command()
@click.option("--rebuild", is_flag=True, help="First rebuild the word indexes, vectors, topic pages and learners.")
def doctor(session: Session, rebuild: bool) -> Result:
    """Check the settings, store, encoder, model server and keyring."""
    from core.upkeep.doctor import examine, rebuild_all

    if rebuild:
        rebuild_all(session.home)
    checks = examine(session.open)
    data = {
        "ok": all(check.ok for check in checks),
        "checks": [{"name": c.name, "ok": c.ok, "detail": c.detail} for c in checks],
    }
    lines = [f"{'ok ' if check.ok else 'no '} {check.name:<11} {check.detail}" for check in checks]
    return Result(data, lines, next((check.detail for check in checks if check.vital and not check.ok), ""))


@command()
@click.argument("path", type=click.Path(path_type=Path))
def backup(session: Session, path: Path) -> Result:
    """Copy the store and the settings to one file. It is safe while the app runs."""

    written = backups.back_up(session.home.folder, path.expanduser())
    return Result({"path": str(written)}, [f"Wrote {written}."])


@command()
@click.argument("path", type=click.Path(path_type=Path))
@click.option("--yes", "-y", is_flag=True, hidden=True, expose_value=False)
def restore(session: Session, path: Path) -> Result:
    """Bring back a backup. It is checked first, and what it replaces is kept."""

    session.close()
    kept = backups.restore(paths.home_folder(), path.expanduser())
    session.open()
    return Result(
        {"path": str(path), "kept": kept and str(kept)},
        ["Restored.", *([f"What it replaced is in {kept}."] if kept else [])],
    )


@command()
@click.option(
    "--passphrase", "with_passphrase", is_flag=True, help="Lock the key with a passphrase, and not the keyring."
)
@click.option("--yes", "-y", is_flag=True, hidden=True, expose_value=False)
def encrypt(session: Session, with_passphrase: bool) -> Result:
    """Encrypt the store and its backups. It shows a recovery key, once."""

    def asked() -> str:
        return (
            str(click.prompt("Passphrase", hide_input=True, confirmation_prompt=True, err=True))
            if session.can_ask
            else session.secret("")
        )

    home = session.home
    with home.shut():
        try:
            done = encryption.encrypt(home.folder, asked() if with_passphrase else "")
        except encryption.NeedsPassphraseError:
            if not session.can_ask:
                raise
            done = encryption.encrypt(home.folder, asked())
    data = {"encrypted": True, "recovery_key": done.recovery_key or None, "left": list(map(str, done.left))}
    return Result(data, phrases.encrypted(done) if done.recovery_key else ["It is encrypted already."])


@command()
@click.option("--yes", "-y", is_flag=True, hidden=True, expose_value=False)
def decrypt(session: Session) -> Result:
    """Turn encryption off, for the store and its backups."""
    with session.home.shut():
        done = encryption.decrypt(session.home.folder)
    return Result({"encrypted": False, "left": list(map(str, done.left))}, ["The store is not encrypted."])


@command(config)
@click.argument("key")
def get(session: Session, key: str) -> Result:
    """Print a setting."""
    value = _settings().get(key)
    return Result({"key": key, "value": value}, [value])


@command(config)
@click.argument("key")
@click.argument("value")
def set_(session: Session, key: str, value: str) -> Result:
    """Change a setting."""
    value = _settings().set(key, value)
    if key == "personal":
        session.open()
        session.tidy_up(settings_changed=True)
    return Result({"key": key, "value": value}, [f"{key} is {value or 'empty'}."])


@command(config)
def list_(session: Session) -> Result:
    """Print every setting."""
    values = {key: _settings().get(key) for key in SETTINGS}
    return Result(
        {"settings": values}, [f"{key:<17} {value:<13} {SETTINGS[key].label}" for key, value in values.items()]
    )


@command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def completion(session: Session, shell: str) -> Result:
    """Print the script that gives a shell its completions."""

    kind = get_completion_class(shell)
    assert kind
    script = kind(click.get_current_context().find_root().command, {}, "heedful", "_HEEDFUL_COMPLETE").source()
    return Result({"script": script}, [script])
