"""Verdicts on large problems, held against the exact rule on problems small enough for both."""

from itertools import product

import numpy as np
import pytest
from scipy import sparse

from hingecheck.kinds import KernelName
from hingecheck.verdict.bracket import bracket
from hingecheck.verdict.formulation import Bias, Formulation, Kernel, Loss
from hingecheck.verdict.large import aggregation, decomposition, newton
from hingecheck.verdict.large import rule as large_rule
from hingecheck.verdict.large.problem import LargeProblem
from hingecheck.verdict.large.rule import LargeRule, rule_for
from hingecheck.verdict.problem import Answer, Problem
from hingecheck.verdict.rule import Accuracy, Rule

FORMS = [Formulation(loss, bias) for loss, bias in product(Loss, Bias)]
forms = pytest.mark.parametrize("form", FORMS, ids=lambda form: f"{form.loss}-{form.bias}")
KINDS = {
    "dense": (np.asarray, None),
    "sparse": (sparse.csr_array, None),
    "rbf": (np.asarray, Kernel(KernelName.RBF, 0.5)),
    "sparse-poly": (sparse.csr_array, Kernel(KernelName.POLY, 0.5, 2, 1)),
}
kinds = pytest.mark.parametrize("kind", KINDS)


def cloud(n, noise=1.0):
    rng = np.random.default_rng(n)
    X = rng.normal(size=(n, 3))
    return X, np.sign(X[:, 0] + 0.5 + noise * rng.normal(size=n)), rng.choice([0, 0.5, 2], n)


def both(kind, form, C=1.0):
    """One problem, as an exact one and as a large one."""
    (X, y, weights), (stored, kernel) = cloud(60), KINDS[kind]
    return Problem(X, y, C, weights, form, kernel), LargeProblem(
        stored(X), y, C, weights, form, kernel
    )


@pytest.fixture
def floats_alone(monkeypatch):
    monkeypatch.setattr(large_rule, "suits_rationals", lambda X: False)


@kinds
@forms
def test_the_verdict_is_that_of_the_rationals(kind, form, floats_alone):
    exact, large = both(kind, form)
    rule, verdicts = Rule(exact, bracket(exact), Accuracy.STANDARD, False), set()
    for C in (1, 1.01, 1.5, 0.03):
        fit = bracket(exact.but(C=C)).best
        verdict = rule.optimal(Answer.from_alpha(exact, fit.alpha, fit.b))
        answer = Answer(Answer.from_alpha(large, fit.alpha, fit.b).w, fit.b)
        found = rule_for(large, answer, Accuracy.STANDARD)
        assert found.optimal(answer) is verdict
        assert found.bracket.lower <= rule.bracket.upper * (1 + 1e-12)
        assert found.bracket.upper >= rule.bracket.lower * (1 - 1e-12)
        verdicts.add(verdict)
    assert verdicts == {True, False}


@kinds
@forms
def test_a_right_alpha_needs_no_solve_and_meets_its_laws(kind, form, monkeypatch):
    monkeypatch.setattr(large_rule, "_proposals", None)
    exact, large = both(kind, form)
    fit = bracket(exact).best
    answer = Answer.from_alpha(large, fit.alpha, fit.b)
    rule = rule_for(large, answer, Accuracy.STRICT)
    assert rule.optimal(answer)
    assert rule.accepts_alpha(answer)
    doubled = Answer(answer.w, answer.b, 2 * fit.alpha)
    assert rule.mismatch(doubled) > rule.allowance
    assert sum(rule.slackness(Answer(answer.w, answer.b, fit.alpha / 2))).sum() > rule.allowance


@pytest.mark.parametrize(
    ("kind", "module", "limit"),
    [("sparse", newton, "MOST_STEPS"), ("rbf", decomposition, "MOST_ROUNDS")],
)
def test_nothing_is_rejected_without_a_better_answer_when_the_solve_runs_out(
    kind, module, limit, monkeypatch, floats_alone
):
    monkeypatch.setattr(module, limit, 0)
    exact, large = both(kind, FORMS[0])
    fit = bracket(exact.but(C=1.5)).best
    answer = Answer(Answer.from_alpha(large, fit.alpha, fit.b).w, fit.b)
    assert rule_for(large, answer, Accuracy.STANDARD).optimal(answer) is None


@pytest.mark.parametrize("bias", Bias)
@pytest.mark.parametrize("noise", [0, 1, 100])
def test_merging_the_far_rows_keeps_the_optimum(bias, noise, monkeypatch):
    monkeypatch.setattr(aggregation, "_FEW_ROWS", 0)
    X, y, weights = cloud(3000, noise)
    order, form = np.argsort(X[:, 1]), Formulation(bias=bias)
    arguments = X[order], y[order], 10.0, weights, form
    found = rule_for(LargeProblem(*arguments), Answer(np.zeros(3), 0.0), Accuracy.STANDARD)
    assert isinstance(found, LargeRule)
    optimum = float(bracket(Problem(*arguments)).upper)
    assert (found.bracket.lower, found.bracket.upper) == pytest.approx((optimum, optimum), rel=2e-9)


def test_rows_that_are_nearly_all_zeros_are_judged_as_sparse_ones():
    X, y, _ = cloud(60)
    large, answer = LargeProblem(np.pad(X, [(0, 0), (0, 200)]), y, 1.0), bracket(Problem(X, y, 1))
    assert sparse.issparse(large.rows)
    for stretch, verdict in ((1, True), (2, False)):
        padded = Answer(np.pad(stretch * answer.best.w, (0, 200)), answer.best.b)
        assert rule_for(large, padded, Accuracy.STANDARD).optimal(padded) is verdict


def test_rationals_decide_what_rounding_leaves_in_doubt():
    X, y, _ = cloud(60)
    exact = Problem(X + 1e5, y, 1)
    answer = bracket(exact).best
    rule = rule_for(LargeProblem(exact.X, y, 1.0), answer, Accuracy.EXACT)
    assert not isinstance(rule, LargeRule)
    assert rule.optimal(answer)


@kinds
def test_a_wild_answer_is_never_accepted(kind):
    _, large = both(kind, FORMS[0])
    for size in (1e30, 1e200, 1e308):
        answer = Answer(np.full(large.features.shape[1], size), -size, np.full(60, size))
        verdict = rule_for(large, answer, Accuracy.STANDARD).optimal(answer)
        assert verdict is False or (verdict is None and large.kernel and size > 1e150)


def test_an_answer_with_a_forbidden_b_does_not_pass_for_the_optimum():
    X, y, _ = cloud(60)
    answer, form = bracket(Problem(X, y, 1)).best, Formulation(bias=Bias.NONE)
    rule = rule_for(LargeProblem(X, y, 1.0, form=form), answer, Accuracy.STANDARD)
    assert (rule.optimal(answer), rule.bracket.best.b) == (False, 0)
