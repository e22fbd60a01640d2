"""A primal-dual interior-point solver, with Mehrotra's predictor-corrector steps.

With z = (w, b) and the rows aᵢ = yᵢ(xᵢ, 1), the optimum of 12.26 is where

    (w, 0) = Σαᵢaᵢ      α + μ = C      s = Az + ξ − 1      α·s = 0      μ·ξ = 0

and α, μ, s, ξ ≥ 0. Newton's method follows the path on which both products equal a target that
falls to 0. All but z can be eliminated, so a step solves d + 1 equations and costs O(nd²).
"""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from hingecheck.reference import Array


def fit(X: Array, y: Array, C: float) -> tuple[Array, float, Array]:
    """The optimal (w, b, α)."""
    return solve(X, y, np.full(len(y), float(C)))


def solve(
    X: Array, y: Array, costs: Array, *, intercept: bool = True, gap: float = 1e-13
) -> tuple[Array, float, Array]:
    """The optimal (w, b, α) with a positive cost for each row, and b = 0 without an intercept."""
    n, d = X.shape
    # A free b absorbs any shift, and centred rows make better conditioned equations.
    centre = X.mean(axis=0, dtype=float) if intercept else np.zeros(d)
    A = np.ones((n, d + intercept), order="F")
    A[:, :d] = X - centre
    A *= y[:, None]

    # Rounding spoils the last steps, so keep the best point seen and not the last.
    least = np.inf
    with suppress(np.linalg.LinAlgError):  # it may even make their equations singular
        for z, alpha, error in _central_path(A, costs, d):
            if error < least:
                least, w, b, best_alpha = error, z[:d], z[d:].sum(), alpha
            if least <= gap:
                break
    return w, float(b - w @ centre), best_alpha


def _central_path(A: Array, costs: Array, d: int) -> Iterator[tuple[Array, Array, float]]:
    """Each iterate's z and α, and its duality gap relative to its objective."""
    n, size = A.shape
    penalised = (np.arange(size) < d).astype(float)
    z = np.zeros(size)
    primal = np.ones((2, n))  # s and ξ
    dual = np.array([costs, costs]) / 2  # α and μ
    for _ in range(200):
        (s, xi), alpha = primal, dual[0]
        residual = penalised * z - alpha @ A
        products = primal * dual
        objective = z[:d] @ z[:d] / 2 + costs @ xi
        infeasibility = residual[:d] @ residual[:d] / 2 + np.abs(residual[d:]).sum()
        yield z, alpha, (products.sum() + infeasibility) / objective
        if products.sum() < 1e-17 * objective:
            return

        newton = _SvmNewton(A, penalised, primal, dual, residual, A @ z + xi - 1 - s)
        # The predictor aims at 0. How far it gets sets the corrector's target.
        _, d_primal, d_dual = newton.step(-products, passes=1)
        length = _longest_step(primal, d_primal, dual, d_dual)
        reached = np.vdot(primal + length * d_primal, dual + length * d_dual) / products.sum()
        target = reached**3 * products.mean()
        change = target - products - length * d_primal * d_dual
        d_z, d_primal, d_dual = newton.step(change, passes=2)
        length = 0.99 * _longest_step(primal, d_primal, dual, d_dual)
        z, primal, dual = z + length * d_z, primal + length * d_primal, dual + length * d_dual


class _SvmNewton:
    """The optimality conditions, linearised at one point."""

    def __init__(
        self, A: Array, penalised: Array, primal: Array, dual: Array, residual: Array, drift: Array
    ) -> None:
        self.A, self.penalised, self.dual = A, penalised, dual
        self.residual, self.drift = residual, drift
        self.ratios = primal / dual
        self.stiffness = 1 / (self.ratios[0] + self.ratios[1])
        weighted = A * np.sqrt(self.stiffness)[:, None]
        self.matrix = weighted.T @ weighted
        # The slight ridge keeps the matrix regular when few rows lie on the margin.
        self.matrix += np.diag(penalised + 1e-15 * self.matrix.diagonal())

    def step(self, change: Array, passes: int) -> tuple[Array, Array, Array]:
        """The step in z, (s, ξ) and (α, μ) that adds `change` to the products α·s and μ·ξ."""
        change = change / self.dual
        d_z = np.zeros(len(self.penalised))
        d_alpha = self.stiffness * (change[0] - change[1] - self.drift)
        # One pass solves the equations. A second removes what rounding left of the first.
        for _ in range(passes):
            unmet = d_alpha @ self.A - self.penalised * d_z - self.residual
            rest = np.linalg.solve(self.matrix, unmet)
            d_z, d_alpha = d_z + rest, d_alpha - self.stiffness * (self.A @ rest)
        d_dual = np.array([d_alpha, -d_alpha])
        return d_z, change - self.ratios * d_dual, d_dual


def _longest_step(primal: Array, d_primal: Array, dual: Array, d_dual: Array) -> float:
    """The longest step, up to 1, that leaves every variable non-negative."""
    return float(1 / max(1, -(d_primal / primal).min(), -(d_dual / dual).min()))
