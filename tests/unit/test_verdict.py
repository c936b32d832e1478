"""What becomes of the judge's opinion of two texts."""

import pytest

from core.memory.reconcile import Relation
from core.memory.verdict import SURE_FROM, Pair, of_judged, of_long

RENT, DOG = "The rent for the flat is 900", "My old dog is called Miso"


def opinion(**chances):
    return {"same": 0, "replace": 0, "ends": 0, "both": 1 - sum(chances.values())} | chances


@pytest.mark.parametrize(
    ("pair", "chances", "nearness", "relation", "unasked"),
    [
        (Pair(RENT, "The rent is 950 now"), opinion(replace=0.95), 0.7, Relation.REPLACES, True),
        (Pair(RENT, "We gave up the flat"), opinion(ends=0.95), 0.5, Relation.ENDS, True),
        (Pair(RENT, "The rent is 950 now"), opinion(replace=0.6), 0.7, Relation.BOTH, False),
        (Pair(RENT, DOG), opinion(replace=0.99), 0.1, Relation.BOTH, False),
        (Pair("We use Asana", "Moved to ClickUp"), opinion(replace=0.99), 0.1, Relation.REPLACES, False),
        (Pair(RENT, "The flat's rent is 900"), opinion(same=0.95), 0.9, Relation.SAME, True),
        (Pair(RENT, "The flat's rent is 950"), opinion(same=0.95), 0.9, Relation.REPLACES, False),
        (Pair(RENT, "The flat's rent is 900"), opinion(same=0.55), 0.4, Relation.BOTH, False),
        (Pair("Tests run on pytest and CI is on Jenkins", "CI is on Drone"), opinion(replace=0.99), 0.7, Relation.REPLACES, False),
        (Pair("Die Miete ist 900", "Miete jetzt 950", False), opinion(replace=0.35), 0.7, Relation.REPLACES, False),
        (Pair("Die Wohnung kostet 900", "Mein Hund ist 3", False), opinion(replace=0.35), 0.4, Relation.BOTH, False),
    ],
)  # fmt: skip
def test_the_judge_is_held_to_nearness_and_exact_values(pair, chances, nearness, relation, unasked):
    found, sureness = of_judged(pair, chances, nearness)
    assert (found, sureness >= SURE_FROM) == (relation, unasked)


def test_a_long_text_is_asked_about_only_if_just_a_figure_differs():
    assert of_long(Pair(RENT, RENT.replace("900", "950"))) == (Relation.REPLACES, 0.5)
    assert of_long(Pair(RENT, "My old dog is 12"))[0] is Relation.BOTH
