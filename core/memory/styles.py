"""Styles of answer: what each is called, and which of them exclude each other.

A style is a kind of correction. Those of the kind `other` are told apart by meaning, as `other:AXIS:VALUE`.
"""

import re

from learners.text.styles import AXES

NAMES = {
    "shorter": "short answers",
    "longer": "long, detailed answers",
    "table": "tables",
    "bullets": "bullet points",
    "prose": "prose, without lists or tables",
    "steps": "numbered steps",
    "simpler": "simple words",
    "technical": "technical depth",
    "formal": "a formal tone",
    "casual": "a casual tone",
    "no_filler": "answers without filler",
    "no_emoji": "no emoji",
    "examples": "concrete examples",
    "code_only": "code without explanation",
    "sources": "cited sources",
}
REQUESTS = {
    "comparison": "comparisons",
    "howto": "how-to questions",
    "code": "code",
    "summary": "summaries",
    "explanation": "explanations",
    "writing": "drafts",
    "ideas": "suggestions",
}
# How to put it to a model: a small one follows an order better than a description.
ORDERS = {
    "shorter": "Answer in one or two short sentences",
    "longer": "Answer at length, in detail",
    "table": "Answer with a Markdown table",
    "bullets": "Answer in bullet points",
    "prose": "Answer in paragraphs",
    "steps": "Answer in numbered steps",
}
_LANGUAGES = (
    "arabic|catalan|chinese|czech|danish|dutch|english|finnish|french|german|greek|hebrew|hindi|indonesian|italian"
    "|japanese|korean|mandarin|norwegian|polish|portuguese|romanian|russian|spanish|swahili|swedish|thai|turkish"
    "|ukrainian|vietnamese|welsh"
)
# Units, spellings and languages are closed sets, so they are looked up. Anything else is grouped by its vector.
_REGULAR = {
    "units:metric": (
        "metric units",
        r"metric|si units|kms?|kilo\w*|kgs?|celsius|centigrade|°c|(?:centi|milli)?met(?:re|er)s|cm|grams|lit(?:re|er)s",
    ),
    "units:imperial": ("imperial units", r"imperial|us units|miles|fahrenheit|°f|feet|inches|lbs|ounces|cups|gallons"),
    "spelling:british": ("British spelling", r"british|uk (?:english|spelling)"),
    "spelling:american": ("American spelling", r"american|us (?:english|spelling)"),
    "clock:24": ("24-hour times", r"24[- ]?h(?:ou)?r?|military time"),
    "clock:12": ("12-hour times", r"12[- ]?h(?:ou)?r?|am/pm"),
    **{f"language:{name}": (f"answers in {name.title()}", name) for name in _LANGUAGES.split("|")},
}
_UNWANTED = re.compile(
    r"\b(?:not|no|instead of|rather than|stop|don['’]?t|can['’]?t|never|without|from)\b[^,;.]*", re.IGNORECASE
)
_OPPOSITE = {"units:metric": "units:imperial", "spelling:british": "spelling:american", "clock:24": "clock:12"}
_OPPOSITE |= {value: key for key, value in _OPPOSITE.items()}


def regular_other(text: str) -> str:
    def named(words: str) -> str:
        return next(
            (key for key, (_, pattern) in _REGULAR.items() if re.search(rf"(?<!\w)(?:{pattern})\b", words, re.I)), ""
        )

    key = named(_UNWANTED.sub("", text)) or _OPPOSITE.get(named(text), "")
    return f"other:{key}" if key else ""


def is_named(style: str) -> bool:
    """Whether Heedful has words of its own for it."""
    return style in NAMES or style.removeprefix("other:") in _REGULAR


def kind(style: str) -> str:
    return style.partition(":")[0]


def axis(style: str) -> str:

    return style.rpartition(":")[0] or next(kinds[0] for kinds in AXES if style in kinds)


def conflict(style: str, request: str, other_style: str, other_request: str) -> bool:
    """They share an axis and can apply to the same request."""
    overlap = not request or not other_request or request == other_request
    return style != other_style and overlap and axis(style) == axis(other_style)


def label(style: str) -> str:
    regular = _REGULAR.get(style.removeprefix("other:"))
    return regular[0] if regular else "a wish of your own" if kind(style) == "other" else kind(style).replace("_", " ")


def preference_text(style: str, request: str, quote: str) -> str:
    regular = _REGULAR.get(style.removeprefix("other:"))
    if not (wanted := NAMES.get(style) or (regular and regular[0])):
        return f"I corrected three answers with “{quote}”"
    return f"Prefers {wanted}" + (f" for {REQUESTS[request]}" if request else "")
