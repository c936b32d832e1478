"""Turns marked text into the tagger's windows and targets, varied afresh for each pass."""

import math
import random
import re
from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from learners.reading.labels import ACTS, DETAILS, LINKS, REQUESTS, STATEMENTS
from learners.reading.pieces import Splitter
from learners.reading.window import EARLIER_MESSAGES, Said, Window, build_window
from learners.text.styles import STYLES
from learners.training import corpus, judge_examples
from learners.training.marks import Mark, MarkedMessage, parse_message

Flags = NDArray[np.bool_]
UNKNOWN = -100
# Single messages were marked for one thing each, so what they leave unmarked may be any of these.
_UNMARKED = {
    "capture": ("", "done", "cancelled", "withdrawn", "play", "remember"),
    "corrections": ("", *STATEMENTS),
    "requests": ("", *STATEMENTS, "recall", "correction"),
    "secrets": ("", *STATEMENTS, "remember"),
    "standing": ("",),
    "pairs": (),
}


@dataclass
class Link:
    """For one act, the tokens that each link may start and end at. Token 0 stands for no link."""

    act: list[int]
    targets: Flags


@dataclass
class Example:
    window: Window
    acts: Flags  # for each token, every label that would be right; none where it is not asked
    styles: Flags
    details: NDArray[np.int64]
    begins: NDArray[np.int64]
    request: int = UNKNOWN
    links: list[Link] = field(default_factory=list)
    relations: tuple[str, ...] = ()


def dialogues(chat: Sequence[MarkedMessage]) -> Iterator[list[MarkedMessage]]:
    """Each user message with those before it, and with the one that opened a game or a pause."""
    opener = None
    for number, message in enumerate(chat):
        first = max(0, number - EARLIER_MESSAGES)
        if message.by_user:
            yield ([chat[opener]] if opener is not None and opener < first else []) + list(chat[first : number + 1])
        for act in message.acts:
            opener = number if act.labels[0] in ("play", "pause") else None if act.labels == ["real"] else opener


def example(dialogue: Sequence[MarkedMessage], splitter: Splitter, source: str = "conversations") -> Example:
    window = build_window([Said(message.by_user, message.text) for message in dialogue], splitter)
    size, last, own = len(window.ids), len(dialogue) - 1, list(window.own)
    made = Example(
        window,
        np.zeros((size, len(ACTS)), bool),
        np.zeros((size, 1 + len(STYLES)), bool),
        np.full(size, UNKNOWN),
        np.full((size, 2), UNKNOWN),
    )
    made.acts[own] = np.isin(ACTS, _UNMARKED.get(source, ("",)))
    for act in dialogue[last].acts:
        if tokens := _tokens(window, last, act.start, act.end):
            _mark_act(made, act, tokens, source)
            has_links = source == "conversations" and act.labels[0] in (
                *STATEMENTS,
                "amend",
                "cancelled",
                "done",
                "withdrawn",
            )
            if has_links or (source == "capture" and _is_whole(dialogue[last].text[act.start : act.end])):
                made.links.append(Link(tokens, _link_targets(window, dialogue, act, tokens)))
    for number, message in enumerate(dialogue) if source == "conversations" else ():
        if number == last or not message.by_user:
            made.details[_tokens(window, number, 0, len(message.text))] = 0
            for detail in message.details:
                if tokens := _tokens(window, number, detail.start, detail.end):
                    made.details[tokens] = DETAILS.index(detail.labels[0])
                    made.begins[tokens, 1], made.begins[tokens[0], 1] = 0, 1
    return made


def _is_whole(statement: str) -> bool:
    """Single messages have no links marked. One that plainly has its own subject shows when none is needed."""
    has_a_subject = re.match(r"(?i:the|our|my|we|i)\b|[A-Z][a-z]+ (?:is|has|[a-z]+s)\b", statement)
    return bool(has_a_subject) and not re.search(
        r"\b(?:s?he|it|its|they|them|their|his|her|him|that|there)\b", statement, re.I
    )


def _mark_act(made: Example, act: Mark, tokens: list[int], source: str) -> None:
    styles = [label for label in act.labels if label in STYLES]
    labels = [label for label in act.labels if label in ACTS] or ["correction"]
    if source == "capture" and labels[0] in ("fact", "decision", "deadline"):
        labels += ["cancelled", "done"]
    made.acts[tokens] = np.isin(ACTS, labels)
    made.begins[tokens, 0], made.begins[tokens[0], 0] = 0, 1
    if styles or source == "standing" or labels[0] not in ("rule", "taste", "preference"):
        made.styles[tokens] = np.isin(("", *STYLES), styles or [""])


def _tokens(window: Window, source: int, start: int, end: int) -> list[int]:
    return [
        n for n, token in enumerate(window.tokens) if token.source == source and token.start < end and start < token.end
    ]


def _link_targets(window: Window, dialogue: Sequence[MarkedMessage], act: Mark, own: list[int]) -> Flags:
    targets = np.zeros((len(LINKS), 2, len(window.ids)), bool)
    for number, link in enumerate(LINKS):
        if link not in act.links:
            targets[number, :, 0] = True
            continue
        words = re.escape(act.links[link].strip())
        pattern = re.compile(rf"(?<![a-z\d]){words}(?![a-z\d])" if words.isascii() else words, re.IGNORECASE)
        for source, message in enumerate(dialogue):
            for match in pattern.finditer(message.text):
                if (tokens := _tokens(window, source, *match.span())) and not set(tokens) & set(own):
                    targets[number, 0, tokens[0]] = targets[number, 1, tokens[-1]] = True
    return targets.reshape(2 * len(LINKS), -1)


class Examples:
    def __init__(self, splitter: Splitter, seed: int) -> None:
        self._splitter, self._random = splitter, random.Random(seed)
        self._chats = corpus.chats(held_out=False)
        self._plain = [
            chat
            for chat in self._chats
            if all(m.text.isascii() and all(act.labels[0] not in ("play", "pause") for act in m.acts) for m in chat)
        ]
        self._answers = [
            message.text
            for chat in self._plain
            for message in chat
            if not message.by_user and not message.details and not re.search(r"[?\n]", message.text)
        ]
        self._facts = [
            first
            for first, *_ in self._chats
            if first.acts and len(first.text) < 90 and all(act.labels[0] in STATEMENTS for act in first.acts)
        ]
        singles = [line for line in corpus.lines("capture") if not corpus.is_held_out(line)]
        self._bare = [line for line in singles if re.fullmatch(r"{[^{}]+}\.?", line)]
        # Not those that would change the meaning of what follows them.
        self._chatter = [
            line for line in singles if not re.search(r'[{:"]|\\n|suppos|imagin|pretend|\bif\b|\bsay\b', line, re.I)
        ]
        self._long = [m for chat in self._plain for m in chat if not m.by_user and len(m.text) > 160]

    def of(self, source: str, share: float) -> Iterator[Example]:
        """`source` is a folder, or `FOLDER/THEME`. A share over one repeats it, varied afresh."""
        folder, _, theme = source.partition("/")
        for left in (share - done for done in range(math.ceil(share))):
            if folder == "conversations":
                yield from self._conversations(theme, left)
            elif folder == "pairs":
                yield from self._pairs(theme, left)
            else:
                yield from self._messages(folder, theme, left)

    def _pairs(self, theme: str, share: float) -> Iterator[Example]:
        for relations, memory, statement in judge_examples.varied(self._random.randrange(1000), theme):
            if self._random.random() < share:
                made = example([MarkedMessage(True, memory), MarkedMessage(True, statement)], self._splitter, "pairs")
                made.relations = relations
                yield made

    def _conversations(self, theme: str, share: float) -> Iterator[Example]:
        for chat in corpus.chats(held_out=False, theme=theme) if theme else self._chats:
            for dialogue in dialogues(chat):
                # A plain opening request teaches little, and there is one in most chats.
                is_dull = len(dialogue) == 1 < len(chat) and not (dialogue[0].acts or dialogue[0].details)
                if self._random.random() < share * (0.4 if is_dull else 1):
                    yield example(self._varied(dialogue), self._splitter)

    def _messages(self, source: str, theme: str, share: float) -> Iterator[Example]:
        for line in corpus.lines(source, theme):
            # Most messages after an answer correct nothing, which is far from so in that folder.
            weight = 2 if source == "corrections" and "{" not in line else 1
            if corpus.is_held_out(line) or self._random.random() >= share * weight:
                continue
            request, _, text = line.partition(" | ") if source == "requests" else ("", "", line)
            if source == "capture" and (chance := self._random.random()) < 0.3:
                text = self._with_others(text) if chance < 0.12 or "{" not in text else self._buried(text)
            dialogue = [parse_message(text)]
            if source == "corrections" and self._random.random() < 0.9:
                # With a request before the answer as often as not, or the reader learns to go by the window's shape.
                dialogue[:0] = [
                    *self._earlier_turn(answered=False)[: self._random.random() < 0.55],
                    self._stray_answer(long=0.1),
                ]
            elif source != "requests" and (chance := self._random.random()) < 0.4:
                dialogue[:0] = (
                    self._earlier_turn(answered=True) if chance < 0.2 else self._other_facts(EARLIER_MESSAGES)
                )
            made = example(self._hasty(dialogue), self._splitter, source)
            is_bare = source == "capture" and any(
                act.end - act.start >= len(dialogue[-1].text) - 1 for act in dialogue[-1].acts
            )
            made.request = (
                REQUESTS.index(request or "other") if request or (is_bare and self._random.random() < 0.4) else UNKNOWN
            )
            yield made

    def _varied(self, dialogue: list[MarkedMessage]) -> list[MarkedMessage]:
        """Real chats have more before them, longer answers, and sometimes no answers at all."""
        dialogue, chance, last = deepcopy(dialogue), self._random.random(), dialogue[-1]
        linked = [words for act in last.acts for words in act.links.values()]
        # An answer that the last message takes nothing from might as well be another, or be missing.
        spare = [
            m
            for m in dialogue
            if not (m.by_user or m.details or "?" in m.text or any(words in m.text for words in linked))
        ]
        if chance < 0.2 and all(act.labels[0] not in STYLES for act in last.acts):
            dialogue = [m for m in dialogue if not any(m is other for other in spare)]
        elif chance < 0.4 and len(dialogue) > 1 and last.acts and all(m.text.isascii() for m in dialogue):
            if dialogue[-2].by_user or any(dialogue[-2] is other for other in spare):
                dialogue[-1 - (not dialogue[-2].by_user) : -1] = [self._stray_answer()]
        elif chance < 0.55 and len(dialogue) > 1 and not (answer := dialogue[-2]).by_user and answer.text.isascii():
            lead = " ".join(self._random.sample(self._answers, self._random.randint(1, 3))) + " "
            answer.text = lead + answer.text
            for detail in answer.details:
                detail.start, detail.end = detail.start + len(lead), detail.end + len(lead)
        if (chance := self._random.random()) < 0.15 and len(dialogue) < EARLIER_MESSAGES:
            dialogue = [*self._earlier_turn(answered=dialogue[0].by_user), *dialogue]
        elif chance < 0.4 and dialogue[0].by_user:
            dialogue = [*self._other_facts(EARLIER_MESSAGES + 1 - len(dialogue)), *dialogue]
        return self._hasty(dialogue[-EARLIER_MESSAGES - 2 :])

    def _with_others(self, line: str) -> str:
        """People say several unrelated things in one message."""
        parts = [*self._random.sample(self._bare, self._random.randint(1, 2)), line]
        return self._random.choice([". ", ". ", ", ", " and ", ". Also, ", "\\n"]).join(
            part.rstrip(".") for part in parts
        )

    def _buried(self, line: str) -> str:
        """A fact in the middle of a long message."""
        parts = self._random.sample(self._chatter, self._random.randint(2, 3))
        parts.insert(self._random.randint(0, len(parts)), line)
        if line.lstrip("{").partition("|")[2][:1].islower() and self._random.random() < 0.7:
            return self._random.choice([" ", ", ", " anyway "]).join(
                part if part is line else part.lower().rstrip(".?!") for part in parts
            )
        return " ".join(part if part[-1] in ".?!" else f"{part}." for part in parts)

    def _stray_answer(self, long: float = 0.4) -> MarkedMessage:
        if self._random.random() < long:
            return deepcopy(self._random.choice(self._long))
        return MarkedMessage(False, self._random.choice(self._answers))

    def _earlier_turn(self, *, answered: bool) -> list[MarkedMessage]:
        """Of another chat, as when the user changes the subject."""
        said = next(message for message in self._random.choice(self._plain) if message.by_user)
        return [deepcopy(said), self._stray_answer()] if answered and self._random.random() < 0.7 else [deepcopy(said)]

    def _other_facts(self, most: int) -> list[MarkedMessage]:
        """People list unrelated facts one after another, and change language between them."""
        facts = self._random.sample(self._facts, self._random.randint(min(1, max(0, most)), max(0, most)))
        answers = [[self._stray_answer(0.2)] if self._random.random() < 0.4 else [] for _ in facts]
        return [each for fact, after in zip(facts, answers, strict=True) for each in (deepcopy(fact), *after)][
            : max(0, most)
        ]

    def _hasty(self, dialogue: list[MarkedMessage]) -> list[MarkedMessage]:
        chance = self._random.random()
        for message in dialogue:
            if not message.by_user or not message.text.isascii():
                continue
            if chance < 0.15:
                message.text = message.text.lower().rstrip(".?")
            if chance < 0.05:
                message.text = re.sub(r"[,.](?= )", " ", message.text)
            elif (
                chance > 0.88
                and message.text[-1:].isalnum()
                and message.acts[-1:]
                and message.acts[-1].end == len(message.text)
            ):
                message.text = message.text[0].upper() + message.text[1:] + "."
        return dialogue
