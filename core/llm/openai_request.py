"""The body of a chat completions request, in a form that strict servers take too."""

from collections.abc import Mapping, Sequence
from itertools import dropwhile, groupby
from typing import Any
from urllib.parse import urlsplit

from core.llm.provider import ModelFacts

# What Heedful adds by itself, and can do without. An option that the user set is never dropped unsaid.
OPTIONAL = ("stream_options", "repetition_penalty", "chat_template_kwargs", "tools")
_STANDARD_OPTIONS = ("temperature", "top_p", "seed", "tools")
_LOCAL_OPTIONS = ("top_k", "min_p", "repeat_penalty")
_IMAGE_TYPES = {"/9j/": "jpeg", "R0lG": "gif", "UklG": "webp"}


def body(
    url: str, model: ModelFacts, messages: Sequence[Mapping[str, Any]], options: Mapping[str, Any]
) -> dict[str, Any]:
    known = _STANDARD_OPTIONS + (() if model.hosted else _LOCAL_OPTIONS)
    fields = {name: value for name, value in options.items() if name in known}
    think = options.get("think")
    if "repeat_penalty" in fields:  # vLLM's name for it
        fields["repetition_penalty"] = fields["repeat_penalty"]
    if think is not None and not model.hosted:
        fields["chat_template_kwargs"] = {"enable_thinking": bool(think)}
    if isinstance(think, str):
        fields["reasoning_effort"] = think
    if (limit := options.get("num_predict", 0)) > 0:
        fields["max_completion_tokens" if urlsplit(url).hostname == "api.openai.com" else "max_tokens"] = limit
    streamed = {"stream": True, "stream_options": {"include_usage": True}}
    return {"model": model.name, "messages": _alternating(messages), **streamed, **fields}


def _alternating(messages: Sequence[Mapping[str, Any]]) -> list[dict[str, Any]]:
    """A turn that failed leaves two user messages in a row, which Gemma's and Mistral's templates refuse."""
    system = [message for message in messages if message["role"] == "system"]
    turns = dropwhile(lambda message: message["role"] != "user", messages)
    runs = groupby(
        [*system, *turns],
        lambda message: (message["role"], id(message) if "call" in message or "calls" in message else 0),
    )
    return [_joined(role, list(run)) for (role, _), run in runs]


def _of_calls(message: Mapping[str, Any]) -> dict[str, Any]:
    calls = [
        {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.arguments}, **call.extra}
        for call in message.get("calls", ())
    ]
    return {"tool_calls": calls} if calls else {"tool_call_id": message["call"].id} if "call" in message else {}


def _joined(role: str, messages: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    text = "\n\n".join(message["content"] for message in messages)
    images = [
        {"type": "image_url", "image_url": {"url": f"data:image/{_IMAGE_TYPES.get(image[:4], 'png')};base64,{image}"}}
        for message in messages
        for image in message.get("images", [])
    ]
    return {
        "role": role,
        "content": [{"type": "text", "text": text}, *images] if images else text,
        **_of_calls(messages[0]),
    }
