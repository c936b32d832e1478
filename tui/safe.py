"""Users' text as text. Textual reads a plain string as markup, so everything shown goes through here."""

from textual.content import Content

from core.base.text import one_line, printable

MUTED = "$text-muted"


def plain(text: str, style: str = "") -> Content:
    content = Content(printable(text).expandtabs(4))
    return content.stylize(style) if style else content


def line(text: str, style: str = "", limit: int = 400) -> Content:
    return plain(one_line(text, limit), style)


def muted(text: str) -> Content:
    return plain(text, MUTED)


def joined(separator: str, *parts: Content | None) -> Content:
    return muted(separator).join(part for part in parts if part)
