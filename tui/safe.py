"""Users' text as text. Textual reads a plain string as markup, so everything shown goes through here."""

import re
from difflib import SequenceMatcher

from textual.content import Content

from core.base.text import one_line, printable

MUTED = "$text-muted"
_ADDED_DATE, _FEWEST_BEFORE = re.compile(r" \([^()]{0,24}\d{4}\)"), 12
_WORD = re.compile(rf"\S+(?:{_ADDED_DATE.pattern}\S*)?")


def plain(text: str, style: str = "") -> Content:
    content = Content(printable(text).expandtabs(4))
    return content.stylize(style) if style else content


def line(text: str, style: str = "", limit: int = 400) -> Content:
    return plain(one_line(text, limit), style)


def muted(text: str) -> Content:
    return plain(text, MUTED)


def joined(separator: str, *parts: Content | None) -> Content:
    return muted(separator).join(part for part in parts if part)


def changed(old: str, new: str, room: int = 1000) -> Content:
    """The words that changed, as old → new. Short of room, the words around them give way first."""
    before, after = _WORD.findall(one_line(old, 300)), _WORD.findall(one_line(new, 300))
    steps = SequenceMatcher(None, [w.lower() for w in before], [w.lower() for w in after], False).get_opcodes()
    differing = [step for step in steps if step[0] != "equal"] or steps
    (_, old_start, _, start, _), (_, _, old_end, _, end) = differing[0], differing[-1]
    if old_start == old_end or start == end:
        old_start, old_end, start, end = 0, len(before), 0, len(after)
    was, now = muted(" ".join(before[old_start:old_end])), plain(" ".join(after[start:end]), "bold")
    if _ADDED_DATE.sub("", was.plain) != _ADDED_DATE.sub("", now.plain):
        was = muted(_ADDED_DATE.sub("", was.plain))
    opening, closing = plain(" ".join(after[:start])), plain(" ".join(["", *after[end:]]))

    def whole() -> Content:
        return joined(" ", opening, was + muted(" →"), now) + closing

    def spared(part: Content, least: int) -> Content:
        return cut(part, max(least, part.cell_length - (whole().cell_length - room)))

    closing = spared(closing, 1)
    opening = spared(opening, room // 4)
    was = spared(was, room // 3)
    now = spared(now, room // 3)
    return whole()


def cut_keeping_date(content: Content, room: int) -> Content:
    """A date that Heedful worked out is the part most in need of a look."""
    date = _ADDED_DATE.search(content.plain)
    if not date or date[0] in cut(content, room).plain or room < len(date[0]) + _FEWEST_BEFORE:
        return cut(content, room)
    return cut(content[: date.start()], room - len(date[0])) + content[date.start() : date.end()]


def cut(content: Content, room: int) -> Content:
    """After a whole word, if one ends near, and never within an added date."""
    if content.cell_length <= room:
        return content
    kept = content.truncate(max(room, 1))
    halved = [date.start() for date in _ADDED_DATE.finditer(content.plain) if date.start() < len(kept) <= date.end()]
    space = halved[0] if halved else kept.plain.rfind(" ", max(0, len(kept) - 7))
    return Content(kept.plain[: space if space >= 0 else -1] + "…", list(kept.spans))
