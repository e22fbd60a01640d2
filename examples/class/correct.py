"""The primal problem, handed to cvxpy."""

import cvxpy as cp


def fit(X, y, C):
    w, b = cp.Variable(X.shape[1]), cp.Variable()
    losses = cp.pos(1 - cp.multiply(y, X @ w + b))
    cp.Problem(cp.Minimize(cp.sum_squares(w) / 2 + C * cp.sum(losses))).solve(solver=cp.CLARABEL)
    return w.value, b.value


# Question 1: A larger C makes each unit of slack cost more, so the solver gives up margin to
# classify more rows with room to spare.
