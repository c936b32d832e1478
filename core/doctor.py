"""Checks each part, and says what to do about any that fails."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass

from core import paths
from core.errors import HeedfulError
from core.faults import explain
from core.home import Home
from core.models import encoder_files, endpoints, keys
from core.settings import SETTINGS, Settings
from core.store.tables import MemoryRow, MessageRow, db
from core.text import counted


@dataclass(frozen=True)
class Check:
    name: str
    ok: bool
    detail: str
    vital: bool = False  # Heedful cannot work at all without it


def examine(open_home: Callable[[], Home]) -> list[Check]:
    checks = [_check("settings", _settings, vital=True), _check("store", lambda: _store(open_home()), vital=True)]
    if all(check.ok for check in checks):
        checks += [_check("encoder", lambda: _encoder(open_home())), _check("model", lambda: _model(open_home()))]
    return [*checks, _check("keyring", _keyring)]


def _check(name: str, test: Callable[[], str], *, vital: bool = False) -> Check:
    try:
        return Check(name, True, test(), vital)
    except Exception as error:
        if (cause := explain(error)) is None:
            raise
        return Check(name, False, cause, vital)


def _settings() -> str:
    settings = Settings(paths.home_folder() / paths.SETTINGS_FILE)
    for key in SETTINGS:
        settings.get(key)
    endpoints.all_endpoints(settings)
    return str(settings.path)


def _store(home: Home) -> str:
    verdict = db.execute_sql("PRAGMA integrity_check(1)").fetchone()[0]
    if verdict != "ok" or db.execute_sql("PRAGMA foreign_key_check").fetchone():
        raise HeedfulError(f"The store in {home.folder} is damaged. Bring back a backup with `heedful restore`.")
    memories, messages = (
        counted(MemoryRow.select().count(), "memory", "memories"),
        counted(MessageRow.select().count(), "message"),
    )
    return f"{memories} and {messages} in {home.folder}"


def _encoder(home: Home) -> str:
    if not home.encoder.size:
        damaged = "The encoder's files are damaged, so memory works on words alone. Run `heedful setup --encoder-only`."
        raise HeedfulError(damaged if encoder_files.stamp() else encoder_files.MISSING)
    return home.encoder.name


def _model(home: Home) -> str:
    home.models.forget()
    facts = asyncio.run(home.models.ready())
    return f"{facts.name}, {'in the cloud' if facts.remote else 'on this machine'}, with a window of {facts.window:,} tokens"


def _keyring() -> str:
    if name := keys.backend():
        return name
    raise HeedfulError("None is unlocked. Only API keys need one, and HEEDFUL_KEY_<PROVIDER> variables work instead.")
