"""Users' text as text. Textual reads a plain string as markup, so everything shown goes through here."""

from difflib import SequenceMatcher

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


def changed(old: str, new: str) -> Content:
    """The new text with the words that changed picked out, and what they were."""
    before, after = one_line(old, 300).split(), one_line(new, 300).split()
    steps = SequenceMatcher(
        None, [word.lower() for word in before], [word.lower() for word in after], False
    ).get_opcodes()
    differing = [step for step in steps if step[0] != "equal"]
    if len(steps) == len(differing) or not differing or differing[0][1] == differing[-1][2]:
        return line(new, limit=300) + muted(f" (was {' '.join(before)})")
    start, end = differing[0][3], differing[-1][4]
    now = joined(
        " ", plain(" ".join(after[:start])), plain(" ".join(after[start:end]), "bold"), plain(" ".join(after[end:]))
    )
    return now + muted(f" (was {' '.join(before[differing[0][1] : differing[-1][2]])})")
