"""The reference's other models, where the claims do not already hold them to exact values."""

from dataclasses import replace

import numpy as np
import pytest

from hingecheck.problems.pool import pool
from hingecheck.problems.worked import examples, worked
from hingecheck.reference import (
    family,
    hard_margin,
    interior_point,
    leave_one_out,
    logistic,
    losses,
    one_vs_rest,
    oracle,
    perceptron,
    program,
    smo,
    squared_hinge,
    squared_loss,
    subgradient,
    zero_one,
)
from hingecheck.reference.primal import margins

NINE = worked("nine-c-1")


@pytest.mark.parametrize("seed", range(5))
def test_the_zero_one_line_makes_its_errors_and_no_random_line_makes_fewer(seed):
    rng = np.random.default_rng(seed)
    X, y = rng.normal(size=(14, 2)), rng.choice((-1.0, 1.0), 14)
    errors, w, b = zero_one.minimise(X, y)
    assert errors == np.sum(margins(X, y, w, b) <= 0)
    lines = rng.normal(size=(3, 20_000))
    assert errors <= np.sum(y[:, None] * (X @ lines[:2] + lines[2]) <= 0, axis=0).min()


def test_the_zero_one_search_refuses_three_columns():
    with pytest.raises(ValueError, match="one or two columns, and X has 3"):
        zero_one.minimise(np.eye(4, 3), np.array([1, -1, 1, 1]))


@pytest.mark.parametrize("C", [0.01, 1, 100])
def test_the_squared_fit_is_stationary(C):
    w, b = squared_loss.fit(NINE.X, NINE.y, C)
    pulls = 2 * C * (NINE.y - NINE.X @ w - b)
    assert np.allclose(pulls @ NINE.X, w) and np.isclose(pulls.sum(), 0)


@pytest.mark.parametrize("scale", [1e-6, 1, 1e6])
def test_the_hard_margin_is_found_at_any_scale(scale):
    eight = worked("eight-c-1")
    w, b, _ = hard_margin.fit(eight.X * scale, eight.y)
    assert np.allclose([*w * scale, b], [1, 0, -2], atol=1e-6)


def test_inseparable_data_is_refused():
    with pytest.raises(ValueError, match="no hard margin"):
        hard_margin.fit(NINE.X, NINE.y)
    with pytest.raises(ValueError, match="No separator"):
        perceptron.fit(NINE.X, NINE.y, passes=50)


def test_one_vs_rest_predicts_three_corners():
    X, labels = np.array([[0.0, 4], [-4, -2], [4, -2]]), np.array(["up", "left", "right"])
    assert list(one_vs_rest.predict(*one_vs_rest.fit(X, labels, 1), X)) == list(labels)


@pytest.mark.parametrize("name", [name for name in examples() if "folds" in examples()[name]])
def test_held_out_margins_are_as_recorded(name):
    problem, folds = worked(name), examples()[name]["folds"]
    recorded = [fold["held_out_margin_range"] if fold else [-np.inf] * 2 for fold in folds]
    found = leave_one_out.held_out_margins(problem.X, problem.y, problem.C, interior_point.fit)
    assert np.allclose(found, np.array(recorded, dtype=float), atol=1e-5)


def test_the_leave_one_out_counts_on_the_tetrahedron():
    fit = worked("tetrahedron")
    w, _, alpha = interior_point.fit(fit.X, fit.y, fit.C)
    assert leave_one_out.forced_errors(fit.X, fit.y, fit.C, interior_point.fit) == 4
    assert leave_one_out.support_bound(fit.X, alpha, fit.C) == 4
    assert leave_one_out.xi_alpha_bound(fit.X, fit.y, w, alpha) == 4
    assert leave_one_out.radius_margin_bound(fit.X, w) == pytest.approx(8)


SAMPLE = pool(0)[:40]


def counting(monkeypatch, owner, name):
    """The calls that a function gets from now on."""
    calls, function = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *given: calls.append(given) or function(*given))
    return calls


def solve_with_costs(solve):
    return lambda X, y, C: solve(X, y, np.full(len(y), C))


@pytest.mark.parametrize(
    ("fit", "owner", "step", "most"),
    [
        (interior_point.fit, np.linalg, "solve", 1420),
        (smo.fit, smo, "_ascend", 245),
        (logistic.fit, losses, "logistic", 970),
        (solve_with_costs(squared_hinge.solve), np.linalg, "solve", 95),
    ],
    ids=["interior-point", "smo", "logistic", "squared-hinge"],
)
def test_a_solver_takes_few_steps(monkeypatch, fit, owner, step, most):
    """A spoilt Newton step often still ends at the optimum, so only the count can show it."""
    steps = counting(monkeypatch, owner, step)
    for problem in SAMPLE:
        fit(problem.X, problem.y, problem.C)
    assert len(steps) <= most


@pytest.mark.parametrize("intercept", [True, False])
def test_the_squared_hinge_fit_is_stationary(intercept):
    for problem in SAMPLE:
        X, y, costs = problem.X, problem.y, problem.C * (1 + np.arange(problem.n) % 3)
        w, b, alpha = squared_hinge.solve(X, y, costs, intercept=intercept)
        assert np.allclose(alpha, 2 * costs * losses.hinge(margins(X, y, w, b)), atol=1e-7)
        assert np.allclose((alpha * y) @ X, w, atol=1e-7)
        assert np.isclose(alpha @ y, 0, atol=1e-7) if intercept else b == 0


@pytest.mark.parametrize("power", [1, 2])
@pytest.mark.parametrize("intercept", [True, False])
def test_the_oracle_agrees_on_costs_by_row_and_on_both_losses(intercept, power):
    X, y, costs = NINE.X + 1, NINE.y, np.arange(1, 10) / 4
    solve = {1: interior_point.solve, 2: squared_hinge.solve}[power]
    w, b, alpha, slack = oracle.constrained(X, y, costs, intercept=intercept, power=power)
    assert np.allclose(w, solve(X, y, costs, intercept=intercept)[0], atol=1e-6)
    assert np.allclose(slack, losses.hinge(margins(X, y, w, b)), atol=1e-5)
    assert np.allclose((alpha * y) @ X, w, atol=1e-6) and (intercept or b == 0)


@pytest.mark.parametrize("fit", [interior_point.fit, smo.fit, oracle.fit, logistic.fit])
def test_a_solver_is_unmoved_by_a_far_origin_and_a_change_of_unit(fit):
    w, b, _ = fit(NINE.X, NINE.y, 10)
    for unit in (1e-4, 1e4):
        X = (NINE.X + 1e6) * unit
        found = margins(X, NINE.y, *fit(X, NINE.y, 10 / unit**2)[:2])
        assert np.allclose(found, margins(NINE.X, NINE.y, w, b), atol=1e-5)


def test_subgradient_descent_takes_shrinking_steps_and_keeps_the_best_point():
    """On this pair the subgradient is (w − 6C, 0) until w = 1/3, and (w, 0) past that."""
    X, y = np.array([[2.0], [8]]), np.array([-1.0, 1])
    visited = np.cumsum([0, 1, -1 / 2**0.5, 1 / 3**0.5, -1 / 4**0.5, 1 / 5**0.5]) / 2
    for steps, best in ((1, 0), (2, 1), (3, 1), (4, 3), (5, 3), (6, 5)):
        w, b = subgradient.fit(X, y, 1, steps)
        assert np.allclose([*w, b], [visited[best], -5 * visited[best]])


def test_a_step_of_subgradient_descent_has_length_one_half_in_w_and_b_together():
    X, y = np.array([[-3.0], [1], [2]]), np.array([-1.0, 1, 1])
    w, b = subgradient.fit(X, y, 2, steps=2)
    assert np.allclose([*w, b], np.array([6, 1]) / 37**0.5 / 2)


def test_subgradient_descent_stops_where_the_subgradient_vanishes():
    w, b = subgradient.fit(np.zeros((2, 1)), np.array([-1.0, 1]), 1)
    assert (*w, b) == (0, 0)


@pytest.mark.parametrize(
    ("x", "y", "line"),
    [
        ([0.25, 0.5, 2.5, 3], [-1, 1, -1, 1], (1, 1, -2.75)),  # a wider gap than at 0.375
        ([3, 2.25, 1.5, 0], [-1, 1, -1, 1], (1, -1, 0.75)),
        ([0, 1], [1, 1], (0, 0, 1)),
        ([0, 0], [-1, 1], (1, 0, 1)),
        ([0] * 7, [1, 1, 1, -1, -1, -1, -1], (3, 0, -1)),
        ([0, 3, 4, 5], [-1, 1, -1, 1], (1, 1, -1.5)),
        ([0, 1, 2], [-1, 1, -1], (1, 0, -1)),  # no line beats the constant rule
    ],
)
def test_of_the_best_zero_one_lines_the_search_takes_the_widest_gap(x, y, line):
    errors, w, b = zero_one.minimise(np.array(x, float)[:, None], np.array(y))
    assert (errors, *w, b) == line


def test_the_hard_margin_is_found_when_the_classes_nearly_touch():
    X, y = np.array([[-1.0], [-1e-4], [1e-4], [1]]), np.array([-1.0, -1, 1, 1])
    w, b, _ = hard_margin.fit(X + 1000, y)
    assert np.allclose([*w, b], [1e4, -1e7], rtol=1e-5)


def test_a_relatives_alpha_is_feasible_gives_its_w_and_sits_on_the_rows_that_pay():
    X, y = NINE.X @ [[1, 0.5], [0.25, 1]] + 3, NINE.y
    w, b, alpha = family.fit_svr(X, y, 0.5, 0.25)
    miss = y - X @ w - b
    assert np.allclose([*(alpha @ X), alpha.sum()], [*w, 0], atol=1e-6)
    require_kkt(abs(alpha), 0.25 - abs(miss), 0.5)
    assert np.all(alpha * miss > -1e-6)

    w, b, alpha = family.fit_one_class(X, 0.4)
    assert np.allclose([*(alpha @ X), alpha.sum()], [*w, 0.4 * 9], atol=1e-6)
    require_kkt(alpha, X @ w + b, 1)

    w, b, alpha = family.fit_nu_svc(X, y, 0.6)
    assert np.allclose([*(alpha * y @ X), alpha @ y], [*w, 0], atol=1e-6)
    require_kkt(alpha, margins(X, y, w, b) - 1, alpha.sum() / (0.6 * 9))


def require_kkt(alpha, room, C):
    assert (room > 1e-5).any() and np.allclose(alpha[room > 1e-5], 0, atol=1e-6)
    assert (room < -1e-5).any() and np.allclose(alpha[room < -1e-5], C, atol=1e-6)


@pytest.mark.parametrize("C", [0.1, 10])
def test_with_two_classes_the_relatives_for_several_are_the_binary_svm(C):
    X, y = NINE.X @ [[1, 0.5], [0.25, 1]] + 3, NINE.y
    W, b = family.fit_one_vs_one(X, -y, C)
    assert np.allclose(np.hstack([W[0], b]), np.hstack(interior_point.fit(X, y, C)[:2]))
    # Each class takes half of w, which halves the norm's share of the objective.
    W, b = family.fit_crammer_singer(X, (y > 0).astype(int), C / 2)
    assert np.allclose([-2 * W[0], 2 * W[1]], interior_point.fit(X, y, C)[0], atol=1e-6)
    assert len(b) == 2


@pytest.mark.parametrize(("class_weight", "factors"), [((2, 3), (2, 3)), ("balanced", (2, 2 / 3))])
def test_a_weighted_row_counts_as_so_many_copies(class_weight, factors):
    X, y = np.array([[0.0], [3], [1], [2], [4]]), np.array([-1.0, -1, 1, 1, 1])
    weights, C = np.array([2, 0, 3, 1, 2]), 0.01
    w, _, alpha = family.fit_class_weighted(X, y, C, class_weight, weights * 1.0)
    copies, labels = X.repeat(weights, axis=0), y.repeat(weights)
    right = interior_point.solve(copies, labels, C * np.where(labels < 0, *factors))[0]
    assert w == pytest.approx(right) and alpha[1] == 0


def test_nu_regression_finds_the_width_of_its_tube():
    """With one x and a small ν, the tube just holds the targets 1 and 5."""
    tube = family.nu_regression(np.zeros((2, 1)), np.array([1.0, 5]), np.ones(2), 0.5)
    assert np.allclose(program.solve(tube)[0], [0, 3, 2], atol=1e-6)


def test_an_elastic_net_mixes_its_two_penalties():
    plain = family.classification(np.array([[1.0]]), np.array([-1.0]), np.ones(1))
    mixed = replace(plain, l1_ratio=0.25)
    assert mixed.objective(np.array([-4.0, 0])) == 0.75 * 8 + 0.25 * 4
