"""Ollama's own API."""

import asyncio
import hashlib
import json
from collections.abc import AsyncGenerator, AsyncIterator, Mapping, Sequence
from contextlib import aclosing, asynccontextmanager
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from core.base.progress import Progress
from core.llm import refusals
from core.llm.addresses import is_cloud_name, is_loopback, is_ollama_cloud
from core.llm.provider import Chunk, Listed, ModelFacts, ToolCall
from core.llm.refusals import RefusalError
from core.llm.transport import QUICK_SECONDS, Server

if TYPE_CHECKING:
    from ollama import AsyncClient


class OllamaProvider:
    """Models are managed through Ollama's client. Listing and chat read the raw reply instead: the client drops the
    fields that mark a remote model, and cuts a stream at any Unicode line break in an answer."""

    def __init__(self, server: Server) -> None:
        self.server = server

    async def models(self) -> list[Listed]:
        with self.server.plain_errors():
            return [
                Listed(
                    "" + entry["name"],
                    int(entry.get("size") or 0),
                    self._is_remote(entry["name"], entry),
                    str((entry.get("details") or {}).get("parameter_size", "")),
                )
                for entry in (await self.server.get("api/tags"))["models"] or []
            ]

    async def facts(self, model: str) -> ModelFacts:
        with self.server.plain_errors(model):
            shown = await self.server.get("api/show", {"model": model})
            sizes = (shown.get("model_info") or {}).items()
            able = shown.get("capabilities") or ["completion"]
            return ModelFacts(
                model,
                max((int(value) for key, value in sizes if key.endswith(".context_length")), default=0),
                self._is_remote(model, shown),
                sees="vision" in able,
                thinks="thinking" in able,
                chats="completion" in able,
                hosted=self._is_hosted(model, shown),
                calls_tools="tools" in able,
            )

    async def loaded(self) -> list[str]:
        with self.server.plain_errors():
            return [
                entry["name"].removesuffix(":latest") for entry in (await self.server.get("api/ps"))["models"] or []
            ]

    def _is_hosted(self, model: str, entry: Mapping[str, Any]) -> bool:
        relayed = entry.get("remote_host") or entry.get("remote_model")
        return bool(relayed) or is_cloud_name(model) or is_ollama_cloud(self.server.url)

    def _is_remote(self, model: str, entry: Mapping[str, Any]) -> bool:
        return self._is_hosted(model, entry) or not is_loopback(self.server.url)

    async def chat(
        self, model: ModelFacts, messages: Sequence[Mapping[str, Any]], options: Mapping[str, Any]
    ) -> AsyncGenerator[Chunk, None]:
        settings = {**options, "num_ctx": model.window}  # always the same window: another would reload the model
        think, tools = settings.pop("think", None), settings.pop("tools", None)
        body = {"model": model.name, "messages": list(map(_wire, messages)), "stream": True, "options": settings}
        if tools:
            body["tools"] = tools
        if think is not None and model.thinks:  # asking a model that cannot is an error
            body["think"] = think
        with self.server.plain_errors(model.name):
            async with aclosing(self.server.lines("api/chat", body)) as lines:
                async for line in lines:
                    yield (chunk := _chunk(line))
                    if chunk.finish:
                        return
        raise refusals.broken(self.server.url)

    @asynccontextmanager
    async def _client(self, model: str = "", patience: float | None = None) -> AsyncIterator["AsyncClient"]:
        ollama = await asyncio.to_thread(import_module, "ollama")
        client = ollama.AsyncClient(self.server.url, **self.server.options(patience))
        if not self.server.key:
            client._client.headers.pop("authorization", None)  # it would send OLLAMA_API_KEY to any host
        with self.server.plain_errors(model):
            try:
                async with client:
                    yield client
            except ollama.ResponseError as error:
                raise RefusalError(max(error.status_code, 0), str(error.error)) from None

    async def pull(self, model: str) -> AsyncGenerator[Progress, None]:
        async with self._client() as client:
            stream: Any = await client.pull(model, stream=True)
            async with aclosing(stream):
                async for part in stream:
                    if part.status == "success":
                        return
                    yield Progress(f"Downloading {model}", part.completed or 0, part.total or 0)
        raise refusals.broken(self.server.url)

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
        async with self._client(model, QUICK_SECONDS) as client:
            await client.delete(model)


def _wire(message: Mapping[str, Any]) -> dict[str, Any]:
    wire = dict(message)
    if calls := wire.pop("calls", ()):
        wire["tool_calls"] = [
            {"id": call.id, "function": {"name": call.name, "arguments": json.loads(call.arguments)}} for call in calls
        ]
    if call := wire.pop("call", None):
        wire |= {"tool_name": call.name, "tool_call_id": call.id}
    return wire


def _chunk(line: str) -> Chunk:
    part = json.loads(line)
    if part.get("error"):  # it can come in mid-stream, under HTTP 200
        raise RefusalError(0, line)
    message = part.get("message") or {}
    text, thinking = "" + (message.get("content") or ""), "" + (message.get("thinking") or "")
    calls = tuple(
        ToolCall(
            call.get("id", ""),
            "" + call["function"]["name"],
            json.dumps(call["function"].get("arguments") or {}, ensure_ascii=False),
        )
        for call in message.get("tool_calls") or []
    )
    if not part.get("done"):
        return Chunk(text, thinking, calls=calls)
    prompt, tokens, duration = (
        int(part.get(name) or 0) for name in ("prompt_eval_count", "eval_count", "eval_duration")
    )
    stats = {"prompt": prompt, "tokens": tokens, "seconds": duration / 1e9}
    finish = "cut" if part.get("done_reason") == "length" else "done"
    return Chunk(text, thinking, finish, {name: value for name, value in stats.items() if value}, calls)


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


async def _blocks(path: Path) -> AsyncIterator[bytes]:
    """The client's own upload reads on the event loop, which would freeze the app."""
    with path.open("rb") as file:
        while block := await asyncio.to_thread(file.read, 2**22):
            yield block
