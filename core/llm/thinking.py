"""Separates the `<think>` block that some servers leave at the start of an answer."""

from dataclasses import replace

from core.llm.provider import Chunk

_OPEN, _CLOSE = "<think>", "</think>"


class ThinkingSplitter:
    """A tag can be split over chunks, so text that may be the start of one is held back."""

    def __init__(self) -> None:
        self._held = ""
        self._phase = "start"

    def split(self, chunk: Chunk) -> Chunk:
        if self._phase == "answer":
            return chunk
        text, self._held, thinking = self._held + chunk.text, "", ""
        if self._phase == "start":
            if text.lstrip().startswith(_OPEN):
                self._phase, text = "thinking", text.lstrip().removeprefix(_OPEN)
            elif _OPEN.startswith(text.lstrip()) and not chunk.finish:
                self._held, text = text, ""
            else:
                self._phase = "answer"
        if self._phase == "thinking":
            thinking, closed, text = text.partition(_CLOSE)
            if closed:
                self._phase = "answer"
            elif not chunk.finish:
                size = next((n for n in range(len(_CLOSE) - 1, 0, -1) if thinking.endswith(_CLOSE[:n])), 0)
                thinking, self._held = thinking[: len(thinking) - size], thinking[len(thinking) - size :]
        return replace(chunk, text=text, thinking=chunk.thinking + thinking)
