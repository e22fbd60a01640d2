"""Right solvers on different engines, for the planted ones to build on."""

import numpy as np

from hingecheck.reference import interior_point, smo, squared_hinge

ENGINES = {"interior-point": interior_point.fit, "smo": smo.fit}


def svc(X, y, C, **settings):
    from sklearn.svm import SVC

    model = SVC(kernel="linear", C=C, **settings).fit(X, y)
    alpha = np.zeros(len(y))
    alpha[model.support_] = np.abs(model.dual_coef_[0])
    return model.coef_[0], model.intercept_[0], alpha


def run(engine, X, y, C):
    return (ENGINES | {"svc": svc})[engine](X, y, C)


def variant(engine, X, y, C, squared=False, bias="free"):
    """The other formulations: by our Newton methods, or by coordinate ascent on the dual."""
    rows = np.column_stack([X, np.ones(len(y))]) if bias == "penalised" else X
    if engine == "interior-point":
        solve = squared_hinge.solve if squared else interior_point.solve
        w, b, _ = solve(rows, y, np.full(len(y), C), intercept=bias == "free")
    else:
        # The squared hinge is a hard margin with 1/2C added to the Gram matrix's diagonal. Without
        # a b, mirror every row into the other class: the optimal b is then 0, and C counts twice.
        if bias != "free":
            rows, y, C = np.vstack([rows, -rows]), np.append(y, -y), C / 2
        K = rows @ rows.T + (np.eye(len(y)) / (2 * C) if squared else 0)
        alpha, b = smo.solve_dual(K, y, 1e9 if squared else C)
        w, b = (alpha * y) @ rows, b if bias == "free" else 0.0
    return (w[:-1], w[-1]) if bias == "penalised" else (w, b)


def descend(X, y, C, steps=1500, rate=None, decay_b=False, squared=False):
    """The best point of subgradient descent, with steps of 1/√t unless a rate is given."""
    A = y[:, None] * np.column_stack([X, np.ones(len(y))])
    penalised = np.append(np.ones(X.shape[1]), decay_b)
    z, best, least = np.zeros(A.shape[1]), None, np.inf
    for t in range(1, steps + 1):
        slack = np.maximum(0, 1 - A @ z)
        value = penalised @ z**2 / 2 + C * (slack @ slack if squared else slack.sum())
        if value < least:
            least, best = value, z
        gradient = penalised * z - C * (2 * slack if squared else slack > 0) @ A
        z = z - (rate or 1 / (C * len(y) * np.sqrt(t))) * gradient
    return best[:-1], best[-1]
