"""What the Learning screen shows, and what it can take back."""

from dataclasses import dataclass
from datetime import datetime

from core.base.errors import NotFoundError
from core.home import Home
from core.home.trainer import LEARNERS
from core.store import examples as stored
from core.store import worlds
from core.store.database import scrub

RUNNING_WINDOW = 20
_SHOWN = 100
_LABELS = {"nothing": "not a correction", "dropped": "not kept"}


@dataclass(frozen=True)
class Example:
    id: int
    text: str
    label: str
    at: datetime


@dataclass(frozen=True)
class Report:
    name: str
    count: int
    accuracy: tuple[float, ...]  # after each example, over the last RUNNING_WINDOW
    examples: tuple[Example, ...]
    rebuilding: float | None
    failed: bool


def report(home: Home, name: str) -> Report:
    outcomes = home.trainer.trained(LEARNERS[_known(name)]).outcomes
    windows = (outcomes[max(0, end - RUNNING_WINDOW) : end] for end in range(1, len(outcomes) + 1))
    examples = tuple(Example(row.id or 0, row.text, _label(row), row.created_at) for row in stored.latest(name, _SHOWN))
    accuracy = tuple(sum(window) / len(window) for window in windows)
    return Report(
        name, stored.count(name), accuracy, examples, home.trainer.progress.get(name), name in home.trainer.failed
    )


def _label(row: stored.Example) -> str:
    if row.scope_id:
        return worlds.get(row.scope_id).name
    return "used" if row.learner == "suggestions" else _LABELS.get(row.label, row.label.replace("_", " "))


def remove_example(id: int) -> None:
    if not stored.remove(id=id):
        raise NotFoundError(f"There is no example {id}. `heedful learning show NAME` lists them.")


def reset(name: str) -> None:
    stored.remove(learner=_known(name))
    scrub()


def _known(name: str) -> str:
    if name not in LEARNERS:
        raise NotFoundError(f"There is no learner called {name!r}. There are: {', '.join(LEARNERS)}.")
    return name
