"""The reference's other models, where the claims do not already hold them to exact values."""

import numpy as np
import pytest

from hingecheck.problems.worked import examples, worked
from hingecheck.reference import (
    hard_margin,
    interior_point,
    leave_one_out,
    one_vs_rest,
    perceptron,
    squared_loss,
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
    with pytest.raises(ValueError, match="one or two columns"):
        zero_one.minimise(np.eye(3), np.array([1, -1, 1]))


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
