"""The bounds in floating point, held against rationals on data that makes rounding matter."""

from fractions import Fraction
from itertools import product

import mpmath
import numpy as np
import pytest
from scipy import sparse

from hingecheck.kinds import KernelName
from hingecheck.verdict.bracket import bracket, dual_bound, objective
from hingecheck.verdict.formulation import Bias, Formulation, Kernel, Loss
from hingecheck.verdict.large import bounds
from hingecheck.verdict.large.problem import LargeProblem
from hingecheck.verdict.large.rounding import Ball, total
from hingecheck.verdict.large.spaces import Columns, Features
from hingecheck.verdict.problem import Answer, Problem
from hingecheck.verdict.rationals import Rationals, row_combination, row_products
from hingecheck.verdict.rule import Accuracy, Rule

FORMS = [Formulation(loss, bias) for loss, bias in product(Loss, Bias)]
SHAPES = {
    "plain": lambda X: X,
    "far": lambda X: X + 1e7,
    "unscaled": lambda X: X * [1e-9, 1, 1e7, 3],
    "collinear": lambda X: 1e5 * X[:, :1] + 1e-3 * X,
    "tiny": lambda X: X * 1e-170,
    "holed": lambda X: np.where(abs(X) > 1, X * 1e4, 0),
}
shapes = pytest.mark.parametrize("shape", SHAPES)
storages = pytest.mark.parametrize("stored", [np.asarray, sparse.csr_array])


def cloud(shape, n, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, 4))
    return SHAPES[shape](X), np.sign(X[:, 0] + rng.normal(size=n)), rng


def holds(ball, exact):
    return (abs(exact - ball.centre) - ball.radius).max() <= 0


def test_a_sum_is_bounded_where_every_addition_rounds_one_way():
    for small in (0.99 * 2.0**-53, 1.01 * 2.0**-53):
        terms = np.tile([1.0] * 8 + [small] * 120, 40)
        low, high = total(terms, terms)
        assert low <= Rationals.of(terms).sum() <= high <= low * (1 + 1e-12)


@shapes
@storages
def test_products_with_the_rows_are_within_their_radius(shape, stored):
    X, y, rng = cloud(shape, 2500)
    space, w, beta = Columns(stored(X)), np.array([1, -1, 1 / 3, -1 / 3]), rng.random(2500) * y
    assert holds(space.scores(w), row_products(X, w))
    assert holds(space.combination(Ball(beta, 0 * y)), row_combination(Rationals.of(beta), X))
    moved = Rationals.of(beta) + 2.0**-20 * np.sign(X[:, 0])
    assert holds(space.combination(Ball(beta, np.full(2500, 2.0**-20))), row_combination(moved, X))


@shapes
@storages
@pytest.mark.parametrize("form", FORMS, ids=lambda form: f"{form.loss}-{form.bias}")
def test_both_objectives_are_bounded(shape, stored, form):
    X, y, rng = cloud(shape, 40)
    weights = rng.choice([0, 0.3, 7], 40)
    exact = Problem(X, y, 0.7, weights, form)
    large = LargeProblem(stored(X), y, 0.7, weights, form)
    w, b, alpha = next(form.solutions(exact))
    for answer in (Answer(w, b, alpha), Answer(1.1 * w, b / 3, alpha + rng.normal(size=40) / 9)):
        primal = bounds.Primal(large, answer)
        assert holds(primal.margins, form.margins(exact, answer))
        for t in (0, 1e-3):
            low, high = primal.objective(t)
            assert low <= objective(exact, answer, form.margins(exact, answer) + t) <= high
            assert high <= low * (1 + 1e-5)
        lower = bounds.dual_bound(large, answer.alpha)
        # With the squared hinge the rationals round α first, which the second term allows for.
        due = dual_bound(exact, answer.alpha)
        assert lower <= max(0, due + (form.loss_function.power - 1) * abs(due) / 2**50)
        assert shape != "plain" or lower >= due * (1 - Fraction(1, 10**10))
        low, high = bounds.mismatch(large, Ball(answer.alpha, 0 * y), answer)
        assert low <= Rule(exact, None, Accuracy.EXACT).mismatch(answer) <= high


def test_a_feasible_alpha_is_in_the_ball():
    X, y, rng = cloud("plain", 3000)
    alpha = rng.random(3000)
    masses = {sign: Rationals.of(alpha[y == sign]).sum() for sign in (-1, 1)}
    shares = {sign: min(masses.values()) / mass for sign, mass in masses.items()}
    balanced = (Rationals.of(alpha) * shares[1]).where(y > 0, Rationals.of(alpha) * shares[-1])
    assert holds(bounds.feasible(LargeProblem(X, y, 1.0), alpha), balanced)


@storages
@pytest.mark.parametrize("shape", ["plain", "far", "collinear", "tiny", "holed"])
@pytest.mark.parametrize(
    "kernel",
    [Kernel(KernelName.RBF, 0.3), Kernel(KernelName.POLY, 0.3, 3, 0.1)],
    ids=["rbf", "poly"],
)
@mpmath.workdps(200)
def test_kernel_sums_are_bounded(stored, shape, kernel):
    X, y, rng = cloud(shape, 12)
    X[6:], beta = X[:6] * (1 + 1e-7), np.concatenate([y[:6], -y[:6]]) * 1e3 / 3
    rows = [mpmath.matrix(x) for x in X]

    def value(u, v):
        if kernel.name is KernelName.POLY:
            return (kernel.gamma * mpmath.fdot(u, v) + kernel.coef0) ** kernel.degree
        return mpmath.exp(-kernel.gamma * mpmath.fdot(u - v, u - v))

    K, space = (
        mpmath.matrix([[value(u, v) for v in rows] for u in rows]),
        Features(stored(X), kernel),
    )
    scores = K * mpmath.matrix(beta)
    for due, centre, radius in zip(scores, *space.scores(beta), strict=True):
        assert abs(due - centre) <= radius
    for doubt in (0, 1e-2):
        moved = mpmath.matrix(beta) + mpmath.matrix(doubt * rng.choice([-1, 1], 12))
        low, high = space.squared_norm(Ball(beta, np.full(12, doubt)))
        assert low <= mpmath.fdot(moved, K * moved) <= high


@pytest.mark.parametrize("w", [1e200, 1e308])
def test_an_overflow_bounds_nothing_wrongly(w):
    X, y, _ = cloud("far", 30)
    large = LargeProblem(X, y, 1.0, form=Formulation(Loss.SQUARED_HINGE))
    with np.errstate(all="ignore"):
        low, high = bounds.Primal(large, Answer(np.array([w, -w, w, -w]), 0.0)).objective()
        assert (low > 1e300, high) == (True, np.inf)
        assert bounds.dual_bound(large, np.full(30, w)) <= bracket(Problem(X, y, 1)).upper


def test_adding_b_to_a_small_score_is_charged_for():
    X, y, _ = cloud("plain", 30)
    answer = Answer(np.full(4, 1e-9), 1 / 3)
    margins = bounds.Primal(LargeProblem(X, y, 1.0), answer).margins
    assert holds(margins, Formulation().margins(Problem(X, y, 1), answer))


def test_a_high_power_magnifies_the_rounding_of_a_kernel_value():
    x = np.linspace(0.9, 1.1, 31)
    scores = Features(x[:, None], Kernel(KernelName.POLY, 0.9, 50, 0.1)).scores(np.eye(31)[0])
    for u, centre, radius in zip(
        map(Fraction, x), *(map(Fraction, s) for s in scores), strict=True
    ):
        assert abs((Fraction(0.9) * u * Fraction(x[0]) + Fraction(0.1)) ** 50 - centre) <= radius


def test_a_long_kernel_sum_is_bounded_where_every_addition_rounds_one_way():
    beta = np.array([1.0] * 8 + [0.99 * 2.0**-53] * 1000)
    scores = Features(np.zeros((len(beta), 1)), Kernel(KernelName.RBF, 1)).scores(beta)
    assert abs(Rationals.of(beta).sum() - Fraction(scores.centre[0])) <= scores.radius[0]
