"""From stored reports to points. benchmarks/scores.py does the same from real solvers."""

import numpy as np
import pytest

from hingecheck.checking import distances
from hingecheck.claims.solver import Solver
from hingecheck.course import starter
from hingecheck.course.assignment import Assignment
from hingecheck.marking import scoring
from hingecheck.problems.easy import OVERLAPPING
from hingecheck.problems.pool import pool, scored_pool
from hingecheck.problems.records import from_record, to_record
from hingecheck.reference import smo
from hingecheck.verdict.problem import Answer
from hingecheck.verdict.rule import Accuracy, Rule

TOLERANCE = {"measure": "tolerance", "near": 1e-3, "far": 0.1}
EXCESS = {"measure": "excess", "near": 0.01, "far": 0.16}


def report(given, with_best_b=None, diagnoses=(), failed="optimal"):
    outcomes = {"optimal": "passed"} | ({failed: "failed"} if failed else {})
    return {
        "claims": [{"id": name, "outcome": outcome} for name, outcome in outcomes.items()],
        "diagnoses": [{"id": name} for name in diagnoses],
        "distances": TOLERANCE | {"given": given, "with_best_b": with_best_b or given},
    }


def marks(stored, **rubric):
    return scoring.marks(Assignment.model_validate({"rubric": rubric}), stored)


@pytest.mark.parametrize(
    ("stored", "points", "reason"),
    [
        (report([0], failed=None), 100, "Every claim holds"),
        (report([0, 1e-3, 0.01, 0.1, None]), 50, "The mean is 50%"),
        (report([1], [0]), 50, "0% with its own b, and 100% with the best b for its w"),
        (report([0]), 98, "For failing optimal, it is held to 98%"),
        (report([0], failed="inputs-unchanged"), 90, "failing inputs-unchanged"),
        (report([0], diagnoses=["scaled-c"]), 98, "For failing optimal"),
        (report([0] * 20 + [1], [0], ["scaled-c"]), 70, "diagnosis scaled-c, it is held to 70%"),
        (report([0] * 20 + [1], [0], ["wrong-bias"]), 90, "diagnosis wrong-bias"),
        (report([0] * 300 + [1], [0], ["wrong-bias"]), 98, "For failing optimal"),
        (report([1], diagnoses=["no-bias"]), 50, "One mistake, no-bias, explains it all"),
        (report([1], diagnoses=["no-bias", "scaled-c"]), 0, "The mean is 0%"),
        (report([1], diagnoses=["not-converged"]), 0, "The mean is 0%"),
        (report([None]), 0, "answered none"),
        (report([]) | {"distances": None, "tally": {"tried": 4, "failed": 1}}, 75, "right on 75%"),
    ],
)
def test_what_a_solver_earns_and_why(stored, points, reason):
    (mark,) = marks(stored)
    assert mark.score == points and reason in mark.reason


def test_the_rubric_is_the_instructors():
    stored = report([0], diagnoses=["scaled-c"])
    assert marks(stored, ceilings={"scaled-c": 0.8})[0].score == 80
    assert marks(stored, ceiling=0)[0].score == 0


def test_approximate_goes_by_the_quantiles_of_its_verdict():
    assert scoring.closeness(EXCESS, [0.01] * 5 + [0.05] * 4 + [9]) == pytest.approx(1)
    assert scoring.closeness(EXCESS, [0.04] * 10) == pytest.approx(0.5)
    assert scoring.closeness(EXCESS, [0] * 8 + [0.2] * 2) == pytest.approx(0.5)
    assert scoring.closeness(EXCESS, [0] * 8 + [None] * 2) == pytest.approx(0.8)


def test_a_distance_is_the_least_tolerance_that_accepts():
    judge, seen = Solver.of(smo.fit, Accuracy.STANDARD), set()
    for problem in pool(0)[:25]:
        rule = judge.rule(problem)
        for shift in (3e-4, 3e-3, 3e-2):
            answer = Answer(rule.bracket.best.w, rule.bracket.best.b + shift)
            given, mended = distances._both(rule, answer, Rule.distance, OVERLAPPING)
            assert (given <= 1e-3) == rule.optimal(answer) and mended < 1e-6
            assert given <= 1.13 * shift
            seen.add(given <= 1e-3)
    assert seen == {True, False}


def test_no_wrong_b_is_nearer_than_another_that_is_as_useless():
    rule = Solver.of(smo.fit, Accuracy.STANDARD).rule(pool(0)[0])
    found = {
        distances._both(rule, Answer(rule.bracket.best.w, b), Rule.distance, OVERLAPPING)
        for b in (1000, np.nan, np.inf)
    }
    assert len(found) == 1


def test_every_seed_sets_mirror_images_on_which_a_solver_has_the_same_luck():
    ones, others = scored_pool(1, True), scored_pool(2, True)
    assert len(set(ones) & set(others)) < 10
    for one, other in zip(ones, others, strict=True):
        assert np.array_equal(*((p.X @ p.X.T) * np.outer(p.y, p.y) for p in (one, other)))
        assert one.seed == other.seed == from_record(to_record(one)).seed
    ones, others = ({p.seed for p in scored_pool(seed, False)} for seed in (1, 2))
    assert 60 < len(ones - others) <= 72


@pytest.mark.parametrize(
    ("source", "untouched"),
    [
        (b"# mine\ndef fit(X, y, C):\n    w = None\n    return  w\n", True),
        (b"def fit(X, y, C):\n    'To do.'\n    raise NotImplementedError()\n", True),
        (b"def fit(X, y, C):\n    w = 0\n    return w\n", False),
        (b"def fit(", False),
    ],
)
def test_an_untouched_starter(source, untouched):
    given = b"def fit(X, y, C):\n    w = None  # to do\n    return w\n"
    assert starter.is_untouched(source, given) == untouched
