"""What the Learning screen shows, and what it can take back."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import datetime

from core.base.errors import NotFoundError
from core.base.text import one_line
from core.home import Home
from core.home.trainer import LEARNERS
from core.store import examples as stored
from core.store import keywords, worlds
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
    learned: str = ""  # in plain words


def report(home: Home, name: str) -> Report:
    outcomes = home.trainer.trained(LEARNERS[_known(name)]).outcomes
    windows = (outcomes[max(0, end - RUNNING_WINDOW) : end] for end in range(1, len(outcomes) + 1))
    examples = tuple(Example(row.id or 0, row.text, _label(row), row.created_at) for row in stored.latest(name, _SHOWN))
    accuracy = tuple(sum(window) / len(window) for window in windows)
    return Report(
        name,
        stored.count(name),
        accuracy,
        examples,
        home.trainer.progress.get(name),
        name in home.trainer.failed,
        _in_words(name),
    )


def _in_words(name: str) -> str:
    rows = stored.latest(name, 500)
    if name == "corrections":
        said = [
            f"“{one_line(row.text, 30)}” " + ("is no correction" if row.label == "nothing" else f"means {_label(row)}")
            for row in rows
        ]
        return f"From you, {'; '.join(said[:3])}." if said else ""
    if name == "routing":
        words = defaultdict[str, Counter[str]](Counter)
        for row in rows:
            words[_label(row)].update(term for term in keywords.terms(row.text) if len(term) > 3)
        everywhere = sum(words.values(), Counter[str]())
        telling = {
            world: sorted(own, key=lambda term: -(own[term] ** 2) / everywhere[term])[:3]
            for world, own in words.items()
            if own
        }
        return " ".join(f"Chats about {', '.join(terms)} go in {world}." for world, terms in list(telling.items())[:3])
    if name == "kept":
        seen = Counter(str(row.data.get("kind", "fact")) for row in rows)
        kept = Counter(str(row.data.get("kind", "fact")) for row in rows if row.label != "dropped")
        return (
            f"You keep {', '.join(f'{kept[kind]} of {count} {kind}s' for kind, count in seen.most_common(4))}."
            if seen
            else ""
        )
    used = Counter(one_line(row.text, 30) for row in rows)
    return f"You most often take {', '.join(f'“{text}”' for text, _ in used.most_common(3))}." if used else ""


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
