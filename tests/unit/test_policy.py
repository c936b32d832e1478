"""Remember, ask, review or skip."""

from dataclasses import replace

import pytest

from core.capture.policy import Action, Case, decide


def test_the_first_reason_that_applies_is_the_one_given():
    case = Case(0.5, 0.5, is_rule=True, personal=True, replaces=True, replaces_approved=True)
    reasons = [decide(case).reason]
    for change in ({"replaces_approved": False}, {"is_rule": False}, {"personal": False}):
        case = replace(case, **change)
        reasons.append(decide(case).reason)
    assert reasons == ["replaces-approved", "rule", "personal", "unsure"]


@pytest.mark.parametrize("wanted", [0.0, 1.0])
@pytest.mark.parametrize(
    "cause", [{"is_rule": True}, {"personal": True}, {"replaces": True, "replaces_approved": True}]
)
def test_learning_never_overrides_the_first_three_reasons(wanted, cause):
    assert decide(Case(0.9, wanted, **cause)).action is Action.ASK
