"""The examples in `assets/training/`, and the share of them that is held out for choosing thresholds."""

import zlib
from pathlib import Path

from learners.training.marks import MarkedMessage, blocks, faults, parse_chat

FOLDER = Path("assets/training")
_HELD_OUT_ONE_IN = 20


def is_held_out(key: str) -> bool:
    return zlib.crc32(key.encode()) % _HELD_OUT_ONE_IN == 0


def lines(folder: str, theme: str = "") -> list[str]:
    texts = (path.read_text(encoding="utf-8") for path in sorted((FOLDER / folder).glob(f"{theme}*.txt")))
    return list(dict.fromkeys(line for text in texts for line in text.splitlines() if line.strip()))


def columns(folder: str, count: int, theme: str = "") -> list[list[str]]:
    rows = ([cell.strip() for cell in line.split("|", count - 1)] for line in lines(folder, theme))
    return [row for row in rows if len(row) == count]


def chats(*, held_out: bool, theme: str = "") -> list[list[MarkedMessage]]:
    found = dict.fromkeys(b for path in sorted((FOLDER / "conversations").glob(f"{theme}*.txt")) for b in blocks(path))
    return [parse_chat(block) for block in found if is_held_out(block) == held_out and not any(faults(block))]
