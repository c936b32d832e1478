"""Parses marked conversations. `python -m learners.training.marks FILE…` lists the faults in them."""

import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from learners.reading.labels import ACTS, DETAILS, LINKS, POSITIONS
from learners.text.styles import STYLES

_DETAIL = re.compile(r"\[(\w+)\|([^\[\]|]+)\]")
_ACT = re.compile(r"\{([a-z_,]+)\|((?:\[\w+\|[^\[\]|]+\]|[^{}|])+)((?:\|[a-z]+=[^{}|]+)*)\}")


@dataclass
class Mark:
    labels: list[str]
    start: int
    end: int
    links: dict[str, str] = field(default_factory=dict)


@dataclass
class MarkedMessage:
    by_user: bool
    text: str = ""
    acts: list[Mark] = field(default_factory=list)
    details: list[Mark] = field(default_factory=list)

    def extend(self, marked: str) -> None:
        pieces = _DETAIL.split(marked)
        self.text += pieces[0]
        for label, words, after in zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True):
            self.details.append(Mark([label], len(self.text), len(self.text) + len(words)))
            self.text += words + after


def parse_message(line: str, by_user: bool = True) -> MarkedMessage:
    message, pieces = MarkedMessage(by_user), _ACT.split(line.replace("\\n", "\n"))
    message.extend(pieces[0])
    for labels, words, links, after in zip(pieces[1::4], pieces[2::4], pieces[3::4], pieces[4::4], strict=True):
        start = len(message.text)
        message.extend(words)
        linked = dict(link.split("=", 1) for link in links.split("|")[1:])
        message.acts.append(Mark(labels.split(","), start, len(message.text), linked))
        message.extend(after)
    return message


def parse_chat(block: str) -> list[MarkedMessage]:
    return [parse_message(line[2:].strip(), line.startswith("U:")) for line in block.strip().split("\n")]


def blocks(path: Path) -> list[str]:
    return [block.strip() for block in re.split(r"\n\s*\n", path.read_text(encoding="utf-8")) if block.strip()]


def faults(block: str) -> Iterator[str]:
    if not all(line.startswith(("U:", "A:")) for line in block.split("\n")):
        yield "a line starts with neither U: nor A:"
    chat = parse_chat(block)
    for number, message in enumerate(chat):
        earlier = chat[max(0, number - 4) : number]
        if re.search(r"[{\[][\w,]+\||\|\w+=", message.text):
            yield "a broken mark"
        for detail in message.details:
            if detail.labels[0] not in DETAILS:
                yield f"unknown mark {detail.labels[0]}"
            if detail.labels[0] in POSITIONS and not any(other.details for other in earlier if not other.by_user):
                yield "a position with no options"
        for act in message.acts:
            yield from (f"unknown act {label}" for label in act.labels if label not in (*ACTS, *STYLES))
            if act.labels == ["amend"] and "old" not in act.links:
                yield "amend needs old="
            around = [*(other.text for other in earlier), message.text[: act.start], message.text[act.end :]]
            for link, words in act.links.items():
                if link not in LINKS or not any(words in text for text in around):
                    yield f"{link}={words} is not in the earlier words"


if __name__ == "__main__":
    for name in sys.argv[1:]:
        chats = blocks(Path(name))
        for chat_block in chats:
            for fault in faults(chat_block):
                print(f"{name}: {fault}: {chat_block.splitlines()[-1][:90]}")
        print(f"{name}: {len(chats)} chats")
