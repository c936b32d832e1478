"""Checks each part, and says what to do about any that fails."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from functools import partial

from core.agents import connecting, switches
from core.agents.transcripts import NAMES
from core.base import clock, keyrings, paths
from core.base.errors import HeedfulError
from core.base.settings import SETTINGS, Settings
from core.base.text import counted
from core.home import Home, model_files
from core.home.trainer import LEARNERS
from core.llm import endpoints
from core.memory.wording import describe_waiting
from core.store import backups, integrity, library, queue
from core.store.faults import damaged_store, explain
from core.tools import servers


@dataclass(frozen=True)
class Check:
    name: str
    ok: bool
    detail: str
    vital: bool = False  # Heedful cannot work at all without it


def examine(open_home: Callable[[], Home], model: Check | None = None) -> list[Check]:
    """On the store's thread, pass in `check_model`'s result: it needs that thread to be free."""
    checks = [_check("settings", _settings, vital=True), _check("store", lambda: _store(open_home()), vital=True)]
    if all(check.ok for check in checks):
        checks += [
            _check("indexes", _indexes),
            _check("learners", lambda: _learners(open_home())),
            _check("clock", _clock),
        ]
        checks += [
            _check("backups", _backups),
            _check("jobs", _jobs),
            _check("encoder", lambda: _encoder(open_home())),
            model or asyncio.run(check_model(open_home())),
        ]
        connected = (agent for agent in NAMES if switches.is_connected(open_home().settings, agent))
        checks += [_check(agent, partial(_agent, open_home(), agent)) for agent in connected]
        checks += [_check("library", _library)] if library.sources() else []
    return [*checks, _check("keyring", _keyring)]


def _check(name: str, test: Callable[[], str], *, vital: bool = False) -> Check:
    try:
        return Check(name, True, test(), vital)
    except Exception as error:
        return _failed(name, error, vital=vital)


def _failed(name: str, error: Exception, *, vital: bool = False) -> Check:
    if (cause := explain(error)) is None:
        raise error
    return Check(name, False, cause, vital)


def _settings() -> str:
    settings = Settings(paths.home_folder() / paths.SETTINGS_FILE)
    for key in SETTINGS:
        settings.get(key)
    endpoints.all_endpoints(settings)
    servers.all_servers(settings)
    settings.refuse_unknown_keys()
    return str(settings.path)


def _store(home: Home) -> str:
    if not integrity.is_sound():
        raise damaged_store()
    memories, messages = integrity.sizes()
    return f"{counted(memories, 'memory', 'memories')} and {counted(messages, 'message')} in {home.folder}"


def _indexes() -> str:
    for index, missing in integrity.missing_from_indexes().items():
        if missing:
            raise HeedfulError(f"{missing:,} rows are missing from {index}. Run `heedful doctor --rebuild`.")
    return "every memory and message can be found"


def _learners(home: Home) -> str:
    examples = sum(len(home.trainer.trained(kind).outcomes) for kind in LEARNERS.values())
    if home.trainer.failed:
        raise HeedfulError(
            f"These cannot be trained: {', '.join(home.trainer.failed)}. `heedful learning reset NAME` starts one afresh."
        )
    return f"trained on {counted(examples, 'example')} of yours"


def _clock() -> str:
    last = integrity.last_change()
    if last and last - clock.now() > timedelta(hours=1):
        raise HeedfulError(
            f"The clock is behind the last change, on {clock.spell(last)}. Set it right; nothing is lost."
        )
    return f"{clock.now():%Y-%m-%d %H:%M %Z}"


def _backups() -> str:
    return str(backups.latest(paths.home_folder()) or "no daily one yet; they start on the second day of use")


def _jobs() -> str:
    waiting, failing = queue.counts()
    if failing:
        raise HeedfulError(
            f"{failing} of {waiting} have failed, and will be tried again. Check the model, then run `heedful work`."
        )
    return f"{waiting} waiting"


def rebuild_all(home: Home) -> None:
    """Everything that is derived from the stored texts and examples."""
    integrity.rebuild_indexes()
    while describe_waiting(home):
        pass


def _encoder(home: Home) -> str:
    for base in model_files.BASES:
        home.local.model(base)
    if problem := home.local.lacking():
        raise HeedfulError(problem)
    return f"{home.encoder.name}, with the reader and the pair judge"


async def check_model(home: Home) -> Check:
    home.models.forget()
    try:
        facts = await home.models.ready()
    except Exception as error:
        return _failed("model", error)
    where = "in the cloud" if facts.remote else "on this machine"
    return Check("model", True, f"{facts.name}, {where}, with a window of {facts.window:,} tokens")


def _keyring() -> str:
    if name := keyrings.backend():
        return name
    raise HeedfulError("None is unlocked. Only API keys need one, and HEEDFUL_KEY_<PROVIDER> variables work instead.")


def _agent(home: Home, agent: str) -> str:
    if problem := connecting.problem(agent):
        raise HeedfulError(problem)
    return "connected, " + ", ".join(
        f"{name} {'on' if is_on else 'off'}" for name, is_on in switches.of(home.settings, agent).items()
    )


def _library() -> str:
    for source in (found := library.sources()):
        if source.problem:
            raise HeedfulError(f"{source.problem} Its passages are kept.")
    return counted(len(found), "source")
