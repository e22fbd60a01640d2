"""A solver with the commonest fault: w is right, and b is a mean over all the support vectors."""

from hingecheck.reference.smo import solve_dual


def fit(X, y, C):
    alpha, _ = solve_dual(X @ X.T, y, C)
    w = (alpha * y) @ X
    support = alpha > 1e-6
    return w, (y[support] - X[support] @ w).mean()
