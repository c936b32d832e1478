"""Tells the user's own words from material that they pasted or quoted."""

import re
from collections.abc import Iterator, Sequence

from core.base.secrets import cover

LONG_MESSAGE = 1500
_SHORT_PARAGRAPH = 400

_MARKED = re.compile(
    r"""(?P<fence>```|~~~|\"\"\").*?(?:(?P=fence)|\Z)
    | ^[ ]{0,3}>[^\n]*
    | ^(?:From|Subject|Traceback\ \(most\ recent\ call\ last\)):.*
    | ^(?:-{2,20}\ ?(?:Forwarded|Original)|Dear\ [A-Z]).*""",
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
_QUOTED = re.compile(r'"[^"]{1,3000}"|“[^“”]{1,3000}”')
_INTRODUCTION = re.compile(
    r"\b(?:this|these|following|below|here(?:'s|’s| is| are)|past(?:ed?|ing)|forward(?:ed|ing)|notes|minutes|transcript"
    r"|wrote|says|reads|summari[sz]e|translate|proofread|rewrite|rephrase|reword)\b[^\n:.]{0,80}(?::\s|[?.]?\n\s*\n)",
    re.IGNORECASE,
)
_MATERIAL = re.compile(
    r"\b(?:past(?:ed?|ing)|forward(?:ed|ing)|notes|minutes|transcript|wrote|says|reads|summari[sz]e|translate|proofread"
    r"|rewrite|rephrase|reword|tidy|polish|e-?mail|message|text|article|paragraph|sentence|passage|letter|draft|review"
    r"|document|excerpt|post|thread|log|error|following|below)\b",
    re.IGNORECASE,
)

Range = tuple[int, int]


def find_pasted(text: str, known: Sequence[str] = ()) -> list[Range]:
    """`known` holds what the terminal reported as pasted."""
    ranges = [match.span() for match in _MARKED.finditer(text)]
    ranges += [match.span() for match in _QUOTED.finditer(text) if _is_quotation(text, match)]
    ranges += [(start, start + len(piece)) for piece in known if piece and (start := text.find(piece)) >= 0]
    return sorted([*ranges, *_introduced(text), *_bulk(text)])


def _is_quotation(text: str, match: re.Match[str]) -> bool:
    """A few quoted words, or the value in `the slogan is "…"`, belong to the user's own sentence."""
    lead = text[max(0, match.start() - 12) : match.start()]
    return len(match[0].split()) >= 5 and not re.search(r"\b(?:is|be|called|titled|named|with|to|as|now)\s$", lead)


def _introduced(text: str) -> Iterator[Range]:
    for match in _INTRODUCTION.finditer(text[:LONG_MESSAGE]):
        sentence = re.split(r"[.!]\s|\n", text[: match.end()].rstrip())[-1]
        if _MATERIAL.search(sentence) and (":" in match[0] or len(text) - match.end() > 120):
            yield match.end(), len(text)
            return


def _bulk(text: str) -> Iterator[Range]:
    """Nobody types this much into a composer. A short first or last paragraph may still be their own."""
    if len(text) > LONG_MESSAGE:
        first, last = text.find("\n\n"), text.rfind("\n\n")
        start = first if 0 <= first <= _SHORT_PARAGRAPH else 0
        yield start, last if last > start and len(text) - last <= _SHORT_PARAGRAPH else len(text)


def without(text: str, ranges: Sequence[Range]) -> str:
    """The ranges become blank, so that every other word keeps its place."""
    text, pieces, at = cover(text), [], 0
    for start, end in sorted(ranges):
        if end > at:
            start = max(start, at)
            pieces += [text[at:start], "\n" + " " * (end - start - 1)] if end > start else []
            at = end if end > start else at
    return "".join([*pieces, text[at:]])


def only(text: str, ranges: Sequence[Range]) -> str:
    """The pasted prose, without code or the marks that set it off."""
    text, pieces, at = cover(text), [], 0
    for start, end in sorted(ranges):
        piece, at = text[max(start, at) : end].strip(), max(at, end)
        if not re.match(r"(?:```|~~~)\w", piece):
            pieces.append(re.sub(r"(?m)^ {0,3}> ?", "", piece).strip('`~"“”\n '))
    return "\n".join(filter(None, pieces))
