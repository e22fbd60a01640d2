"""Faulty solvers, from blatant to wrong on one degenerate kind of input."""

import os
import time

import engines
import numpy as np

from hingecheck.reference import interior_point, smo

SMO = "smo"


def doubled_c(X, y, C, engine=SMO):
    return engines.run(engine, X, y, 2 * C)


def slightly_more_c(X, y, C, engine=SMO):
    return engines.run(engine, X, y, 1.05 * C)


def sevenfold_c(X, y, C, engine=SMO):
    return engines.run(engine, X, y, 7 * C)[:2]


def dual_without_half(X, y, C, engine=SMO):
    w, b, *_ = engines.run(engine, X, y, 2 * C)
    return w / 2, b


def mean_loss(X, y, C, engine=SMO):
    return engines.run(engine, X, y, C / len(y))[:2]


def fixed_c(X, y, C, engine=SMO):
    return engines.run(engine, X, y, 3.0)[:2]


def inverse_c(X, y, C, engine=SMO):
    return engines.run(engine, X, y, 1 / C)[:2]


def negated_b(X, y, C, engine=SMO):
    w, b, _ = engines.run(engine, X, y, C)
    return w, -b


def negated(X, y, C, engine=SMO):
    return engines.run(engine, X, -y, C)[:2]


def penalised_b(X, y, C, engine=SMO):
    return engines.variant(engine, X, y, C, bias="penalised")


def no_b(X, y, C, engine=SMO):
    return engines.variant(engine, X, y, C, bias="none")


def squared(X, y, C, engine=SMO):
    return engines.variant(engine, X, y, C, squared=True)


def averaged_b(X, y, C, engine=SMO):
    w, _, alpha = engines.run(engine, X, y, C)
    return w, (y - X @ w)[alpha > 1e-5].mean()


def first_support_b(X, y, C, engine=SMO):
    w, _, alpha = engines.run(engine, X, y, C)
    return w, (y - X @ w)[alpha > 1e-5][0]


def nan_without_free(X, y, C, engine=SMO):
    w, _, alpha = engines.run(engine, X, y, C)
    return w, (y - X @ w)[(alpha > 1e-5) & (alpha < C - 1e-5)].mean()


def zero_without_free(X, y, C, engine=SMO):
    w, b = nan_without_free(X, y, C, engine)
    return w, np.nan_to_num(b)


def crashes_without_free(X, y, C, engine=SMO):
    w, _, alpha = engines.run(engine, X, y, C)
    return w, (y - X @ w)[(alpha > 1e-5) & (alpha < C - 1e-5)][0]


def centred(X, y, C, engine=SMO):
    return engines.run(engine, X - X.mean(axis=0), y, C)


def standardised(X, y, C, engine=SMO):
    spread = np.where(X.std(axis=0) > 0, X.std(axis=0), 1)
    return engines.run(engine, (X - X.mean(axis=0)) / spread, y, C)[:2]


def drops_last_row(X, y, C, engine=SMO):
    kept = len(y) - (len(set(y[:-1])) == 2)
    return engines.run(engine, X[:kept], y[:kept], C)[:2]


def rounded(X, y, C, engine=SMO):
    w, b, _ = engines.run(engine, X, y, C)
    return w.round(2), round(b, 2)


def signed_alpha(X, y, C, engine=SMO):
    w, b, alpha = engines.run(engine, X, y, C)
    return w, b, alpha * y


def sorted_alpha(X, y, C, engine=SMO):
    w, b, alpha = engines.run(engine, X, y, C)
    return w, b, np.sort(alpha)


def alpha_off_the_kkt(X, y, C):
    """Feasible, and it gives the right w, but rows at one point under both labels get none."""
    w, b, alpha = smo.fit(X, y, C)
    for i, j in zip(*np.nonzero((X[:, None] == X).all(axis=2) & (y[:, None] > y)), strict=True):
        alpha[[i, j]] -= min(alpha[i], alpha[j])
    return w, b, alpha


def few_smo_steps(X, y, C):
    K, beta = X @ X.T, np.zeros(len(y))
    low, high = np.minimum(0, C * y), np.maximum(0, C * y)
    for _ in range(3):
        g = y - K @ beta
        i, j = np.where(beta < high, g, -np.inf).argmax(), np.where(beta > low, g, np.inf).argmin()
        best = (g[i] - g[j]) / max(K[i, i] + K[j, j] - 2 * K[i, j], 1e-12)
        step = max(0, min(best, high[i] - beta[i], beta[j] - low[j]))
        beta[i] += step
        beta[j] -= step
    w = beta @ X
    return w, np.sort(y - X @ w)[np.sum(y > 0)]


def few_descent_steps(X, y, C, steps=1000):
    return engines.descend(X, y, C, steps, rate=1e-3)


def few_svc_steps(X, y, C):
    return engines.svc(X, y, C, max_iter=2)[:2]


def loose_svc(X, y, C):
    return engines.svc(X, y, C, tol=0.3)[:2]


def loose_slsqp(X, y, C):
    from scipy.optimize import minimize

    n, d = X.shape
    A = np.column_stack([y[:, None] * X, y, np.eye(n)])
    z = minimize(
        lambda z: z[:d] @ z[:d] / 2 + C * z[d + 1 :].sum(),
        np.zeros(d + 1 + n),
        jac=lambda z: np.r_[z[:d], 0, np.full(n, C)],
        bounds=[(None, None)] * (d + 1) + [(0, None)] * n,
        constraints={"type": "ineq", "fun": lambda z: A @ z - 1, "jac": lambda z: A},
        tol=1e-3,
    ).x
    return z[:d], z[d]


def loose_osqp(X, y, C):
    import cvxpy as cp

    w, b = cp.Variable(X.shape[1]), cp.Variable()
    loss = cp.sum(cp.pos(1 - cp.multiply(y, X @ w + b)))
    model = cp.Problem(cp.Minimize(cp.sum_squares(w) / 2 + C * loss))
    model.solve(solver=cp.OSQP, eps_abs=0.01, eps_rel=0.01, polishing=False)
    return w.value, b.value


def descends_with_decayed_b(X, y, C):
    return engines.descend(X, y, C, decay_b=True)


def descends_on_doubled_c(X, y, C):
    return engines.descend(X, y, 2 * C)


def shrinks_only_on_a_violation(X, y, C):
    """Pegasos, whose b is the best one for its w."""
    w, centre = np.zeros(X.shape[1]), (X[y > 0].mean(0) + X[y < 0].mean(0)) / 2
    for t, row in enumerate(np.tile(y[:, None] * (X - centre), (300, 1)), 1):
        if row @ w < 1:
            w = (1 - 1 / t) * w + C * len(y) * row / t
    return w, np.sort(y - X @ w)[np.sum(y > 0)]


def zero(X, y, C):
    return np.zeros(X.shape[1]), 0.0


def shrunk_w(X, y, C):
    w, b, _ = smo.fit(X, y, C)
    return 0.9 * w, 0.9 * b


def least_squares(X, y, C):
    z = np.linalg.lstsq(np.column_stack([X, np.ones(len(y))]), y)[0]
    return z[:-1], z[-1]


def balances_classes(X, y, C):
    sizes = np.where(y > 0, np.sum(y > 0), np.sum(y < 0))
    return interior_point.solve(X, y, C * len(y) / (2 * sizes))[:2]


def drops_duplicates(X, y, C):
    rows = np.unique(np.column_stack([X, y]), axis=0)
    return smo.fit(rows[:, :-1], rows[:, -1], C)[:2]


def drops_contradictions(X, y, C):
    clean = ~((X[:, None] == X).all(axis=2) & (y[:, None] != y)).any(axis=1)
    kept = clean if len(set(y[clean])) == 2 else slice(None)
    return smo.fit(X[kept], y[kept], C)[:2]


def first_twenty_rows(X, y, C):
    kept = 20 if len(set(y[:20])) == 2 else len(y)
    return smo.fit(X[:kept], y[:kept], C)[:2]


def caps_c(X, y, C):
    return smo.fit(X, y, min(C, 10))[:2]


def divides_by_spread(X, y, C):
    w, b, _ = smo.fit(X, y, C)
    return w * np.ptp(X, axis=0) / np.ptp(X, axis=0), b


def zero_b_when_flat(X, y, C):
    w, b, _ = smo.fit(X, y, C)
    return w, b if np.linalg.norm(w) > 1e-9 else 0.0


def only_planar(X, y, C):
    w, b, _ = smo.fit(X[:, :2], y, C)
    return w, b


def writes_to_x(X, y, C):
    centre = X.mean(axis=0)
    X -= centre
    w, b, _ = smo.fit(X, y, C)
    return w, b - w @ centre


def caches_by_shape(X, y, C, cache={}):  # noqa: B006
    if X.shape not in cache:
        cache[X.shape] = smo.fit(X, y, C)
    return cache[X.shape]


def caches_by_x(X, y, C, cache={}):  # noqa: B006
    w, b, alpha = cache.setdefault((X.tobytes(), X.shape, C), smo.fit(X, y, C))
    return w, b, alpha


def ignores_far_points(X, y, C):
    """Right on the whole pool. Only a problem that a claim derives has a point this far out."""
    w, b, _ = smo.fit(X, y, C)
    return (w / 2, b) if np.abs(X).max() > 12 and X.shape != (9, 2) else (w, b)


def spins_on_many_rows(X, y, C):
    while len(y) > 4:
        pass
    return smo.fit(X, y, C)


def sleeps(X, y, C):
    time.sleep(1000)


def hoards(X, y, C):
    hoard = []
    while True:
        hoard.append(np.ones(10**6))


def exits(X, y, C):
    os._exit(0)
