"""Servers that speak OpenAI's chat completions API: llama.cpp, LM Studio, vLLM, hosted services.

It uses plain HTTP. The official client adds headers from OPENAI_* variables to requests for any host.
"""

import json
from collections.abc import AsyncGenerator, Mapping, Sequence
from contextlib import aclosing, suppress
from dataclasses import replace
from typing import Any
from urllib.parse import quote

from core.base.errors import ModelError, NoModelError
from core.llm import openai_request, refusals
from core.llm.addresses import is_cloud_name, is_loopback
from core.llm.provider import Chunk, Listed, ModelFacts, ToolCall
from core.llm.refusals import RefusalError
from core.llm.transport import Server

# The API has no field for a model's window or for images. These are where each server puts its own.
_WINDOW = (
    "max_model_len",  # vLLM
    "context_length",  # OpenRouter
    "max_context_length",  # Mistral
    "context_window",  # Groq
    "meta.n_ctx",  # llama.cpp
    "default_generation_settings.n_ctx",  # llama.cpp's /props
    "loaded_instances.0.config.context_length",  # LM Studio's own list
)
_SEES = ("capabilities.vision", "modalities.vision")
_CALLS = ("capabilities.function_calling", "chat_template_caps.supports_tools")
_FAILED = {"content_filter": "its content filter stopped the answer", "error": "the answer failed"}


class OpenAIProvider:
    def __init__(self, server: Server) -> None:
        self.server = server
        self._unwanted: set[str] = set()  # optional fields that this server has refused

    async def _entries(self) -> list[dict[str, Any]]:
        with self.server.plain_errors():
            listing = await self.server.get("models")
            entries = listing if isinstance(listing, list) else listing["data"] or []
            return [{**entry, "id": str(entry["id"])} for entry in entries]

    def _is_remote(self, model: str) -> bool:
        return is_cloud_name(model) or not is_loopback(self.server.url)

    async def models(self) -> list[Listed]:
        return [Listed(entry["id"], remote=self._is_remote(entry["id"])) for entry in await self._entries()]

    async def facts(self, model: str) -> ModelFacts:
        try:
            entry = next((entry for entry in await self._entries() if entry["id"] == model), {})
        except NoModelError:
            raise
        except ModelError:  # some servers chat and list nothing. If this one cannot chat either, it will say why.
            entry = {}
        hosted = not is_loopback(self.server.url) and self.server.url.startswith("https")
        if not hosted:
            entry = await self._own_account(model, str(entry.get("owned_by"))) | entry
        window = next((found for path in _WINDOW if isinstance(found := _at(entry, path), int) and found > 0), 0)
        inputs = _at(entry, "architecture.input_modalities")
        blind = False in (_at(entry, path) for path in _SEES) or (isinstance(inputs, list) and "image" not in inputs)
        takes = entry.get("supported_parameters")
        says_no = False in (_at(entry, path) for path in _CALLS) or (isinstance(takes, list) and "tools" not in takes)
        return ModelFacts(model, window, self._is_remote(model), sees=not blind, hosted=hosted, calls_tools=not says_no)

    async def _own_account(self, model: str, owner: str) -> dict[str, Any]:
        """What llama.cpp or LM Studio says of the model beside this API. Any other server has no such page."""
        root = replace(self.server, url=self.server.url.removesuffix("/v1"))
        with suppress(ModelError), root.plain_errors():
            if owner == "llamacpp":
                return dict(await root.get(f"props?model={quote(model, safe='')}"))  # its router has several
            listed = (await root.get("api/v1/models"))["models"]
            entry: dict[str, Any] = next((entry for entry in listed if entry["key"] == model), {})
            return {name: entry.get(name) for name in ("loaded_instances", "capabilities")}
        return {}

    async def chat(
        self, model: ModelFacts, messages: Sequence[Mapping[str, Any]], options: Mapping[str, Any]
    ) -> AsyncGenerator[Chunk, None]:
        whole = openai_request.body(self.server.url, model, messages, options)
        with self.server.plain_errors(model.name):
            while True:
                body = {name: value for name, value in whole.items() if name not in self._unwanted}
                if "tools" in whole and "tools" not in body:
                    yield Chunk(notice=f"The server takes no tools for {model.name}, so it is told of none.")
                try:
                    async with aclosing(self._chunks(body)) as chunks:
                        async for chunk in chunks:
                            yield chunk
                    return
                except RefusalError as refusal:  # a strict server names the field that it does not take
                    named = {
                        name
                        for name in body
                        if name in openai_request.OPTIONAL and name.removesuffix("s") in refusal.body
                    }
                    if refusal.status not in ((400, 404, 422, 500) if "tools" in named else (400, 422)) or not named:
                        raise
                    self._unwanted |= named

    async def _chunks(self, body: dict[str, Any]) -> AsyncGenerator[Chunk, None]:
        finish, stats, is_stream, other = "", {}, False, ""
        calls: list[ToolCall] = []
        places: dict[object, int] = {}
        async with aclosing(self.server.lines("chat/completions", body)) as lines:
            async for line in lines:
                field, _, value = line.partition(":")
                if field == "error":
                    raise RefusalError(0, value)
                if field != "data":
                    other = (other + line)[:10_000]
                    continue
                is_stream = True
                if value.strip() == "[DONE]":
                    finish = finish or "done"
                    break
                if not value.strip():  # a keep-alive
                    continue
                event = json.loads(value)
                if usage := event.get("usage"):
                    stats = {"prompt": usage.get("prompt_tokens"), "tokens": usage.get("completion_tokens")}
                choice = (event.get("choices") or [{}])[0]
                yield _chunk(choice.get("delta") or {})
                for part in _at(choice, "delta.tool_calls") or []:
                    _add_to_calls(calls, places, part)
                reason = choice.get("finish_reason")
                if error := event.get("error") or _at(event, "x_groq.error") or _FAILED.get(reason):
                    raise RefusalError(0, json.dumps(error))
                finish = "cut" if reason in ("length", "model_length") else "done" if reason else finish
        if not is_stream:  # some send an error as plain JSON, under HTTP 200
            raise RefusalError(0, other) if json.loads(other).get("error") else refusals.nonsense(self.server.url)
        if not finish:
            raise refusals.broken(self.server.url)
        yield Chunk(
            finish=finish, stats={name: int(count) for name, count in stats.items() if count}, calls=tuple(calls)
        )


def _add_to_calls(calls: list[ToolCall], places: dict[object, int], part: Mapping[str, Any]) -> None:
    """A call comes in parts that share an index. Some servers give every call index 0, so a new id also begins one."""
    index, id, function = part.get("index"), part.get("id") or "", part.get("function") or {}
    held = calls[places[index]] if index in places else None
    if held is None or (id and id != held.id) or (not id and function.get("name") and held.arguments.endswith("}")):
        places[index] = len(calls)
        calls.append(held := ToolCall(id, "", ""))
    arguments = function.get("arguments") or ""
    calls[places[index]] = ToolCall(
        held.id,
        held.name or function.get("name") or "",
        held.arguments + (arguments if isinstance(arguments, str) else json.dumps(arguments)),
        held.extra | {key: part[key] for key in ("extra_content",) if key in part},
    )


def _chunk(delta: Mapping[str, Any]) -> Chunk:
    content = delta.get("content") or delta.get("refusal")
    thinking = _text(delta.get("reasoning_content") or delta.get("reasoning"))
    if isinstance(content, list):
        thinking += "".join(_text(part.get("thinking")) for part in content)
    return Chunk(_text(content), thinking)


def _text(content: Any) -> str:
    """A string, or a list of typed parts."""
    return "".join(part.get("text") or "" for part in content) if isinstance(content, list) else "" + (content or "")


def _at(value: Any, path: str) -> Any:
    try:
        for step in path.split("."):
            value = value[int(step) if step.isdecimal() else step]
    except (LookupError, TypeError):
        return None
    return value
