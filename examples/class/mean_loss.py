"""It averages the losses, so it solves the problem for C/n."""

import cvxpy as cp


def fit(X, y, C):
    w, b = cp.Variable(X.shape[1]), cp.Variable()
    losses = cp.pos(1 - cp.multiply(y, X @ w + b))
    cp.Problem(cp.Minimize(cp.sum_squares(w) / 2 + C * cp.mean(losses))).solve(solver=cp.CLARABEL)
    return w.value, b.value


# Question 1: Because C is bigger.
