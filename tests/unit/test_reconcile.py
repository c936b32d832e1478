"""How a statement meets the memories near it."""

from datetime import UTC, datetime

from core.memory.reconcile import LATEST, Outcome, Relation, Rival, reconcile
from core.store.memories.model import Card

NOON = datetime(2027, 4, 14, 12, tzinfo=UTC)
NOW = NOON, 50


def rival(relation, *, id=1, message=10, approved=False, sure=True):
    card = Card(id, "text", "fact", "said", approved, False, False, "", "", None, NOON, "", "", ())
    return Rival(card, (NOON, message), relation, sure)


def test_neighbours_change_nothing():
    assert reconcile(NOW, [rival(Relation.BOTH)]) == reconcile(NOW, []) == Outcome()


def test_a_repeat_wins_over_a_replacement():
    same = rival(Relation.SAME, id=2)
    assert reconcile(NOW, [rival(Relation.REPLACES), same]) == Outcome(repeats=same.card)


def test_one_sure_rival_is_replaced_and_the_doubtful_are_left():
    old = rival(Relation.REPLACES)
    assert reconcile(NOW, [old, rival(Relation.REPLACES, id=2, sure=False)]) == Outcome(replaces=(old.card,), sure=True)


def test_of_doubtful_rivals_only_the_likeliest_is_put_to_the_user():
    first, second = (rival(Relation.REPLACES, id=id, sure=False) for id in (1, 2))
    assert reconcile(NOW, [first, second]) == Outcome(replaces=(first.card,), sure=False)


def test_two_sure_rivals_are_no_longer_sure():
    found = reconcile(NOW, [rival(Relation.REPLACES, id=id) for id in (1, 2)])
    assert (len(found.replaces), found.sure) == (2, False)


def test_only_an_approved_memory_needs_approval():
    assert [reconcile(NOW, [rival(Relation.REPLACES, approved=it)]).needs_approval for it in (True, False)] == [
        True,
        False,
    ]


def test_what_was_said_later_stands_unless_the_user_acts_now():
    later = rival(Relation.REPLACES, message=60, approved=True)
    found = reconcile(NOW, [later])
    assert (found.replaces, found.newer, found.needs_approval) == ((), (later.card,), False)
    assert reconcile(LATEST, [later]).replaces == (later.card,)


def test_an_ending_gives_no_new_value():
    assert [reconcile(NOW, [rival(it)]).only_ends for it in (Relation.ENDS, Relation.REPLACES)] == [True, False]
