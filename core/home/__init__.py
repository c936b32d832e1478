"""One user's Heedful: the store, the settings, and the heavy parts, each loaded when first needed."""

from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, ParamSpec, TypeVar

from core.base import paths
from core.base.settings import Settings
from core.store.database import close_store, transaction
from core.store.opening import open_store

if TYPE_CHECKING:
    from core.home.local_models import LocalModels
    from core.home.trainer import Trainer
    from core.llm.registry import Models
    from core.recall.index import VectorIndex
    from learners.encoders.encoder import Encoder

P = ParamSpec("P")
T = TypeVar("T")


class _RehearsedError(Exception):
    pass


class Home:
    def __init__(self, folder: Path | None = None) -> None:
        self.folder = folder or paths.home_folder()
        self.settings = Settings(self.folder / paths.SETTINGS_FILE)
        open_store(self.folder)
        self._worker = ThreadPoolExecutor(1, "heedful-core")

    async def call(self, work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Runs blocking work off the event loop. One thread does it all, so the index and learners need no locks."""
        import asyncio

        return await asyncio.wrap_future(self._worker.submit(partial(work, *args, **kwargs)))

    def calling(self, work: Callable[..., T], *args: object) -> Callable[..., Awaitable[T]]:
        """The same, for work whose last arguments come later."""
        return lambda *rest: self.call(work, *args, *rest)

    @property
    def encoder(self) -> "Encoder":
        return self.index.encoder

    @property
    def index(self) -> "VectorIndex":
        return self.local.index

    @cached_property
    def local(self) -> "LocalModels":
        """This and the next two load numpy, river and httpx, which the first paint and light commands do without."""
        from core.home.local_models import LocalModels

        return LocalModels()

    @cached_property
    def trainer(self) -> "Trainer":
        from core.home.trainer import Trainer

        return Trainer(self.folder, self.settings, lambda: self.encoder)

    @cached_property
    def models(self) -> "Models":
        from core.llm.registry import Models

        return Models(self.settings, self.call)

    @contextmanager
    def change(self, *, rehearsal: bool = False) -> Iterator[None]:
        """A transaction during which memory may also be searched. A rehearsal is rolled back."""
        index = self.index
        index.sync()
        mark, committed = index.mark(), False
        try:
            with suppress(_RehearsedError), transaction():
                yield
                if rehearsal:
                    raise _RehearsedError
            committed = not rehearsal
        finally:
            if not committed:
                index.rewind(mark)
                self.trainer.rewind()

    @contextmanager
    def shut(self) -> Iterator[None]:
        """For work on the store's file as a whole. It blocks, so that nothing opens the store meanwhile."""
        self._worker.submit(close_store).result()
        close_store()
        try:
            yield
        finally:
            open_store(self.folder)

    def close(self) -> None:
        self._worker.submit(close_store)
        self._worker.shutdown()
        if "models" in self.__dict__:
            self.models.close()
        close_store()
