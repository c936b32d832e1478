"""Heedful's own two themes."""

from typing import Any

from textual.theme import Theme


def _theme(name: str, *, dark: bool, muted: str, line: str, **colours: Any) -> Theme:
    variables = {
        "text-muted": muted,
        "border-blurred": line,
        "block-cursor-background": colours["panel"],
        "block-cursor-foreground": colours["foreground"],
        "block-cursor-text-style": "none",
        "block-cursor-blurred-background": colours["surface"],
        "scrollbar": line,
        "scrollbar-background": colours["background"],
    }
    return Theme(name, dark=dark, variables=variables, luminosity_spread=0.15, text_alpha=1, **colours)


THEMES = [
    _theme(
        "heedful-dark", dark=True, muted="#8d95a3", line="#3a404c", background="#16181d", surface="#1e2128", panel="#2b3240",
        foreground="#dde1e8", primary="#8fb8de", secondary="#b3a5d9", accent="#e0b978", success="#8fc7a3",
        warning="#e0b978", error="#e59191",
    ),
    _theme(
        "heedful-light", dark=False, muted="#666e7a", line="#c9cbce", background="#fbfaf7", surface="#f1efe9", panel="#dde5ee",
        foreground="#23272e", primary="#2d6398", secondary="#6a52a8", accent="#94650f", success="#2b7549",
        warning="#94650f", error="#b03a3a",
    ),
]  # fmt: skip
