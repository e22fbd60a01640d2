"""Each model as its paper states it, for cvxpy. It shares no mathematics with the judge."""

from itertools import combinations

import cvxpy as cp
import numpy as np

from hingecheck.kinds import Model


def textbook_minimum(problem, answer=None):
    """The least objective or, given an answer, its objective."""
    scale = cp.Variable(nonneg=True) if problem.form.model is Model.NU_SVC else cp.Constant(1)
    given = zip(np.atleast_2d(answer.w), answer.intercept.flat, strict=True) if answer else None
    form, X, y, power = problem.form, problem.features, problem.y, problem.form.loss_function.power
    weights = np.ones(problem.n) if problem.weights is None else problem.weights
    classes = sorted(set(y))
    if form.class_weight == "balanced":
        by_class = [weights.sum() / len(classes) / (weights[y == c].sum() or 1) for c in classes]
    else:
        by_class = [*(form.class_weight or ()), *[1] * problem.n]
    costs = problem.C * weights * np.array([by_class[classes.index(label)] for label in y])

    def line():
        w, b = cp.Variable(X.shape[1]), cp.Variable() if form.has_b else cp.Constant(0)
        if given:
            w, b = (scale * value for value in next(given))
        z = cp.hstack([w, form.b_weight * b / form.settings.get("intercept_scaling", 1)])
        l1 = form.settings.get("l1_ratio", 0)
        return X @ w + b, (1 - l1) * cp.sum_squares(z) / 2 + l1 * cp.norm1(z), b

    def binary(signs, costs):
        score, norm, _ = line()
        return norm + costs @ cp.pos(1 - cp.multiply(signs, score)) ** power

    if form.model in (Model.SVR, "nu-svr", Model.ONE_CLASS, Model.NU_SVC):
        score, norm, b = line()
    match form.model:
        case Model.C_SVC:
            total = binary(y, costs)
        case Model.SVR:
            total = norm + costs @ cp.pos(cp.abs(y - score) - form.epsilon) ** power
        case "nu-svr":
            tube = cp.Variable(nonneg=True)
            total = norm + form.nu * costs.sum() * tube + costs @ cp.pos(cp.abs(y - score) - tube)
        case Model.ONE_CLASS:
            costs = costs / (form.nu * problem.n) if form.averaged else costs
            total = norm + form.nu * costs.sum() * b + costs @ cp.pos(-score)
        case Model.NU_SVC:
            rho = scale  # by which an answer has been divided
            total = norm - form.nu * costs.sum() * rho + costs @ cp.pos(rho - cp.multiply(y, score))
        case Model.ONE_VS_ONE:
            pairs = combinations(classes, 2)
            total = sum(binary(2 * (y == i) - 1, costs * np.isin(y, (i, j))) for i, j in pairs)
        case Model.ONE_VS_REST:
            own = [
                (2 * (y == c) - 1, np.where(y == c, costs, problem.C * weights)) for c in classes
            ]
            total = sum(binary(signs, each) for signs, each in own if each[signs > 0].any())
        case Model.CRAMMER_SINGER:
            scores, norms, _ = zip(*(line() for _ in classes), strict=True)
            S, own = cp.vstack(scores).T, np.eye(len(classes))[y.astype(int)]
            losses = cp.max(S + 1 - own, axis=1) - cp.sum(cp.multiply(own, S), axis=1)
            total = sum(norms) + costs @ losses
    return cp.Problem(cp.Minimize(total)).solve(solver=cp.CLARABEL)
