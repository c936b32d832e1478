"""The one decision on a would-be memory: remember, ask, send to Review, or skip."""

from dataclasses import dataclass
from enum import StrEnum

REMEMBER_FROM = 0.8
ASK_FROM = 0.45


class Action(StrEnum):
    REMEMBER = "remember"
    ASK = "ask"
    REVIEW = "review"
    SKIP = "skip"


class Reason(StrEnum):
    REPLACES_APPROVED = "replaces-approved"
    RULE = "rule"
    PERSONAL = "personal"
    UNSURE = "unsure"


@dataclass(frozen=True)
class Case:
    confidence: float  # that it is a lasting fact
    wanted: float  # the same, moved by what this user has kept and turned down
    explicit: bool = False
    clear: bool = True  # within the classifier's depth, and understandable alone
    is_rule: bool = False
    personal: bool = False
    about_you_open: bool = False
    replaces: bool = False
    replaces_surely: bool = False
    replaces_approved: bool = False
    review_first: bool = False


@dataclass(frozen=True)
class Verdict:
    action: Action
    reason: Reason | None = None


def decide(case: Case) -> Verdict:
    # What bears on a stored memory is more likely a fact than its words alone suggest.
    is_fact = case.explicit or case.confidence >= (ASK_FROM / 3 if case.replaces else ASK_FROM)
    if not is_fact and case.wanted < ASK_FROM:
        return Verdict(Action.SKIP)
    if case.replaces_approved:
        return Verdict(Action.ASK, Reason.REPLACES_APPROVED)
    if case.is_rule and not case.explicit:
        return Verdict(Action.ASK, Reason.RULE)
    if case.personal and not case.about_you_open and not case.explicit:
        return Verdict(Action.ASK, Reason.PERSONAL)
    if case.replaces and not case.replaces_surely:
        return Verdict(Action.ASK, Reason.UNSURE)
    if case.explicit:
        return Verdict(Action.REMEMBER)
    if case.clear and case.wanted >= REMEMBER_FROM:
        return Verdict(Action.REVIEW if case.review_first else Action.REMEMBER)
    # Skipping a replacement would leave a stale memory in force, whatever the user's taste.
    return Verdict(Action.ASK, Reason.UNSURE) if case.wanted >= ASK_FROM or case.replaces else Verdict(Action.SKIP)
