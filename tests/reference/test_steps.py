"""The reference's Newton methods take the steps that they describe.

A spoilt step often still ends at the optimum, so the answers alone cannot show it. Here each method
runs beside a plain one, which eliminates nothing and solves all the equations at once.
"""

from itertools import islice

import numpy as np
import pytest
from scipy.optimize import brentq
from scipy.special import expit

from hingecheck.reference import family, interior_point, logistic, losses, program, squared_hinge
from hingecheck.reference.primal import margins
from hingecheck.reference.program import Program

rng = np.random.default_rng(0)
X, Y, COSTS = rng.normal(size=(9, 2)), np.resize([1.0, -1], 9), rng.uniform(0.5, 3, 9)
X[:, 0] += Y
ROWS = Y[:, None] * np.column_stack([X, np.ones(9)])
BINARY = Program(ROWS[:, None], np.ones((9, 1)), COSTS, np.zeros(3), 2)
SVR = family.regression(X, 3 * X[:, 1] + Y, COSTS, 1.5)
PROGRAMS = {
    "binary": BINARY,
    "svr": SVR,
    "svr-squared": Program(SVR.A, SVR.r, COSTS, SVR.q, SVR.d, power=2),
    "one-class": family.one_class(X + 2, COSTS, 0.3),
    "nu": family.nu_classification(X, Y, COSTS, 0.6),
}


def plain_path(p, first_xi, first_s=None, least_reached=0, least_size=0):
    """Mehrotra's method for ½xᵀQx + c·x subject to s = Gx − h ≥ 0, with x = (z, ξ)."""
    A, r, n, k = p.A, p.r, len(p.costs), len(p.q)
    if p.power == 1:
        A, r = np.concatenate([A, 0 * A[:, :1]], axis=1), np.column_stack([r, np.zeros(n)])
    m, own_xi = r.size, np.repeat(np.eye(n), r.shape[1], axis=0)
    G, h = np.hstack([A.reshape(m, k), own_xi]), r.ravel()
    Q = np.diag([*(np.arange(k) < p.d), *(2 * p.costs * (p.power == 2))])
    c = np.append(p.q, p.costs * (p.power == 1))
    x, alpha = np.append(np.zeros(k), first_xi), own_xi @ p.costs / r.shape[1]
    s = G @ x - h if first_s is None else np.full(m, first_s)

    def newton(change):
        equations = np.block(
            [
                [Q, 0 * G.T, -G.T],
                [G, -np.eye(m), np.zeros((m, m))],
                [0 * G, np.diag(alpha), np.diag(s)],
            ]
        )
        step = np.linalg.solve(equations, np.concatenate([-residual, h + s - G @ x, change]))
        d_x, d_s, d_alpha = np.split(step, [k + n, k + n + m])
        return d_x, d_s, d_alpha, 1 / max(1, *(-d_s / s), *(-d_alpha / alpha))

    while True:
        residual = Q @ x + c - alpha @ G
        in_w, in_u, in_xi = np.split(residual, [p.d, k])
        gap = alpha @ s + in_w @ in_w / 2 + sum(abs(in_u)) + abs(in_xi) @ abs(x[k:])
        size = x @ Q @ x / 2 + abs(p.q @ x[:k]) + c[k:] @ x[k:] + least_size
        yield x[:k], alpha.reshape(r.shape), gap / size
        _, d_s, d_alpha, length = newton(-alpha * s)
        reached = (s + length * d_s) @ (alpha + length * d_alpha) / (alpha @ s)
        target = max(reached, least_reached) ** 3 * (alpha @ s) / m
        d_x, d_s, d_alpha, length = newton(target - alpha * s - length * d_s * d_alpha)
        x, s, alpha = (v + 0.99 * length * d for v, d in ((x, d_x), (s, d_s), (alpha, d_alpha)))


def require_the_same_start(path, plain):
    for ours, theirs in islice(zip(path, plain, strict=True), 6):
        for found, expected in zip(ours, theirs, strict=True):
            assert found == pytest.approx(expected, rel=1e-8, abs=1e-11)


def test_the_interior_point_method_takes_mehrotras_steps():
    plain = ((z, alpha[:, 0], gap) for z, alpha, gap in plain_path(BINARY, np.ones(9), first_s=1.0))
    require_the_same_start(interior_point._central_path(ROWS, COSTS, 2), plain)


@pytest.mark.parametrize("name", PROGRAMS)
def test_the_one_program_takes_mehrotras_steps(name):
    p = PROGRAMS[name]
    first_xi = p.r.max(axis=1).clip(0) + 1
    plain = plain_path(p, first_xi, least_reached=0.1, least_size=1e-6 * COSTS.min())
    require_the_same_start(program._central_path(p, np.full(len(p.costs), p.power)), plain)


@pytest.mark.parametrize("unit", [2.0**-12, 1, 2.0**12])
def test_a_path_ends_as_soon_as_rounding_is_all_that_is_left(unit):
    """In any unit: a C that is unit² times as large makes P unit² times as large."""
    A, costs = ROWS / [unit, unit, 1], COSTS * unit**2
    paths = (
        interior_point._central_path(A, costs, 2),
        program._central_path(Program(A[:, None], BINARY.r, costs, BINARY.q, 2), np.ones(9, int)),
    )
    for path in paths:
        gaps = [gap for *_, gap in path]
        assert min(gaps) < 1e-13 and len(gaps) <= 14


@pytest.mark.parametrize(
    ("errors", "kept"),
    [([9, 1e-3, 1e-3, 1, np.nan], 1), ([9, 1e-12, 1e-13, 0], 2), ([9, 1e-14, 0], 1)],
    ids=["spoilt-by-rounding", "at-the-gap", "below-the-gap"],
)
def test_the_first_point_within_the_gap_is_kept_or_else_the_best(monkeypatch, errors, kept):
    def path(shape):
        return lambda *_: ((np.full(3, k), np.full(shape, k), e) for k, e in enumerate(errors))

    monkeypatch.setattr(interior_point, "_central_path", path(9))
    monkeypatch.setattr(program, "_central_path", path((9, 2)))
    assert set(interior_point.solve(X, Y, COSTS)[2]) == set(program.solve(BINARY)[1].flat) == {kept}


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_programs_objective_meets_its_dual(name):
    p = PROGRAMS[name]
    z, alpha = program.solve(p)
    w = (np.tensordot(alpha, p.A) - p.q)[: p.d]
    squares = (alpha.sum(axis=1) ** 2 / (4 * p.costs)).sum() * (p.power == 2)
    assert p.objective(z) == pytest.approx(np.vdot(alpha, p.r) - w @ w / 2 - squares, rel=1e-9)


def test_a_program_is_unmoved_by_a_far_origin_an_idle_coordinate_and_a_group_without_cost():
    z, alpha = program.solve(BINARY)
    far = np.column_stack([Y[:, None] * (X + 1e7), Y, 0 * Y])
    A, costs = np.vstack([far, 5 * far[:1]])[:, None], np.append(COSTS, 0)
    found, pulls = program.solve(Program(A, np.ones((10, 1)), costs, np.zeros(4), 2))
    assert far @ found == pytest.approx(ROWS @ z, abs=1e-6)
    assert pulls[:, 0] == pytest.approx([*alpha[:, 0], 0], abs=1e-6)


def gradients_met(monkeypatch, solve):
    """The gradient at each point from which a Newton step is taken."""
    met, linear_solve = [], np.linalg.solve
    with monkeypatch.context() as patch:
        patch.setattr(np.linalg, "solve", lambda H, g: met.append(g) or linear_solve(H, g))
        solve()
    return np.array(met)


def awkward(seed):
    """Rows of very different lengths, on which a whole Newton step can overshoot."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(9, 2)) * np.exp(1.5 * rng.normal(size=(9, 1)))
    return X - X.mean(axis=0), np.where(X[:, 0] > np.median(X[:, 0]), 1.0, -1.0)


def test_the_squared_hinge_goes_to_the_lowest_point_of_each_newton_step(monkeypatch):
    shortened = 0
    for X, y in map(awkward, range(12)):
        A, costs, w_only = y[:, None] * np.column_stack([X, np.ones(9)]), 30 * COSTS, [1, 1, 0]

        def gradient(z, A=A, costs=costs, w_only=w_only):
            return z * w_only - 2 * costs * losses.hinge(A @ z) @ A

        z = np.zeros(3)
        for met in gradients_met(monkeypatch, lambda: squared_hinge.solve(X, y, costs)):  # noqa: B023
            assert met == pytest.approx(gradient(z), abs=1e-6) and abs(met).max() > 1e-6
            step = -np.linalg.solve(np.diag(w_only) + 2 * A.T * costs * (A @ z < 1) @ A, met)
            if gradient(z + step) @ step > 1e-9:
                step *= brentq(lambda t, z=z, s=step: gradient(z + t * s) @ s, 0, 1, xtol=1e-15)
                shortened += 1
            z = z + step
        assert gradient(z) == pytest.approx(0, abs=1e-6)
    assert shortened >= 5


def test_the_logistic_fit_halves_a_long_step_until_it_stops_short_of_the_lowest_point(monkeypatch):
    halved = 0
    for X, y in map(awkward, range(40)):
        A, C, w_only = y[:, None] * np.column_stack([X, np.ones(9)]), 1e5, [1, 1, 0]

        def chance(z, A=A):
            return expit(-A @ z)

        z = np.zeros(3)
        for met in gradients_met(monkeypatch, lambda: logistic.fit(X, y, C)):  # noqa: B023
            assert met == pytest.approx(z * w_only - C * chance(z) @ A, abs=1e-6)
            step = -np.linalg.solve(np.diag(w_only) + C * A.T * chance(z) * chance(-z) @ A, met)
            for _ in range(int(np.ceil(np.log2(2 * abs(A @ step).max() + 1e-99)))):
                if ((z + step) * w_only - C * chance(z + step) @ A) @ step > 0:
                    step, halved = step / 2, halved + 1
            z = z + step
        assert margins(X, y, *logistic.fit(X, y, C)[:2]) == pytest.approx(A @ z, rel=1e-8)
    assert halved >= 5
