"""Separates the `<think>` block that some servers leave at the start of an answer."""

from dataclasses import replace

from core.llm.provider import Chunk

_OPEN, _CLOSE = "<think>", "</think>"


class ThinkingSplitter:
    """A tag can be split over chunks, so text that may be the start of one is held back."""

    def __init__(self) -> None:
        self._held = self._seen = ""
        self._phase = "start"

    def split(self, chunk: Chunk) -> Chunk:
        if self._phase == "answer":
            return chunk
        if self._phase == "unsure":
            return self._watch_for_a_lone_close(chunk)
        text, self._held, thinking = self._held + chunk.text, "", ""
        if self._phase == "start":
            if text.lstrip().startswith(_OPEN):
                self._phase, text = "thinking", text.lstrip().removeprefix(_OPEN)
            elif _OPEN.startswith(text.lstrip()) and not chunk.finish:
                self._held, text = text, ""
            else:
                self._phase = "unsure"
                return self._watch_for_a_lone_close(replace(chunk, text=text))
        if self._phase == "thinking":
            thinking, closed, text = text.partition(_CLOSE)
            if closed:
                self._phase = "answer"
            elif not chunk.finish:
                thinking, self._held = _before_a_half_tag(thinking)
        return replace(chunk, text=text, thinking=chunk.thinking + thinking)

    def _watch_for_a_lone_close(self, chunk: Chunk) -> Chunk:
        """Some templates open the block in the prompt, so only its end arrives. One that an answer speaks of is not alone."""
        text, self._held = self._held + chunk.text, ""
        before, closed, after = text.partition(_CLOSE)
        self._seen = (self._seen + before)[-2000:]
        if _OPEN in self._seen or chunk.thinking or (closed and self._seen.count("`") % 2):
            self._phase = "answer"
        elif closed:
            self._phase = "answer"
            return replace(chunk, text=after, thinking=before, was_thinking=True)
        elif not chunk.finish:
            text, self._held = _before_a_half_tag(text)
            self._seen = self._seen.removesuffix(self._held)
        return replace(chunk, text=text)


def _before_a_half_tag(text: str) -> tuple[str, str]:
    size = next((n for n in range(len(_CLOSE) - 1, 0, -1) if text.endswith(_CLOSE[:n])), 0)
    return text[: len(text) - size], text[len(text) - size :]
