"""Model options, as the user writes them: `temperature=0.2 seed=7`."""

import math
import re
from collections.abc import Mapping
from typing import Any

from core.base.errors import HeedfulError

OPTIONS: dict[str, type] = {
    "temperature": float,
    "top_p": float,
    "top_k": int,
    "min_p": float,
    "repeat_penalty": float,
    "seed": int,
    "num_predict": int,
    "think": bool,
}
_THINK = {"on": True, "true": True, "off": False, "false": False, "low": "low", "medium": "medium", "high": "high"}


def parse_options(text: str) -> dict[str, Any]:
    options: dict[str, Any] = {}
    for pair in re.sub(r"\s*=\s*", "=", text).split():
        name, _, value = pair.rstrip(",").partition("=")
        if name not in OPTIONS:
            raise HeedfulError(f"There is no model option {name!r}. Use NAME=VALUE with: {', '.join(OPTIONS)}.")
        kind = OPTIONS[name]
        try:
            options[name] = _THINK[value.lower()] if kind is bool else kind(value)
            if kind is not bool and not math.isfinite(kind(value)):
                raise ValueError(value)
        except (KeyError, ValueError, OverflowError):
            wanted = {bool: "on, off, low, medium or high", int: "a whole number", float: "a number, such as 0.7"}[kind]
            raise HeedfulError(f"{name} cannot be {value!r}. Give it {wanted}.") from None
    return options


def spell_options(options: Mapping[str, Any]) -> str:
    return " ".join(f"{name}={('off', 'on')[v] if isinstance(v, bool) else v}" for name, v in options.items())
