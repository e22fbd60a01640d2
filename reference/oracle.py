"""The same problem handed to cvxpy, as two separate models.

cvxpy's default solver is too loose to judge by, and any solver suffers from bad scaling. So both
models go to Clarabel at 1e-12, on centred rows scaled to radius 1. Dividing X by R multiplies w by
R and C by R², and changes no margin.
"""

import warnings

import cvxpy as cp
import numpy as np

from hingecheck.reference import Array


def fit(X: Array, y: Array, C: float) -> tuple[Array, float, Array]:
    """The optimal (w, b, α), from the constrained form."""
    w, b, alpha, _ = constrained(X, y, C)
    return w, b, alpha


def constrained(
    X: Array, y: Array, C: float | Array, *, intercept: bool = True, power: int = 1
) -> tuple[Array, float, Array, Array]:
    """(w, b, α, ξ) from 12.26. C may differ by row, and power 2 squares the slacks."""
    rows, centre, radius = _normalised(X, intercept)
    w, b, slack = cp.Variable(X.shape[1]), cp.Variable(), cp.Variable(len(y))
    clears_margin = cp.multiply(y, rows @ w + b) >= 1 - slack
    constraints = [clears_margin, slack >= 0] + ([] if intercept else [b == 0])
    loss = cp.sum(cp.multiply(C * radius**2, slack**power))
    _solve(cp.Problem(cp.Minimize(cp.sum_squares(w) / 2 + loss), constraints))
    weights = w.value / radius
    bias = float(b.value - weights @ centre) if intercept else 0.0
    return weights, bias, clears_margin.dual_value / radius**2, slack.value


def unconstrained(X: Array, y: Array, C: float) -> tuple[Array, float]:
    """(w, b) from 12.31."""
    rows, centre, radius = _normalised(X, intercept=True)
    w, b = cp.Variable(X.shape[1]), cp.Variable()
    loss = cp.sum(cp.pos(1 - cp.multiply(y, rows @ w + b)))
    _solve(cp.Problem(cp.Minimize(cp.sum_squares(w) / 2 + C * radius**2 * loss)))
    weights = w.value / radius
    return weights, float(b.value - weights @ centre)


def _normalised(X: Array, intercept: bool) -> tuple[Array, Array, float]:
    centre = X.mean(axis=0) if intercept else np.zeros(X.shape[1])
    radius = float(np.linalg.norm(X - centre, axis=1).max()) or 1.0
    return (X - centre) / radius, centre, radius


def _solve(model: cp.Problem) -> None:
    # Clarabel warns when it stops just short of 1e-12. Callers bracket the answer themselves.
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        model.solve(solver=cp.CLARABEL, tol_gap_abs=1e-12, tol_gap_rel=1e-12, tol_feas=1e-12)
    if model.status not in (cp.OPTIMAL, cp.OPTIMAL_INACCURATE):
        raise cp.SolverError(f"Clarabel reports {model.status}")
