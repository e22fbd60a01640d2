"""Exact arithmetic, the bracket and the acceptance rule."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import hingecheck
from hingecheck.problems.strategies import problems
from hingecheck.problems.stress import STRESS
from hingecheck.problems.worked import examples, worked
from hingecheck.reference import interior_point, oracle, smo
from hingecheck.verdict.bracket import NARROW, bracket, dual_bound, objective
from hingecheck.verdict.formulation import Bias, Formulation, Loss
from hingecheck.verdict.problem import Answer
from hingecheck.verdict.rationals import Rationals, row_combination, row_products
from hingecheck.verdict.rule import Accuracy, Rule
from hingecheck.verdict.witness import witness

floats = st.floats(allow_nan=False, allow_infinity=False)
forms = st.builds(Formulation, st.sampled_from(Loss), st.sampled_from(Bias))
exactly = np.vectorize(Fraction, otypes=[object])


@given(arrays(float, (3, 2), elements=floats), arrays(float, 2, elements=floats), floats)
def test_rationals_agree_with_fractions(X, w, b):
    expected = np.maximum(0, 1 - (exactly(X) @ exactly(w) + Fraction(b)))
    found = (1 - (row_products(X, w) + b)).positive_part()
    assert found.sum() == expected.sum()
    assert row_combination(found, X) @ Rationals.of(w) == expected @ exactly(X) @ exactly(w)


@pytest.mark.parametrize("name", examples())
def test_the_bracket_holds_each_worked_optimum(name):
    found, exact = bracket(worked(name)), examples()[name]["objective"]
    rounding_of_c = Fraction(1, 10**15)
    assert found.lower * (1 - rounding_of_c) <= exact <= found.upper * (1 + rounding_of_c)
    assert found.upper - found.lower <= NARROW * found.lower


@given(problems() | problems(*STRESS), forms)
def test_the_bracket_is_narrow_for_every_formulation(problem, form):
    found = bracket(problem.but(form=form))
    assert 0 <= found.upper - found.lower <= found.lower / 10**6


@given(problems(), forms, st.data())
def test_any_alpha_bounds_any_answer_from_below(problem, form, data):
    problem = problem.but(form=form)
    alpha = data.draw(arrays(float, problem.n, elements=st.floats(-1, 200)))
    assert dual_bound(problem, alpha) <= objective(problem, bracket(problem).best)


@given(problems())
def test_three_solvers_that_share_no_code_are_accepted(problem):
    found = bracket(problem)
    for module, accuracy in ((interior_point, "exact"), (smo, "exact"), (oracle, "strict")):
        rule = Rule(problem, found, Accuracy(accuracy))
        answer = Answer(*module.fit(problem.X, problem.y, problem.C))
        assert rule.optimal(answer)
        assert rule.accepts_alpha(answer)


@given(problems(), st.floats(-0.2, 0.2), st.floats(-0.2, 0.2))
def test_an_accepted_w_is_within_drift_and_a_rejected_one_is_refuted(problem, stretch, shift):
    rule = Rule(problem, bracket(problem), Accuracy.STANDARD)
    best = rule.bracket.best
    answer = Answer(best.w * (1 + stretch), best.b + shift)
    if rule.optimal(answer):
        assert np.linalg.norm(answer.w - best.w) <= rule.drift
    else:
        assert objective(problem, witness(rule, answer)) < rule.charged(answer)


def test_certify_tightens_with_the_accuracy():
    levels = ("standard", "strict", "exact")

    def accepted(w):
        return [
            hingecheck.certify([[-1], [1]], [0, 1], 1, [w], 0, accuracy=a).accepted for a in levels
        ]

    assert accepted(1) == [True, True, True]
    assert accepted(1 - 1e-7) == [True, True, False]
    assert accepted(1 - 1e-4) == [True, False, False]
    assert accepted(0.9) == [False, False, False]
