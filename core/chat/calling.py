"""Carries out the calls that a model asks for. What comes back is material: it is never read for memory."""

import json
from collections.abc import AsyncGenerator, Sequence
from dataclasses import replace
from typing import Any

from core.base import limits
from core.base.secrets import mask
from core.base.text import storable
from core.chat.draft import Draft
from core.chat.events import Approval, Calls, Event, WantsTool
from core.context.builder import Context
from core.home import Home
from core.llm.provider import ToolCall
from core.store.chats import tokens
from core.store.chats.model import Called
from core.tools.connection import ToolError
from core.tools.toolbox import Toolbox

_REFUSED = "The user did not allow this call. Answer without it."
_CUT = "\n[The rest was cut off.]"
_LEAST_ROOM = 120  # tokens


class Rounds:
    """The request as it grows, with each round's calls and their results."""

    def __init__(self, home: Home, context: Context, toolbox: Toolbox, draft: Draft) -> None:
        self._home, self._context, self._toolbox, self._draft = home, context, toolbox, draft
        self.messages = list(context.messages)
        self._room, self._count = context.model.window - context.tokens, 0
        self._always: set[str] = set()

    @property
    def options(self) -> dict[str, Any]:
        """When the rounds or the room run out, the model is offered no tools, and so must answer."""
        options = dict(self._context.options)
        if self._count and "num_predict" in options:
            options["num_predict"] = max(1, min(options["num_predict"], self._room))
        if self._count >= limits.TOOL_ROUNDS or self._room < 2 * _LEAST_ROOM:
            options.pop("tools", None)
        return options

    async def carry_out(self, said: str, asked: Sequence[ToolCall]) -> AsyncGenerator[Event, None]:
        self._count += 1
        asked = asked[: limits.TOOL_CALLS_A_ROUND]
        calls = [
            replace(call, id=call.id or f"call{self._count}{n:04}", arguments=_tidied(call.arguments) or "{}")
            for n, call in enumerate(asked)
        ]
        self.messages.append({"role": "assistant", "content": said, "calls": calls})
        self._room -= tokens.estimate(said) + sum(
            tokens.estimate(call.arguments) + 4 * tokens.PER_MESSAGE for call in calls
        )
        for call, written in zip(calls, asked, strict=True):
            before, tool = self._draft.message.calls, self._toolbox.tools.get(call.name)
            record = Called(tool=storable(call.name), arguments=call.arguments, result="", status="stopped")
            self._draft.set_calls([*before, record])
            yield Calls(tuple(self._draft.message.calls))
            if tool is None or _tidied(written.arguments) is None:
                status, result = "failed", "Its arguments are not a JSON object." if tool else "There is no such tool."
            else:
                is_delicate = tool.is_outside and self._draft.holds_local_only
                question = WantsTool(tool.name, call.arguments, is_delicate, Approval.ONCE)
                if is_delicate or not (tool.is_allowed or tool.name in self._always):
                    question.reply = Approval.NO
                    yield question
                if question.reply is Approval.ALWAYS:
                    self._always.add(tool.name)
                    await self._home.call(tool.allow_always)
                status, result = ("refused", _REFUSED) if question.reply is Approval.NO else await self._run(call)
            self.messages.append({"role": "tool", "content": (result := self._fitted(result)), "call": call})
            self._draft.set_calls([*before, record | {"status": status, "result": result}])
            yield Calls(tuple(self._draft.message.calls))
        await self._home.call(self._draft.save)

    async def _run(self, call: ToolCall) -> tuple[str, str]:
        try:
            output = await self._toolbox.tools[call.name].run(json.loads(call.arguments))
        except ToolError as error:
            return "failed", str(error)
        self._draft.give(output.memories, output.passages, local_only=output.local_only)
        return "done", output.text or "Nothing was found."

    def _fitted(self, result: str) -> str:
        text = result[: limits.TOOL_RESULT_CHARACTERS]
        while tokens.estimate(text) > max(self._room // 2, _LEAST_ROOM // 4):
            text = text[: len(text) * 4 // 5]
        self._room -= tokens.estimate(text)
        return (mask(text) if self._context.model.remote else text) + (_CUT if text != result else "")


def _tidied(arguments: str) -> str | None:
    try:
        parsed = json.loads(arguments or "{}")
    except (ValueError, RecursionError):
        return None
    return storable(json.dumps(parsed, ensure_ascii=False)) if isinstance(parsed, dict) else None
