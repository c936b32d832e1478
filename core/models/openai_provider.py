"""Servers that speak OpenAI's chat completions API: llama.cpp, LM Studio, vLLM, hosted services.

It uses plain HTTP. The official client adds headers from OPENAI_* variables to requests for any host.
"""

import asyncio
import json
from collections.abc import AsyncGenerator, AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from typing import Any
from urllib.parse import urlsplit

import httpx

from core.models import provider
from core.models.provider import Chunk, Listed, ModelFacts

_RETRY_PAUSES = (0.5, 2.0)
_LONGEST_PAUSE = 10
_STANDARD_OPTIONS = ("temperature", "top_p", "seed")
_LOCAL_OPTIONS = ("top_k", "min_p", "repeat_penalty")  # hosted services reject fields that they do not know
_IMAGE_TYPES = {"/9j/": "jpeg", "R0lG": "gif", "UklG": "webp"}


class OpenAIProvider:
    def __init__(self, url: str, key: str | None = None) -> None:
        self.url, self._key = url, key

    @asynccontextmanager
    async def _client(self, patience: float | None = None) -> AsyncIterator[httpx.AsyncClient]:
        timeout = httpx.Timeout(patience or provider.SILENCE_SECONDS, connect=provider.CONNECT_SECONDS)
        headers = {"authorization": f"Bearer {self._key}"} if self._key else {}
        with provider.plain_errors(self.url):
            async with httpx.AsyncClient(
                base_url=self.url, headers=headers, timeout=timeout, **provider.transport_options(self.url)
            ) as client:
                yield client

    async def _entries(self) -> list[dict[str, Any]]:
        async with self._client(15) as client:
            response = await client.get("models")
            if not response.is_success:
                raise self._refusal(response.status_code, response.text, "")
            listing = response.json()
            return [
                {**entry, "id": str(entry["id"])}
                for entry in (listing if isinstance(listing, list) else listing["data"] or [])
            ]

    def _is_remote(self, model: str) -> bool:
        return provider.is_cloud_name(model) or not provider.is_loopback(self.url)

    async def models(self) -> list[Listed]:
        return [Listed(entry["id"], remote=self._is_remote(entry["id"])) for entry in await self._entries()]

    async def facts(self, model: str) -> ModelFacts:
        """The API has no field for a model's window or for images, so these are the servers' own additions."""
        entry = next((entry for entry in await self._entries() if entry["id"] == model), {})
        window = entry.get("max_model_len") or entry.get("context_length") or (entry.get("meta") or {}).get("n_ctx")
        hosted = not provider.is_loopback(self.url) and self.url.startswith("https")
        return ModelFacts(
            model, window if isinstance(window, int) else 0, self._is_remote(model), sees=True, hosted=hosted
        )

    async def chat(
        self, model: ModelFacts, messages: Sequence[Mapping[str, Any]], options: Mapping[str, Any]
    ) -> AsyncGenerator[Chunk, None]:
        body = self._body(model, messages, options)
        async with self._client() as client:
            for pause in (*_RETRY_PAUSES, None):
                async with client.stream("POST", "chat/completions", json=body) as response:
                    if response.is_success:
                        async for chunk in self._chunks(response):
                            yield chunk
                        return
                    said = (await response.aread()).decode(errors="replace")
                asked = response.headers.get("retry-after", "")
                wait = float(asked) if asked.isdecimal() else pause or 0
                if (
                    response.status_code not in (429, 503)
                    or pause is None
                    or wait > _LONGEST_PAUSE
                    or "insufficient_quota" in said
                ):
                    raise self._refusal(response.status_code, said, model.name)
                await asyncio.sleep(wait)

    def _body(
        self, model: ModelFacts, messages: Sequence[Mapping[str, Any]], options: Mapping[str, Any]
    ) -> dict[str, Any]:
        known = _STANDARD_OPTIONS + (() if model.hosted else _LOCAL_OPTIONS)
        body = {
            "model": model.name,
            "messages": list(map(_message, messages)),
            "stream": True,
            "stream_options": {"include_usage": True},
        }
        body |= {name: value for name, value in options.items() if name in known}
        limit = options.get("num_predict", 0 if model.hosted else model.window // 2)
        field = "max_completion_tokens" if urlsplit(self.url).hostname == "api.openai.com" else "max_tokens"
        return body | ({field: limit} if limit > 0 else {})

    async def _chunks(self, response: httpx.Response) -> AsyncIterator[Chunk]:
        finish, stats, is_stream = "", {}, False
        async for line in response.aiter_lines():
            if not line.startswith("data:"):
                continue
            is_stream = True
            if line[5:].strip() == "[DONE]":
                finish = finish or "done"
                break
            event = json.loads(line[5:])
            if event.get("error"):
                raise self._refusal(0, line[5:], "")
            if usage := event.get("usage"):
                stats = {"prompt": usage.get("prompt_tokens", 0), "tokens": usage.get("completion_tokens", 0)}
            for choice in (event.get("choices") or [])[:1]:
                delta = choice.get("delta") or {}
                yield Chunk(
                    "" + (delta.get("content") or ""),
                    "" + (delta.get("reasoning_content") or delta.get("reasoning") or ""),
                )
                if reason := choice.get("finish_reason"):
                    finish = "cut" if reason == "length" else "done"
        if not finish:
            raise provider.broken(self.url) if is_stream else provider.nonsense(self.url)
        yield Chunk(finish=finish, stats=stats)

    def _refusal(self, status: int, said: str, model: str) -> Exception:
        try:
            error = json.loads(said)["error"]
            said = str(error["message"] if isinstance(error, dict) else error)
        except (ValueError, KeyError, TypeError):
            pass
        return provider.refusal(self.url, status, said, model, self._key)


def _message(message: Mapping[str, Any]) -> dict[str, Any]:
    images = [
        {"type": "image_url", "image_url": {"url": f"data:image/{_IMAGE_TYPES.get(image[:4], 'png')};base64,{image}"}}
        for image in message.get("images", [])
    ]
    return {
        "role": message["role"],
        "content": [{"type": "text", "text": message["content"]}, *images] if images else message["content"],
    }
