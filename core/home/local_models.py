"""The small models that memory runs on. Each is used from the moment that its files are there, and done without until then."""

import threading
from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache, partial
from typing import Any

from core.base import paths
from core.home import model_files
from core.recall.index import VectorIndex
from core.store.shelves import Shelf
from learners.encoders import encoder
from learners.reading import runtime
from learners.reading.bases import JUDGE, RANKER, SENTENCES, TAGGER, Base
from learners.reading.judge import judge, judge_in_any_language
from learners.reading.multilingual import Multilingual
from learners.reading.names import is_name
from learners.reading.pieces import Splitter
from learners.reading.ranker import relevance
from learners.reading.understanding import Understanding, understand
from learners.reading.window import Said

_TEXTS_KEPT = 512
_ENOUGH_TO_TELL = 400  # characters, for the kind of a text or of a request


class LocalModels:
    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._loaded: dict[Base | None, Any] = {}
        self._broken: dict[Base | None, object] = {}
        self._read_alone = lru_cache(_TEXTS_KEPT)(
            lambda tagger, text: understand(tagger, self.index.encoder, [Said(True, text)], 2)
        )
        self._index = VectorIndex(encoder.WordsOnly())
        self._other_indexes: dict[Shelf, VectorIndex] = {}

    @property
    def index(self) -> VectorIndex:
        """On the best encoder that is there."""
        with self._lock:
            if not isinstance(self._index.encoder, Multilingual) and (english := self._english()):
                if sentences := self.model(SENTENCES):
                    self._index = VectorIndex(Multilingual(english, sentences))
                elif english is not self._index.encoder:
                    self._index = VectorIndex(english)
            return self._index

    def index_of(self, shelf: Shelf) -> VectorIndex:
        found = self._other_indexes.get(shelf)
        if found is None or found.encoder is not self.index.encoder:
            found = self._other_indexes[shelf] = VectorIndex(self.index.encoder, shelf)
        return found

    def _english(self) -> encoder.MiniLM | None:
        found: encoder.MiniLM | None = self._get(None, partial(encoder.load, paths.model_folder("encoder")))
        return found

    def model(self, base: Base) -> runtime.Model | None:
        found: runtime.Model | None = self._get(base, partial(runtime.load, base, paths.model_folder(base.folder)))
        return found

    def _get(self, base: Base | None, load: Callable[[], Any]) -> Any:
        with self._lock:
            if base not in self._loaded and (stamp := model_files.stamp(base)) not in (None, self._broken.get(base)):
                try:
                    self._loaded[base] = load()
                except Exception:  # the runtime has no common type for a file that it cannot load
                    self._broken[base] = stamp
            return self._loaded.get(base)

    @property
    def can_read(self) -> bool:
        """Without the judge, a changed value would be kept beside the old one."""
        return self.model(TAGGER) is not None and model_files.stamp(JUDGE) not in (None, self._broken.get(JUDGE))

    def lacking(self) -> str:
        """What does not work yet, and the way out. Empty when all is well."""
        if self.can_read and isinstance(self.index.encoder, Multilingual):
            return ""
        state = "damaged" if self._broken else "not downloaded yet"
        return f"Memory's models are {state}. {MEANWHILE} Run `heedful setup --encoder-only`."

    def understand(self, dialogue: Sequence[Said], most_parts: int = 12) -> Understanding:
        tagger = self.model(TAGGER)
        return understand(tagger, self.index.encoder, dialogue, most_parts) if tagger else Understanding()

    def read(self, text: str) -> Understanding:
        """The start of a text, with no conversation around it."""
        tagger = self.model(TAGGER)
        return self._read_alone(tagger, text[:_ENOUGH_TO_TELL]) if tagger else Understanding()

    @cached_property
    def _cased(self) -> Splitter:
        return Splitter(JUDGE, paths.model_folder(JUDGE.folder))

    def is_name(self, word: str) -> bool:
        return is_name(self._cased, word) if "_cased" in self.__dict__ or self.can_read else word[0].isupper()

    def judge(self, memory: str, statement: str) -> dict[str, float] | None:
        is_english = self.index.encoder.is_english(memory, statement)
        model = self.model(JUDGE if is_english else TAGGER)
        return (judge if is_english else judge_in_any_language)(model, memory, statement) if model else None

    def relevance(self, question: str, texts: Sequence[str]) -> list[float] | None:
        model, english = self.model(RANKER), self._english()
        return relevance(model, english, question, texts) if model and english else None


MEANWHILE = "Until then it remembers only on request, and finds by words alone; your messages are read later."
