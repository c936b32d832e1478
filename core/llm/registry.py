"""Every model that the user can reach, by name: `model` on this machine's Ollama, `model@provider` elsewhere."""

import asyncio
from collections.abc import AsyncGenerator, Awaitable, Callable, Mapping, Sequence
from contextlib import aclosing
from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Any

from core.base.errors import ModelError, NoModelError
from core.base.settings import Settings
from core.llm import endpoints
from core.llm.addresses import is_cloud_name, is_loopback
from core.llm.provider import Chunk, Listed, ModelFacts, Provider
from core.llm.refusals import unreachable
from core.llm.server import LocalServer
from core.llm.thinking import ThinkingSplitter
from core.store.database import get_state, set_state

if TYPE_CHECKING:
    from core.llm.ollama_provider import OllamaProvider

_HOSTED_WINDOW = 32_768


class Models:
    def __init__(self, settings: Settings, call: Callable[..., Awaitable[Any]]) -> None:
        """`call` runs blocking work on the store's thread."""
        self._settings, self._call = settings, call
        self.server = LocalServer()
        self._providers: dict[str, Provider] = {}
        self._facts: dict[str, ModelFacts] = {}

    @property
    def private_allowed(self) -> bool:
        """A private copy stands in for the server that OLLAMA_HOST names only if set-up was told to put it there."""
        return not self.server.named or get_state("private-ollama") == self.server.url

    async def ollama(self, *, start: bool = True) -> "OllamaProvider":
        return await asyncio.to_thread(self._ollama, start, self.private_allowed)

    def _ollama(self, start: bool, private_allowed: bool) -> "OllamaProvider":
        url = self.server.connect(private_allowed=private_allowed) if start else self.server.running()
        if url is None:
            raise unreachable(self.server.url)
        from core.llm.ollama_provider import OllamaProvider
        from core.llm.transport import Server

        endpoint = endpoints.Endpoint(endpoints.LOCAL, "ollama", self.server.url)
        return OllamaProvider(Server(url, None if is_loopback(url) else endpoint.key(), is_own=True))

    async def provider(self, name: str, *, start: bool = True) -> Provider:
        """`name` is empty for this machine's Ollama."""
        if name not in self._providers:
            make = endpoints.find(self._settings, name).connect if name else None
            self._providers[name] = await asyncio.to_thread(make) if make else await self.ollama(start=start)
        return self._providers[name]

    def forget(self) -> None:
        """After a change to servers, keys or models."""
        self._providers.clear()
        self._facts.clear()

    async def listed(self, provider: str = "", *, start: bool = True) -> list[Listed]:
        try:
            found = await (await self.provider(provider, start=start)).models()
        except ModelError:
            self.forget()
            raise
        return [replace(model, name=f"{model.name}@{provider}") if provider else model for model in found]

    async def remove(self, name: str) -> None:
        await (await self.ollama()).remove(name)
        self.forget()
        if self._settings.get("model").removesuffix(":latest") == name.removesuffix(":latest"):
            self._settings.set("model", "")

    async def installed_choice(self, *, start: bool = True) -> str | None:
        """The most recent model that can chat. Never a cloud one: that is for the user to choose."""
        for model in await self.listed(start=start):
            relayed = model.remote and is_loopback(self.server.url)
            if not relayed and (await (await self.provider("")).facts(model.name)).chats:
                return model.name
        return None

    async def ready(self, name: str = "", *, start: bool = True) -> ModelFacts:
        """The named model, else the one in the settings, else any that is installed."""
        name = name or self._settings.get("model")
        if name not in self._facts:
            try:
                self._facts[name] = await self._look_up(name, start)
            except NoModelError:
                was_known = bool(self._providers)
                self.forget()
                if not was_known:
                    raise
                self._facts[name] = await self._look_up(name, start)  # a server that stopped since is started again
            if start:
                await self._call(set_state, f"model:{name}", asdict(self._facts[name]))
        return self._within_window(self._facts[name])

    async def _look_up(self, name: str, start: bool) -> ModelFacts:
        name = name or await self.installed_choice(start=start) or ""
        if not name:
            raise NoModelError("No model is installed yet.")
        model, provider = endpoints.split(self._settings, name)
        facts = await (await self.provider(provider, start=start)).facts(model)
        if not facts.chats:
            raise ModelError(f"{name} cannot chat. Choose another model.")
        return replace(facts, name=name)

    async def expected(self, name: str = "") -> ModelFacts:
        """The same, for showing what would be sent: it starts nothing, and needs no server."""
        name = name or self._settings.get("model")
        model, provider = endpoints.split(self._settings, name)
        url = endpoints.find(self._settings, provider).url if provider else self.server.url
        remote = is_cloud_name(model) or not is_loopback(url)
        if is_loopback(url):
            try:
                return await asyncio.wait_for(self.ready(name, start=False), 5)
            except (ModelError, TimeoutError):
                pass
        known = ModelFacts(**get_state(f"model:{name}", {"name": name, "window": 0}))
        return self._within_window(
            replace(known, remote=remote or known.remote, hosted=known.hosted or is_cloud_name(model))
        )

    def _within_window(self, facts: ModelFacts) -> ModelFacts:
        """The setting is there to spare this machine's memory, so a hosted model goes beyond its default."""
        limit = self._settings.number("context-window")
        if facts.hosted and not self._settings.is_set("context-window"):
            limit = _HOSTED_WINDOW
        return replace(facts, window=min(facts.window or limit, limit))

    async def stream(
        self, model: ModelFacts, messages: Sequence[Mapping[str, Any]], options: Mapping[str, Any]
    ) -> AsyncGenerator[Chunk, None]:
        name, provider = endpoints.split(self._settings, model.name)
        splitter = ThinkingSplitter()
        try:
            async with aclosing(
                (await self.provider(provider)).chat(replace(model, name=name), messages, options)
            ) as chunks:
                async for chunk in chunks:
                    yield splitter.split(chunk)
        except ModelError:
            self.forget()  # so that the next try finds the server afresh
            raise

    async def is_loaded(self, model: ModelFacts) -> bool:
        """True unless this machine's Ollama says otherwise."""
        if model.remote or endpoints.split(self._settings, model.name)[1]:
            return True
        try:
            return model.name.removesuffix(":latest") in await (await self.ollama(start=False)).loaded()
        except ModelError:
            return True

    def close(self) -> None:
        self.server.close()
