"""Finds "remember that …", "forget …" and "what do you remember about …" in a message."""

import re
from dataclasses import dataclass
from typing import Literal

from learners.pretrained.clauses import Span, sentence_spans

_POLITE = (
    r"(?:(?:please|pls|plz|hey|ok|okay|oh|also|and|just|now|actually|btw|(?P<asks>can|could|would|will) you)[,\s]+)*"
)
_REMEMBER = re.compile(
    rf"{_POLITE}(?:remember|memori[sz]e|(?:don['’]?t|do not|never) forget|make a note)\b"
    r"(?:,? please)?(?: (?:for|in) (?:later|next time|(?:the )?future))?"
    r"(?:(?P<colon>(?: (?:this|that|the following))?\s*[:：])|(?P<that> that\b| this(?=\W*$))|,|\s[-–—])?\s*",
    re.IGNORECASE,
)
_FORGET = re.compile(
    rf"{_POLITE}(?:you can )?forget\b(?P<that>\s*:|(?: the fact)? that\b| (?:what i (?:said|told you)|everything) about\b)?(?: about\b)?\s*",
    re.IGNORECASE,
)
_TAKES_BACK = re.compile(rf"(?:(?:no|wait|sorry|oops)\W+)*{_POLITE}(?:forget|scratch) that\W*", re.IGNORECASE)
_RECALL = re.compile(
    rf"{_POLITE}(?:(?:tell|show) me )?what (?:(?:do|can) you|you) (?:remember|recall|(?P<know>know))\b(?: (?:about|of|on|regarding)\b)?\s*",
    re.IGNORECASE,
)
_SLASH = re.compile(r"\s*/(remember|forget|recall)\b\s*", re.IGNORECASE)
_AFTERWORD = re.compile(
    r"(?:[,;]|\s[-–—])\s*(?:so |and )?(?:please )?remember (?:that|this)(?:,? please)?\W*$", re.IGNORECASE
)
_REMINISCING = re.compile(r"(?:when|how|what|why|where|who|if|whether|me|to(?! (?:always|never)))\b", re.IGNORECASE)
_NOTHING_NAMED = re.compile(
    r"(?:it|that|this|them|all(?: of)? that|please|for me|for later|so far)?\W*$", re.IGNORECASE
)


@dataclass(frozen=True)
class Command:
    verb: Literal["remember", "forget", "recall"]
    subject: Span  # empty for a bare "remember that" or "forget that"
    span: Span
    certain: bool = True  # "forget the budget, let's talk design" may be only a figure of speech


def is_slash_command(text: str) -> bool:
    return bool(_SLASH.match(text))


def find_commands(text: str) -> list[Command]:
    if slash := _SLASH.match(text):
        verbs: dict[str, Literal["remember", "forget", "recall"]] = {
            "remember": "remember",
            "forget": "forget",
            "recall": "recall",
        }
        start = slash.end() + (len(that[0]) if (that := re.match(r"that\b\s*", text[slash.end() :], re.I)) else 0)
        return [Command(verbs[slash[1].casefold()], Span(start, max(start, len(text.rstrip()))), Span(0, len(text)))]
    commands: list[Command] = []
    previous = None
    for span in sentence_spans(text):
        if commands and span.start < commands[-1].span.end:
            continue
        command = _remember(text, span, previous) or _forget(text, span) or _recall(text, span)
        commands += [command] if command else []
        previous = None if command else span
    return commands


def _rest(text: str, start: int, end: int) -> Span:
    body = re.sub(r",? (?:please|thanks|for me)$", "", text[start:end].rstrip(" \n.!?。！"), flags=re.IGNORECASE)
    return Span(start, start if _NOTHING_NAMED.match(body) else start + len(body))


def _remember(text: str, span: Span, previous: Span | None) -> Command | None:
    match = _REMEMBER.match(text, span.start, span.end)
    if not match:
        afterword = _AFTERWORD.search(text, max(span.start, span.end - 60), span.end)
        return Command("remember", _rest(text, span.start, afterword.start()), span) if afterword else None
    if match["colon"]:
        start = len(text) - len(text[match.end() :].lstrip())
        return Command("remember", _rest(text, start, len(text)), Span(span.start, len(text)))
    subject = _rest(text, match.end(), span.end)
    is_question = span.of(text).endswith("?") and not (match["asks"] and (match["that"] or subject.of(text)))
    if is_question and not (match["that"] and re.search(r"[,;—]|\s-\s", subject.of(text))):
        return None
    if not match["that"] and (_REMINISCING.match(subject.of(text)) or not subject.of(text)):
        return None
    if not subject.of(text) and previous:
        return Command("remember", _rest(text, previous.start, previous.end), Span(previous.start, span.end))
    return Command("remember", subject, span)


def _forget(text: str, span: Span) -> Command | None:
    if _TAKES_BACK.fullmatch(text, span.start, span.end):
        return Command("forget", Span(span.end, span.end), span, certain=False)
    match = _FORGET.match(text, span.start, span.end)
    subject = _rest(text, match.end(), span.end) if match else None
    if not match or not subject or not subject.of(text) or re.match(r"(?:it\b|[,;:—-])", subject.of(text)):
        return None
    if aside := re.search(r"[,;—]|\s-\s", subject.of(text)):  # what follows is read as usual
        subject = Span(subject.start, subject.start + aside.start())
        return Command("forget", subject, Span(span.start, subject.end + len(aside[0])), bool(match["that"]))
    return Command("forget", subject, span)


def _recall(text: str, span: Span) -> Command | None:
    match = _RECALL.match(text, span.start, span.end)
    return Command("recall", _rest(text, match.end(), span.end), span, not match["know"]) if match else None
