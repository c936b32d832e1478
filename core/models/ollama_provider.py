"""Ollama's own API."""

import asyncio
import hashlib
from collections.abc import AsyncGenerator, AsyncIterator, Mapping, Sequence
from contextlib import aclosing, asynccontextmanager
from pathlib import Path
from typing import Any

import httpx
import ollama

from core.models import provider
from core.models.provider import Chunk, Listed, ModelFacts, Progress

_RETRY_PAUSES = (0.5, 2.0)
_QUICK = 15


class OllamaProvider:
    def __init__(self, url: str, key: str | None = None) -> None:
        self.url, self._key = url, key

    @asynccontextmanager
    async def _client(self, model: str = "", patience: float | None = None) -> AsyncIterator[ollama.AsyncClient]:
        timeout = httpx.Timeout(patience or provider.SILENCE_SECONDS, connect=provider.CONNECT_SECONDS)
        client = ollama.AsyncClient(self.url, timeout=timeout, **provider.transport_options(self.url))
        client._client.headers.pop("authorization", None)  # it would send OLLAMA_API_KEY to any host
        if self._key:
            client._client.headers["authorization"] = f"Bearer {self._key}"
        with provider.plain_errors(self.url):
            try:
                async with client:
                    yield client
            except ollama.ResponseError as error:
                raise provider.refusal(self.url, error.status_code, str(error.error), model, self._key) from None

    async def models(self) -> list[Listed]:
        # The client's own types drop the fields that mark a remote model, so these two read the raw reply.
        async with self._client(patience=_QUICK) as client:
            entries = (await client._request_raw("GET", "/api/tags")).json()["models"] or []
            return [
                Listed(
                    entry["name"],
                    entry.get("size", 0),
                    self._is_remote(entry["name"], entry),
                    (entry.get("details") or {}).get("parameter_size", ""),
                )
                for entry in entries
            ]

    async def facts(self, model: str) -> ModelFacts:
        async with self._client(model, _QUICK) as client:
            shown = (await client._request_raw("POST", "/api/show", json={"model": model})).json()
            windows = [
                int(value) for key, value in (shown.get("model_info") or {}).items() if key.endswith(".context_length")
            ]
            able = shown.get("capabilities") or ["completion"]
            remote = self._is_remote(model, shown)
            return ModelFacts(
                model, max(windows, default=0), remote, "vision" in able, "thinking" in able, "completion" in able
            )

    def _is_remote(self, model: str, entry: Mapping[str, Any]) -> bool:
        relayed = entry.get("remote_host") or entry.get("remote_model")
        return bool(relayed) or provider.is_cloud_name(model) or not provider.is_loopback(self.url)

    async def chat(
        self, model: ModelFacts, messages: Sequence[Mapping[str, Any]], options: Mapping[str, Any]
    ) -> AsyncGenerator[Chunk, None]:
        # Every call names the same window: another would reload the model.
        settings = {"num_predict": model.window // 2, **options, "num_ctx": model.window}
        wanted = settings.pop("think", None)
        think = wanted if model.thinks else None  # asking a model that cannot is an error
        async with self._client(model.name) as client:
            for pause in (*_RETRY_PAUSES, None):
                try:
                    stream: Any = await client.chat(model.name, messages, stream=True, think=think, options=settings)
                    async with aclosing(stream):
                        async for part in stream:
                            yield _chunk(part)
                            if part.done:
                                return
                    break
                except ollama.ResponseError as error:
                    if error.status_code not in (429, 503) or pause is None:  # both come before any text
                        raise
                    await asyncio.sleep(pause)
        raise provider.broken(self.url)

    async def pull(self, model: str) -> AsyncGenerator[Progress, None]:
        async with self._client() as client:
            stream: Any = await client.pull(model, stream=True)
            async with aclosing(stream):
                async for part in stream:
                    if part.status == "success":
                        return
                    yield Progress(f"Downloading {model}", part.completed or 0, part.total or 0)
        raise provider.broken(self.url)

    async def create(self, model: str, files: Sequence[Path], quantize: str | None = None) -> None:
        async with self._client(patience=1800) as client:
            digests = {}
            for path in files:
                digests[path.name] = f"sha256:{await asyncio.to_thread(_digest, path)}"
                address = f"/api/blobs/{digests[path.name]}"
                if not (await client._client.head(address)).is_success:  # it hangs up on a file that it already has
                    await client._request_raw("POST", address, content=_blocks(path))
            async for _ in await client.create(model, files=digests, quantize=quantize, stream=True):
                pass

    async def remove(self, model: str) -> None:
        async with self._client(model, _QUICK) as client:
            await client.delete(model)


def _chunk(part: ollama.ChatResponse) -> Chunk:
    text, thinking = part.message.content or "", part.message.thinking or ""
    if not part.done:
        return Chunk(text, thinking)
    stats = {"prompt": part.prompt_eval_count, "tokens": part.eval_count, "seconds": (part.eval_duration or 0) / 1e9}
    return Chunk(
        text, thinking, "cut" if part.done_reason == "length" else "done", {k: v for k, v in stats.items() if v}
    )


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


async def _blocks(path: Path) -> AsyncIterator[bytes]:
    """The client's own upload reads on the event loop, which would freeze the app."""
    with path.open("rb") as file:
        while block := await asyncio.to_thread(file.read, 2**22):
            yield block
