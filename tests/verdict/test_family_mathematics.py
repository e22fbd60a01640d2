"""The relatives of the SVM: their brackets and reference solvers, against cvxpy."""

import numpy as np
import pytest
from gate_textbook import textbook_minimum

from hingecheck.kinds import KernelName
from hingecheck.problems.pool import Posing, pool
from hingecheck.reference import family
from hingecheck.verdict.bracket import bracket, dual_bound, objective, size
from hingecheck.verdict.family.multiclass import CrammerSinger, OneVsOne, OneVsRest
from hingecheck.verdict.family.nu import NuClassifier, OneClass
from hingecheck.verdict.family.nu_regression import NuRegression
from hingecheck.verdict.family.penalised import PenalisedClassifier
from hingecheck.verdict.family.regression import Regression
from hingecheck.verdict.formulation import Bias, Formulation, Loss
from hingecheck.verdict.problem import Answer, Problem
from hingecheck.verdict.rule import Accuracy, Rule
from hingecheck.verdict.witness import witness

FORMS = {
    "class-weights": Formulation(class_weight=(3, 0.5)),
    "balanced": Formulation(class_weight="balanced"),
    "svr": Regression(),
    "svr-squared": Regression(Loss.SQUARED_HINGE, Bias.PENALISED),
    "svr-no-b": Regression(bias=Bias.NONE),
    "svr-elastic-net": Regression(l1_ratio=0.15),
    "nu-svr": NuRegression(),
    "nu-svr-at-1": NuRegression(nu=1, fixed=True),
    "l1": PenalisedClassifier(l1_ratio=1),
    "l1-squared": PenalisedClassifier(Loss.SQUARED_HINGE, Bias.PENALISED, l1_ratio=1),
    "scaled-b": PenalisedClassifier(bias=Bias.PENALISED, intercept_scaling=10),
    "l1-one-vs-rest": OneVsRest(bias=Bias.PENALISED, l1_ratio=1, intercept_scaling=0.3),
    "one-class": OneClass(),
    "one-class-averaged": OneClass(averaged=True),
    "one-class-at-1": OneClass(nu=1, fixed=True),
    "nu-svc-weighted": NuClassifier(class_weight=(1, 1.5)),
    "nu-svc": NuClassifier(),
    "one-vs-one": OneVsOne(class_weight=(1, 2, 4)),
    "one-vs-rest": OneVsRest(Loss.SQUARED_HINGE, Bias.PENALISED, (1, 2, 4)),
    "crammer-singer": CrammerSinger(bias=Bias.PENALISED, class_weight="balanced"),
    "crammer-singer-free-b": CrammerSinger(),
}


def problems(form, count=4):
    """Every other one has a kernel, and the last two have row weights."""
    found, curved = [], KernelName.LINEAR if "l1_ratio" in form.settings else KernelName.RBF
    for plain in pool(3)[1:]:
        problem = Posing(form, (KernelName.LINEAR, curved)[len(found) % 2])(plain)
        if len(found) >= count - 2:
            problem = problem.but(weights=np.resize([1, 2.5, 0.5, 1, 0], problem.n))
        if 5 <= problem.n <= 12 and not problem.obstacle:
            found.append(problem)
        if len(found) == count:
            return found
    raise AssertionError("too few problems")


@pytest.mark.parametrize("name", FORMS)
def test_the_bracket_is_narrow_and_holds_cvxpys_minimum(name):
    for problem in problems(FORMS[name]):
        found = bracket(problem)
        scale = size(problem, found.upper, found.best.alpha)
        assert 0 <= found.upper - found.lower <= 1e-6 * scale
        assert float(found.upper) == pytest.approx(textbook_minimum(problem), rel=1e-6, abs=1e-6)
    worse = Answer.of(found.best.w + 1, found.best.intercept)
    due = pytest.approx(textbook_minimum(problem, worse), rel=1e-6, abs=1e-6)
    assert float(objective(problem, worse)) == due


@pytest.mark.parametrize("name", FORMS)
def test_no_alpha_however_wild_passes_the_minimum(name):
    rng = np.random.default_rng(0)
    for problem in problems(FORMS[name]):
        found = bracket(problem)
        for noise in (1e-9, 1e-3, 0.1, 100):
            alpha = found.best.alpha * (1 + noise) + noise * rng.normal(size=found.best.alpha.shape)
            assert dual_bound(problem, alpha) <= found.upper


@pytest.mark.parametrize("name", FORMS)
def test_a_short_witness_refutes_a_wrong_answer(name):
    for problem in problems(FORMS[name]):
        rule = Rule(problem, bracket(problem), Accuracy.STANDARD)
        best = rule.bracket.best
        wrong = Answer.of(2 * best.w + 2, best.intercept * 2)
        assert (rule.optimal(best), rule.optimal(wrong)) == (True, False)
        assert objective(problem, witness(rule, wrong)) < rule.charged(wrong) - rule.allowance / 2


LINE, THREE = np.array([[0.0], [1], [3], [4]]), np.array([[-1.0], [0], [1]])


def test_the_reference_solvers_on_problems_worked_by_hand():
    # The flattest line within ½ of (0, 0) and (4, 4) rises by 3.
    assert np.hstack(family.fit_svr(LINE, LINE[:, 0], 10, 0.5)[:2]) == pytest.approx([0.75, 0.5])
    # Σα = 1.5 goes to the rows nearest the origin, and the row x = 2 is on the boundary.
    assert np.hstack(family.fit_one_class(LINE + 1, 3 / 8)[:2]) == pytest.approx([2, -4])
    # Only the inner rows are support vectors, so this is the hard margin.
    nu_svc = family.fit_nu_svc(LINE, np.array([-1.0, -1, 1, 1]), 0.25)
    assert np.hstack(nu_svc[:2]) == pytest.approx([1, -2])
    W, b = family.fit_one_vs_one(THREE, np.arange(3), 100)
    assert [*W[:, 0], *b] == pytest.approx([-2, -1, -2, -1, 0, 1], abs=1e-6)
    W, b = family.fit_crammer_singer(THREE, np.arange(3), 100)
    assert [*W[:, 0], *(b - b[1])] == pytest.approx([-2, 0, 2, -1, 0, -1], abs=1e-6)


def test_rounding_in_w_is_forgiven_when_every_row_is_in_the_tube():
    problem = Problem(LINE, [1, 1.1, 0.9, 1], 1, form=Regression(epsilon=0.5))
    rule = Rule(problem, bracket(problem), Accuracy.STANDARD)
    assert rule.optimal(Answer(np.array([1e-7]), 1.0))
    assert rule.optimal(Answer(np.array([0.01]), 1.0)) is False


def test_a_nu_svc_answer_of_the_wrong_scale_is_rejected():
    problem = Problem(LINE, [-1, -1, 1, 1], 1, form=NuClassifier(nu=0.25))
    rule = Rule(problem, bracket(problem), Accuracy.STANDARD)
    verdicts = [rule.optimal(Answer(np.array([k]), -2 * k)) for k in (0.9, 1, 1.1)]
    assert verdicts == [False, True, False]


def test_moving_every_b_alike_does_not_widen_crammer_singers_bracket():
    posed = (Posing(CrammerSinger())(problem) for problem in pool(1))
    found = [bracket(problem) for problem in posed if problem.n in (4, 18, 29)]
    assert len(found) > 20
    assert max((b.upper - b.lower) / b.upper for b in found) <= 1e-9
