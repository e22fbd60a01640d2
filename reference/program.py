"""The one program that nearly every SVM is, and an interior-point solver for it.

    minimise  ½‖w‖² + q·z + Σ c_g·max(0, max_j (r_gj − a_gj·z))^power     over z = (w, u)

Each group g pays for its worst piece j, and u is free. With a slack ξ_g for each group and a
multiplier α for each piece, the optimum is where

    (w, 0) + q = Σαa      Σ_j α_gj ≤ c_g      s = ξ + a·z − r      α·s = 0      α, s ≥ 0

and under power 2, Σ_j α_gj = 2c_g·ξ_g. The method is that of `interior_point`. An elastic net puts
(1 − l)·½‖w‖² + l·‖w‖₁ in the place of ½‖w‖².
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from hingecheck.reference import Array


@dataclass(frozen=True, eq=False)
class Program:
    A: Array  # the a, by group, piece and coordinate
    r: Array  # by group and piece
    costs: Array  # by group
    q: Array
    d: int  # how many coordinates of z are w
    power: int = 1
    l1_ratio: float = 0  # l

    def objective(self, z: Array) -> float:
        w, slack = z[: self.d], np.maximum(0, (self.r - self.A @ z).max(axis=1))
        penalty = (1 - self.l1_ratio) * w @ w / 2 + self.l1_ratio * abs(w).sum()
        return float(penalty + self.q @ z + self.costs @ slack**self.power)


def solve(program: Program, gap: float = 1e-13) -> tuple[Array, Array]:
    """The optimal z, and α by group and piece."""
    powers = np.full(len(program.costs), program.power)
    return (_solve_elastic_net if program.l1_ratio else _solve)(program, powers, gap)


def _solve_elastic_net(program: Program, powers: Array, gap: float) -> tuple[Array, Array]:
    """|w_k| is the worse of the pieces w_k and −w_k, so each weight is one more group."""
    (groups, pieces, unknowns), d, l1 = program.A.shape, program.d, program.l1_ratio
    # A piece that is always −1 fills the places that a group does not need.
    A = np.zeros((groups + d, max(pieces, 2), unknowns))
    r = np.full(A.shape[:2], -1.0)
    A[:groups, :pieces], r[:groups, :pieces] = program.A, program.r
    A[groups:, 0], A[groups:, 1], r[groups:, :2] = np.eye(d, unknowns), -np.eye(d, unknowns), 0
    ridge = 1 - l1 or 1
    costs = np.append(program.costs, np.full(d, l1)) / ridge
    whole = Program(A, r, costs, program.q / ridge, d if l1 < 1 else 0)
    z, alpha = _solve(whole, np.append(powers, np.ones(d, int)), gap)
    return z, ridge * alpha[:groups, :pieces]


def _solve(program: Program, powers: Array, gap: float) -> tuple[Array, Array]:
    counted, d = program.costs > 0, program.d
    A, r = program.A[counted], program.r[counted]
    # A free u absorbs part of w's columns, as a free b absorbs the mean of the rows.
    flat, shear = A.reshape(r.size, -1), np.eye(len(program.q))
    shear[d:, :d] = -np.linalg.lstsq(flat[:, d:], flat[:, :d])[0]
    # A move of u that changes no piece, as of every class's b alike, makes the equations singular.
    rank = np.linalg.matrix_rank(flat[:, d:]) if d < len(shear) else 0
    if d + rank < len(shear):
        moves = np.linalg.eigh(flat[:, d:].T @ flat[:, d:])[1][:, ::-1][:, :rank]
        shear = np.column_stack([shear[:, :d], shear[:, d:] @ moves])
    centred = Program(A @ shear, r, program.costs[counted], program.q @ shear, d)

    least, z, alpha = np.inf, np.zeros(len(shear)), np.zeros(program.r.shape)
    with suppress(np.linalg.LinAlgError):  # the best point so far is still the answer
        for point, multipliers, error in _central_path(centred, powers[counted]):
            if error < least:
                least, z, alpha[counted] = error, shear @ point, multipliers[:, : r.shape[1]]
            if least <= gap:
                break
    return z, alpha


def _central_path(program: Program, power: Array) -> Iterator[tuple[Array, Array, float]]:
    """Each iterate's z and α, and its duality gap relative to the size of the problem."""
    A, r, costs, q = program.A, program.r, program.costs, program.q
    if (power == 1).any():  # ξ ≥ 0 is one more piece. A squared ξ needs none, and gets ξ ≥ −1
        A, r = np.pad(A, ((0, 0), (0, 1), (0, 0))), np.column_stack([r, 1 - power])
    penalised = (np.arange(len(q)) < program.d).astype(float)
    z, xi = np.zeros(len(q)), np.maximum(r.max(axis=1), 0) + 1
    s, alpha = xi[:, None] - r, np.outer(costs, np.ones(r.shape[1]) / r.shape[1])
    for _ in range(200):
        pull = penalised * z + q - np.tensordot(alpha, A)
        unpaid = power * costs * xi ** (power - 1) - alpha.sum(axis=1)
        products = alpha * s
        size = penalised @ z**2 / 2 + abs(q @ z) + costs @ xi**power + 1e-6 * costs.min()
        infeasibility = (
            penalised @ pull**2 / 2 + (1 - penalised) @ abs(pull) + abs(unpaid * xi).sum()
        )
        yield z, alpha, (products.sum() + infeasibility) / size
        if products.sum() < 1e-17 * size:
            return

        newton = _Newton(A, penalised, alpha / s, 2 * costs * (power - 1))
        drift = xi[:, None] + A @ z - r - s
        # The predictor aims at 0. How far it gets sets the corrector's target.
        d_z, d_xi, d_alpha = newton.step(-alpha - alpha / s * drift, pull, unpaid)
        d_s = d_xi[:, None] + A @ d_z + drift
        length = _longest_step(s, d_s, alpha, d_alpha)
        reached = np.vdot(s + length * d_s, alpha + length * d_alpha) / products.sum()
        change = max(reached, 0.1) ** 3 * products.mean() - products - length * d_s * d_alpha
        d_z, d_xi, d_alpha = newton.step((change - alpha * drift) / s, pull, unpaid)
        d_s = (change - s * d_alpha) / alpha
        length = 0.99 * _longest_step(s, d_s, alpha, d_alpha)
        z, xi = z + length * d_z, xi + length * d_xi
        s, alpha = s + length * d_s, alpha + length * d_alpha


class _Newton:
    """The optimality conditions, linearised at one point, with each ξ eliminated."""

    def __init__(self, A: Array, penalised: Array, stiffness: Array, curvature: Array) -> None:
        self.penalised, self.stiffness, self.curvature = penalised, stiffness, curvature
        self.pieces = A.reshape(stiffness.size, -1)
        self.total = stiffness.sum(axis=1) + curvature
        self.mean = np.einsum("gj,gjk->gk", stiffness / self.total[:, None], A)
        self.centred = A - self.mean[:, None]
        weighted = (self.centred * np.sqrt(stiffness)[:, :, None]).reshape(stiffness.size, -1)
        self.matrix = weighted.T @ weighted + self.mean.T * curvature @ self.mean
        # The slight ridge keeps the matrix regular when few pieces are tight.
        self.matrix += np.diag(penalised + 1e-15 * self.matrix.diagonal() + 1e-300)

    def step(self, d_alpha: Array, pull: Array, unpaid: Array) -> tuple[Array, Array, Array]:
        """The step in z, ξ and α, from what α's step would be if z and ξ stood still."""
        d_z, d_xi = np.zeros(len(pull)), np.zeros(len(unpaid))
        # One pass solves the equations. The others remove what rounding left of it.
        for _ in range(3):
            lift = (d_alpha.sum(axis=1) - self.curvature * d_xi - unpaid) / self.total
            d_xi, d_alpha = d_xi + lift, d_alpha - self.stiffness * lift[:, None]
            unmet = d_alpha.ravel() @ self.pieces - self.penalised * d_z - pull
            rest = np.linalg.solve(self.matrix, unmet)
            d_z, d_xi = d_z + rest, d_xi - self.mean @ rest
            d_alpha = d_alpha - self.stiffness * (self.centred @ rest)
        return d_z, d_xi, d_alpha


def _longest_step(s: Array, d_s: Array, alpha: Array, d_alpha: Array) -> float:
    """The longest step, up to 1, that leaves s and α non-negative."""
    return float(1 / max(1, -(d_s / s).min(), -(d_alpha / alpha).min()))
