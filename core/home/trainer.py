"""Keeps each learner in step with its stored examples. The examples are the truth, and the weights a cache."""

import io
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np

from core.base.logs import report
from core.base.secrets import has_secret
from core.base.settings import Settings
from core.store import examples
from core.store.database import close_store, epoch, transaction
from core.store.examples import Example, Snapshot
from learners.encoders.encoder import Encoder
from learners.online.base import Features, Learner
from learners.online.corrections import CorrectionLearner
from learners.online.kept import KeptLearner
from learners.online.routing import RoutingLearner
from learners.online.suggestions import SuggestionLearner
from learners.text.words import Floats

L = TypeVar("L", bound=Learner)
LEARNERS: dict[str, type[Learner]] = {
    kind.name: kind for kind in (CorrectionLearner, RoutingLearner, KeptLearner, SuggestionLearner)
}
SNAPSHOT_EVERY = 100
_FOREGROUND_EXAMPLES = 60


@dataclass
class Trained:
    model: Learner
    version: str
    last_example: int = 0
    outcomes: list[bool] = field(default_factory=list)  # whether it had each example right before learning it
    saved: int = 0


class Trainer:
    def __init__(self, folder: Path, settings: Settings, encoder: Callable[[], Encoder]) -> None:
        self._folder, self._settings, self._encoder = folder, settings, encoder
        self.in_background = False  # the app never waits for a long rebuild; a command does
        self.progress: dict[str, float] = {}
        self.failed: set[str] = set()
        self._trained: dict[str, Trained] = {}
        self._descriptions: dict[tuple[str, str], Floats] = {}

    def model(self, kind: type[L]) -> L:
        return cast(L, self.trained(kind).model)

    def trained(self, kind: type[Learner]) -> Trained:
        """One that cannot be brought up to date answers as it did on its first day."""
        encoder = self._encoder()
        if kind.name not in self.progress:
            with self.guarded(kind):
                return self._current(kind, encoder)
        return _blank(kind, encoder)

    @contextmanager
    def guarded(self, kind: type[Learner]) -> Iterator[None]:
        """A learner that fails must not take the chat with it."""
        try:
            yield
        except Exception as error:
            if kind.name not in self.failed:
                report(self._folder, error)
            self.failed.add(kind.name)
            self._trained.pop(kind.name, None)

    def teach(
        self,
        kind: type[Learner],
        x: Features,
        label: str,
        *,
        instead_of: Mapping[str, Any] | None = None,
        **owners: Any,
    ) -> None:
        """Stores an example, hung from the rows that it came from. A later choice takes the place of an earlier one."""
        if not self._settings.is_on("learn") or has_secret(x["text"]):
            return
        data = {key: value for key, value in x.items() if key not in ("text", "vector")}
        vector = np.asarray(x.get("vector", ()), "<f2").tobytes()
        with self.guarded(kind), transaction():
            if instead_of is not None:
                examples.remove(learner=kind.name, **instead_of)
            examples.add(Example(kind.name, label, x["text"], self._encoder().name, vector, data, **owners))

    def catch_up(self, kind: type[Learner]) -> None:
        """Learns a new example now, so that the next message does not wait for it."""
        self.trained(kind)
        self.save_due()

    def describing(self, description: str) -> Floats:
        """A World's description as a vector. Routing asks for every World's on each new chat."""
        key = self._encoder().name, description
        if key not in self._descriptions:
            self._descriptions[key] = self._encoder().vector(description)
        return self._descriptions[key]

    def rewind(self) -> None:
        """Forgets any model that learned from an example which was then rolled back."""
        self._trained = {name: trained for name, trained in self._trained.items() if _is_intact(trained)}

    def save_due(self) -> None:
        """Snapshots spare the next process a long replay."""
        for name, trained in list(self._trained.items()):
            if len(trained.outcomes) - trained.saved >= (1 if trained.model.loads_river_models else SNAPSHOT_EVERY):
                with self.guarded(LEARNERS[name]):
                    _save(trained)

    def _current(self, kind: type[Learner], encoder: Encoder) -> Trained:
        trained = self._trained.get(kind.name)
        if trained is None or trained.version != _version(kind, encoder) or not _is_intact(trained):
            trained = self._trained[kind.name] = _load(kind, encoder) or _blank(kind, encoder)
        waiting = examples.count(kind.name, first=trained.last_example + 1)
        if waiting > _FOREGROUND_EXAMPLES and self.in_background:
            self.progress[kind.name] = 0
            threading.Thread(target=self._rebuild, args=(trained, encoder, waiting), daemon=True).start()
            return _blank(kind, encoder)
        if waiting:
            _replay(trained, encoder, lambda _: None)
        self.failed.discard(kind.name)
        return trained

    def _rebuild(self, trained: Trained, encoder: Encoder, total: int) -> None:
        name = trained.model.name
        with self.guarded(LEARNERS[name]):
            _replay(trained, encoder, lambda done: self.progress.__setitem__(name, min(1, done / total)))
            _save(trained)
        close_store()
        del self.progress[name]


def _version(kind: type[Learner], encoder: Encoder) -> str:
    return f"{kind.version}/{encoder.name}/{epoch()}"


def _blank(kind: type[Learner], encoder: Encoder) -> Trained:
    return Trained(kind(encoder.size), _version(kind, encoder))


def _is_intact(trained: Trained) -> bool:
    """Ids only grow, so the same count up to the last one learned means that none was removed."""
    return examples.count(trained.model.name, last=trained.last_example) == len(trained.outcomes)


def _replay(trained: Trained, encoder: Encoder, on_progress: Callable[[int], None]) -> None:
    model = trained.model
    rows = examples.after(model.name, trained.last_example)
    for done, row in enumerate(rows, start=1):
        if row.encoder == encoder.name or not encoder.size or isinstance(model, SuggestionLearner):
            stored = np.frombuffer(row.vector, "<f2").astype(np.float32)
            vector = stored if len(stored) == encoder.size else np.zeros(encoder.size, np.float32)
        else:
            vector = encoder.vector(row.text)
        x: Features = {**row.data, "text": row.text, "vector": vector}
        was_right = model.is_right(x, row.label)
        model.learn_one(x, row.label)
        trained.outcomes.append(was_right)
        trained.last_example = row.id or 0
        on_progress(done)


def _save(trained: Trained) -> None:
    numbers = io.BytesIO()
    np.savez(numbers, outcomes=np.array(trained.outcomes, bool), **trained.model.numbers())
    with transaction():
        if _is_intact(trained):
            examples.save(Snapshot(trained.model.name, trained.version, trained.last_example, numbers.getvalue()))
    trained.saved = len(trained.outcomes)


def _load(kind: type[Learner], encoder: Encoder) -> Trained | None:
    trained = _blank(kind, encoder)
    row = examples.snapshot(kind.name, trained.version)
    if row is None:
        return None
    try:
        with np.load(io.BytesIO(row.numbers), allow_pickle=False) as arrays:  # its checksums show damage
            trained.model.restore(dict(arrays))
            trained.outcomes = arrays["outcomes"].tolist()
    except Exception:  # however it is damaged, replay mends it
        return None
    trained.last_example, trained.saved = row.last_example, len(trained.outcomes)
    return trained if _is_intact(trained) else None
