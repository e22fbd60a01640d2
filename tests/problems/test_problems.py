"""The families, the pool and the shrinker."""

import hashlib

import numpy as np
import pytest
from hypothesis import find, given

from hingecheck.problems import families
from hingecheck.problems.pool import pool
from hingecheck.problems.records import from_record, to_record
from hingecheck.problems.shrink import shrink
from hingecheck.problems.strategies import problems
from hingecheck.problems.traits import TRAITS
from hingecheck.reference import interior_point
from hingecheck.verdict.bracket import bracket


@given(problems())
def test_default_problems_stay_in_range(problem):
    assert problem.has_both_classes
    assert problem.n <= families.MOST_ROWS
    assert np.abs(problem.X).max() <= families.REACH
    assert not (problem.X * 8 % 1).any()
    assert 0.01 <= problem.C <= 100
    assert from_record(to_record(problem)) == problem


@given(problems(families.zero_optimum), problems(families.no_free_support))
def test_degenerate_families_are_what_they_say(flat, bounded):
    assert interior_point.fit(flat.X, flat.y, flat.C)[0] == pytest.approx(0, abs=1e-5)
    assert interior_point.fit(bounded.X, bounded.y, bounded.C)[2] == pytest.approx(bounded.C, 1e-5)


def test_a_seed_gives_the_same_pool_everywhere():
    """Grades and known failures rest on this. A change to the pool is a change to both."""
    fingerprints = "".join(problem.fingerprint for problem in pool(0))
    assert hashlib.sha256(fingerprints.encode()).hexdigest()[:16] == "cfb761d4a8310b2a"
    assert pool(1) != pool(0)


def test_the_pool_has_every_trait_and_its_absence_many_times():
    optima = {problem: bracket(problem).best for problem in pool(0)}
    for trait in TRAITS:
        count = sum(bool(trait.holds(*pair)) for pair in optima.items())
        assert 10 <= count <= len(optima) - 10, trait.name


def test_strategies_shrink_to_small_integers():
    problem = find(problems(families.overlapping), lambda problem: problem.n > 4)
    assert problem.n == 5
    assert not (problem.X % 1).any()


def test_shrinking_keeps_the_fault_and_little_else():
    largest = max(pool(0), key=lambda problem: problem.X.size)
    small = shrink(largest, lambda problem: np.ptp(problem.X) > 0, spent=lambda: False)
    assert (small.X.shape, np.abs(small.X).sum(), small.C) == ((2, 1), 1, 1)
    assert shrink(largest, lambda problem: True, spent=lambda: True) is largest
