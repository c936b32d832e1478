"""Estimates tokens without the model's tokenizer. It errs high, since a model's window overflows silently."""

import re

from core.store.chats.model import Message

PER_MESSAGE = 6
PER_IMAGE = 800
_PIECE = re.compile(r"[A-Z]?[a-z]{1,6}|[A-Z]{1,2}|[ \t]{2,8}|[^ ]")


def estimate(text: str) -> int:
    beyond_ascii = len(text.encode(errors="replace")) - len(text)
    return _PIECE.subn("", text)[1] + beyond_ascii * 3 // 4


def of_message(message: Message) -> int:
    return estimate(message.content) + PER_MESSAGE + PER_IMAGE * len(message.images)
