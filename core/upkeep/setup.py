"""Gets memory's models, Ollama and a model, each only if it is missing."""

import asyncio
import re
import shutil
from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from core.base import downloads, paths
from core.base.errors import HeedfulError, ModelError, NoModelError
from core.base.progress import Progress
from core.chat import turn
from core.home import Home, model_files
from core.llm import endpoints, private_ollama
from core.llm.refusals import OutdatedError
from core.memory.wording import describe_waiting
from core.store import queue
from core.store.chats import messages
from core.store.database import set_state
from learners.reading.bases import Base

if TYPE_CHECKING:
    from core.llm.ollama_provider import OllamaProvider

RECOMMENDED = "qwen3:4b-instruct"
RECOMMENDED_SIZE = "2.5 GB"
FALLBACK = "hf:HuggingFaceTB/SmolLM2-360M-Instruct"
_FALLBACK_CONVERTED = "hf.co/HuggingFaceTB/SmolLM2-360M-Instruct-GGUF"
FALLBACK_SIZE = "730 MB"
WEAK = "This model is tiny, so its answers are weak. Memory works the same; pull a larger model when you can."
_CANNOT_REACH = re.compile(
    r"dial tcp|no such host|timeout|timed out|connection re|unreachable|proxy|tls|certificate|forbidden|EOF|responding",
    re.I,
)
_QUANTIZE_FROM = 2e9


@dataclass(frozen=True)
class Needs:
    ollama: bool
    model: bool

    def offer(self, model: str = "") -> str:
        wanted = [f"a private copy of Ollama ({private_ollama.DOWNLOAD_SIZE})"] if self.ollama else []
        return " and ".join(
            wanted + ([f"the model {model or f'{RECOMMENDED} ({RECOMMENDED_SIZE})'}"] if self.model else [])
        )


def is_weak(model: str) -> bool:
    return bool(re.search(r"smollm2?[-:](?:135|360)m", model, re.IGNORECASE))


def local_name(model: str) -> str:
    return model.rpartition("/")[2].lower() if model.startswith("hf:") else model


async def needs(home: Home, model: str = "") -> Needs:
    """Starts an Ollama that is installed but stopped."""
    try:
        await home.models.ready(local_name(model))
    except NoModelError:
        server = home.models.server
        missing = not await asyncio.to_thread(server.running) and not server.program(
            private_allowed=home.models.private_allowed
        )
        return Needs(missing, True)
    return Needs(False, False)


async def get_local_models(home: Home, source: Path | None = None) -> AsyncGenerator[Progress, None]:
    """The small models that memory runs on. Then whatever was said or stored without them is read."""
    for base in (None, *model_files.BASES):
        works = partial(_works, home, base)
        if not await home.call(works):
            async with aclosing(
                model_files.fetch(base, source) if base else model_files.fetch_encoder(source)
            ) as steps:
                async for progress in steps:
                    yield progress
            if not await home.call(works):
                raise HeedfulError(
                    f"A model in {paths.cache_folder()} does not load. Run `heedful setup --encoder-only` again."
                )
    while await home.call(describe_waiting, home, 8):
        yield Progress("Reading earlier memories")
    if await home.call(messages.count_unread):
        await home.call(queue.add, "backlog")
    while await home.call(turn.read_waiting, home):
        yield Progress("Reading the messages that waited")


def _works(home: Home, base: Base | None) -> bool:
    return bool(home.local.model(base) if base else home.encoder.size)


async def get_model(home: Home, wanted: str = "") -> AsyncGenerator[Progress, None]:
    """Leaves the model that it found or fetched in the settings."""
    models, lacking = home.models, await needs(home, wanted)
    name = wanted or home.settings.get("model")
    if lacking.model and endpoints.split(home.settings, name)[1]:
        await models.ready(name)  # nothing can be fetched for another server, so let it say what is wrong
    if lacking.ollama:
        await home.call(set_state, "private-ollama", models.server.url)
        if not models.server.program(private_allowed=True):
            async for progress in private_ollama.install():
                yield progress
    if lacking.model:
        yield Progress("Starting Ollama")
        installed = [model.name.removesuffix(":latest") for model in await models.listed()]
        if local_name(name).removesuffix(":latest") not in installed:
            name = wanted or await models.installed_choice() or ""
            if wanted or not name:
                async with aclosing(pull(home, wanted) if wanted else _pull_recommended(home)) as steps:
                    async for progress in steps:
                        yield progress
    home.settings.set("model", (await models.ready(local_name(name) or await models.installed_choice() or "")).name)


async def pull(home: Home, model: str) -> AsyncGenerator[Progress, None]:
    """A model that is too new for Heedful's private Ollama has that upgraded first."""
    try:
        async with aclosing(_pull(home, model)) as steps:
            async for progress in steps:
                yield progress
        return
    except OutdatedError:
        if not await asyncio.to_thread(home.models.server.is_private):
            raise
    async for progress in private_ollama.install():
        yield progress
    await asyncio.to_thread(home.models.server.stop)
    home.models.forget()
    async with aclosing(_pull(home, model)) as steps:
        async for progress in steps:
            yield progress


async def _pull(home: Home, model: str) -> AsyncGenerator[Progress, None]:
    ollama = await home.models.ollama()
    try:
        async with aclosing(_import(ollama, model[3:]) if model.startswith("hf:") else ollama.pull(model)) as steps:
            async for progress in steps:
                yield progress
    except ModelError as error:
        if model.startswith("hf:") or isinstance(error, NoModelError | OutdatedError):
            raise
        if _CANNOT_REACH.search(str(error)):
            raise LibraryUnreachableError(
                f"Ollama's library cannot be reached. Check the connection, or take one from Hugging Face: {FALLBACK}"
            ) from None
        raise ModelError(f"{model} could not be pulled. {error}") from None
    home.models.forget()


class NotConvertedError(ModelError):
    pass


class LibraryUnreachableError(ModelError):
    pass


async def _pull_recommended(home: Home) -> AsyncGenerator[Progress, None]:
    with suppress(LibraryUnreachableError):
        async with aclosing(pull(home, RECOMMENDED)) as steps:
            async for progress in steps:
                yield progress
        return
    why = f"Ollama's library cannot be reached, so a smaller, weaker model is taken ({FALLBACK_SIZE})"
    for model in (FALLBACK, _FALLBACK_CONVERTED):
        try:
            async with aclosing(pull(home, model)) as steps:
                async for progress in steps:
                    yield replace(progress, why=why)
            return
        except NotConvertedError:
            continue


async def _import(ollama: "OllamaProvider", repository: str) -> AsyncGenerator[Progress, None]:
    if not re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", repository):
        raise HeedfulError(f"Name a Hugging Face model as hf:OWNER/NAME, such as {FALLBACK}.")
    yield Progress(f"Looking up {repository}")
    names = [name for name in await asyncio.to_thread(downloads.file_names, repository) if "/" not in name]
    weights = [name for name in names if name.endswith(".safetensors")]
    if not weights:
        raise HeedfulError(
            f"{repository} has no safetensors weights. For a GGUF model, use the name hf.co/{repository}."
        )
    names = [name for name in names if name.endswith(".json") or name == "tokenizer.model"] + weights
    folder, name = paths.cache_folder() / "downloads" / repository.replace("/", "--"), local_name(f"hf:{repository}")
    async with aclosing(downloads.fetch(repository, names, folder, f"Downloading {name} from Hugging Face")) as steps:
        async for progress in steps:
            yield progress
    yield Progress(f"Importing {name} into Ollama")
    files = [folder / name for name in names]
    try:
        await ollama.create(
            name, files, "q4_K_M" if sum(file.stat().st_size for file in files) > _QUANTIZE_FROM else None
        )
    except NoModelError:
        raise
    except ModelError as error:
        raise NotConvertedError(
            f"This Ollama did not convert {repository}. {error} A GGUF build needs no converting: hf.co/OWNER/NAME."
        ) from None
    await asyncio.to_thread(shutil.rmtree, folder, ignore_errors=True)
