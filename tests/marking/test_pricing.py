"""What failed exercises earn, from what was found about them."""

from itertools import pairwise, product

import pytest

from hingecheck.course.sections import Rubric
from hingecheck.marking.pricing import FailedExercise, priced

POINTS = {"slow": 35, "fast": 30}
TERMS = ("data", "penalty")
# What can become of a term, from the best to the worst, with its cost.
STATES = ((None, 0), ("halved", 1 / 4), ("missing", 1 / 2))


def total(states, loops=False, **prices):
    """`states` has the number of one for each term of each exercise."""
    failed = []
    for (name, points), own in zip(POINTS.items(), (states[:2], states[2:]), strict=True):
        wrong = [(term, *STATES[state]) for term, state in zip(TERMS, own, strict=True) if state]
        causes = [{"id": f"{term}-{how}", "text": "", "cost": cost} for term, how, cost in wrong]
        failures = [{"message": "Wrong."}] if causes else []
        failures += [{"symptom": "manner"}] if loops and name == "fast" else []
        failed += [FailedExercise(name, points, failures, causes)] if failures else []
    credits = priced(failed, Rubric(ceilings=prices))
    return sum(points * credits.get(name, (1,))[0] for name, points in POINTS.items())


def test_spoiling_any_term_further_never_earns_more():
    for states in product(range(3), repeat=4):
        assert total(states, loops=True) <= total(states)
        for at in range(4):
            ladder = [total((*states[:at], state, *states[at + 1 :])) for state in range(3)]
            assert all(worse <= better for better, worse in pairwise(ladder)), states


@pytest.mark.parametrize(
    ("states", "prices", "lost"),
    [
        ((0, 1, 0, 1), {}, 35 / 4),
        ((1, 0, 0, 1), {}, 35 / 4 + 30 / 4),
        ((0, 1, 0, 1), {"penalty-halved": 0.9}, 3.5),
        ((0, 1, 0, 1), {"penalty-halved": 0}, 65),
    ],
)
def test_one_mistake_is_charged_once_at_its_price(states, prices, lost):
    assert total(states, **prices) == pytest.approx(65 - lost)


def lost(*exercises):
    """Each is its points, its slip and the cost of each of its causes."""
    failed = [
        FailedExercise(
            f"part{number}",
            points,
            [{"message": "Wrong.", "slip": slip}],
            [{"id": name, "text": "", "cost": cost} for name, cost in causes.items()],
        )
        for number, (points, slip, causes) in enumerate(exercises)
    ]
    credits = priced(failed, Rubric())
    return [each.points * (1 - credits[each.name][0]) for each in failed]


def test_one_slip_is_charged_once_however_each_exercise_is_explained():
    assert lost((20, "a", {"loss-shifted": 0.25}), (30, "a", {})) == [0, 15]
    assert lost((20, "a", {"loss-shifted": 0.25}), (30, "b", {})) == [5, 15]


def test_a_mean_in_place_of_a_sum_is_one_mistake_in_any_term():
    gradient = {"c-averaged": 0.125, "b-averaged": 0.25}
    assert lost((10, "", {"c-averaged": 0.25}), (10, "", gradient)) == [0, 3.75]
