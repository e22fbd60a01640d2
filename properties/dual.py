"""The dual and the KKT conditions.

Each row has a multiplier α, the force with which it pulls on w. The duality gap is a sum of terms
that are never negative, and the KKT conditions say that each of them is zero.
"""

from itertools import product
from random import Random

import numpy as np

from hingecheck.claims.claim import Claim, Status
from hingecheck.claims.law import OPTIMAL, Given, assume, require
from hingecheck.claims.solver import Solver
from hingecheck.claims.suite import CONTRACT
from hingecheck.properties._exact import Optimum, example, fractions, is_accepted, solve
from hingecheck.properties._plots import Figure, curves
from hingecheck.properties._sampling import for_all, optima, shown, small_optima, steps
from hingecheck.properties._tolerance import assume_textbook, require_carried_back
from hingecheck.reference import Array, kernel, one_vs_rest, primal
from hingecheck.reports.wording import number
from hingecheck.verdict.bracket import NARROW, dual_bound
from hingecheck.verdict.problem import Answer, Problem
from hingecheck.verdict.rationals import to_float
from hingecheck.worker.symptom import Symptom

CHAPTER = 8

dual_problem = Claim(
    "dual-problem",
    Status.HOLDS,
    "The dual, over 0 ≤ α ≤ C with Σαy = 0, has the value P*, and its optimum gives w = Σαyx.",
    "The Lagrangian is linear in ξ and in b, so it is bounded below only under those constraints, "
    "and it is least at that w. The dual has n variables whatever d is, and Σα = ‖w‖² + CΣξ.",
    formula=r"\max_{\alpha}\ \sum_i \alpha_i - "
    r"\frac{1}{2} \left\Vert \sum_i \alpha_i y_i x_i \right\Vert^2",
)


@dual_problem.proof
def the_dual_comes_from_the_lagrangian() -> None:
    """For three symbolic rows in the plane. Every term is a sum over rows and coordinates."""
    from hingecheck.properties._algebra import C, equal, real, run

    X, w, b = real("x", 3, 2), real("w", 2), real("b")
    y, alpha, mu, xi = (real(name, 3) for name in ("y", "alpha", "mu", "xi"))
    m = run(primal.margins, X, y, w, b)
    lagrangian = w.dot(w) / 2 + sum(
        C * xi[i] - alpha[i] * (m[i] - 1 + xi[i]) - mu[i] * xi[i] for i in range(3)
    )
    pulled = X.T * alpha.multiply_elementwise(y)
    dual = sum(alpha) - pulled.dot(pulled) / 2
    # A square that is least at w = Σαyx, and terms linear in b and ξ whose factors must vanish.
    linear = -b * alpha.dot(y) + sum((C - alpha[i] - mu[i]) * xi[i] for i in range(3))
    assert equal(lagrangian, dual + (w - pulled).dot(w - pulled) / 2 + linear)


@dual_problem.proof
def the_lagrangian_is_at_most_the_objective() -> None:
    """With μ = C − α a row's part is α(1 − m). Its largest value is the row's cost."""
    from hingecheck.properties._algebra import (
        MULTIPLIERS,
        equal,
        nonnegative,
        objective,
        pieces,
        rows,
    )

    for t in pieces():
        for row in rows(t):
            spare = [objective(row) - row.w.dot(row.w) / 2 - a * (1 - t) for a in MULTIPLIERS]
            assert all(map(nonnegative, spare)) and any(equal(left, 0) for left in spare)


@dual_problem.property
@for_all(optima, steps)
def the_dual_meets_the_primal_and_never_passes_it(fit: Optimum, step: Array) -> None:
    assert fit.alpha.sum() - fit.w @ fit.w / 2 == fit.value(fit.w, fit.b)
    assert fit.alpha.sum() == fit.w @ fit.w + fit.C * fit.slack().sum()
    other = np.resize(abs(step), fit.n).astype(float) * float(fit.C) / 4
    assert dual_bound(fit.rounded, other) <= fit.P
    # From the other side: the optimal α gives P*, up to its rounding.
    assert dual_bound(fit.rounded, fit.alpha.astype(float)) >= fit.P * (1 - NARROW)


@dual_problem.on_solver(suite=CONTRACT, given=(Given.ALPHA,))
def alpha_is_feasible_and_gives_w(solver: Solver, problem: Problem) -> None:
    answer = solver(problem)
    assume(answer.alpha is not None)
    assert answer.alpha is not None
    if solver.evident(problem, answer).alpha:
        return
    rule = solver.rule(problem)
    for row in rule.outside_box(answer):
        box = "negative" if answer.alpha[row] < 0 else f"above its bound {problem.costs[row]:g}"
        require(False, f"α[{row}] = {answer.alpha[row]:.6g} is {box}.", Symptom.ALPHA)
    imbalance = rule.imbalance(answer)
    require(
        imbalance <= rule.allowance,
        f"|Σαy| is {to_float(imbalance):.6g}, not 0. With a free b the classes pull equally hard.",
        Symptom.ALPHA,
    )
    if rule.mismatch(answer) > rule.allowance:
        implied = Answer.from_alpha(problem, answer.alpha, 0).w
        require(False, f"Σαyx is {number(implied)}, which is not w.", Symptom.ALPHA)


kkt_three_cases = Claim(
    "kkt-three-cases",
    Status.HOLDS_IF,
    "A row beyond the margin has α = 0, a row inside it has α = C, and a row with 0 < α < C is on "
    "it.",
    "Each row adds α(m − 1) to the duality gap if it is beyond the margin, and (C − α)(1 − m) if "
    "it is inside, and the gap is zero. At m = 1 it adds nothing, so α may be anything from 0 to "
    "C.",
    usually="α is 0 outside the margin, strictly between 0 and C on it, and C inside it.",
    formula=r"\mathrm{gap} = \frac{1}{2} \Vert w - \Sigma \alpha y x \Vert^2 + "
    r"\sum_i \alpha_i (m_i - 1)_+ + \sum_i (C - \alpha_i)(1 - m_i)_+",
    where="The gap is P less the value of the dual, and (z)₊ means max(0, z). The three cases are"
    " called the KKT conditions, after Karush, Kuhn and Tucker.",
)


@kkt_three_cases.proof
def the_gap_is_a_sum_of_kkt_terms() -> None:
    """With Σαy = 0, the Lagrangian's identity leaves C·h(m) − α(1 − m) for each row."""
    from hingecheck.properties._algebra import MULTIPLIERS, C, equal, gap_term, pieces, plus

    for alpha, t in product(MULTIPLIERS, pieces()):
        assert equal(gap_term(alpha, t), alpha * plus(t - 1) + (C - alpha) * plus(1 - t))


@kkt_three_cases.proof
def a_term_vanishes_in_just_the_three_cases() -> None:
    from hingecheck.properties._algebra import MULTIPLIERS, C, equal, gap_term, pieces, positive

    for alpha, t in product(MULTIPLIERS, pieces()):
        allowed = t == 1 or alpha == (0 if positive(t - 1) else C)
        assert equal(gap_term(alpha, t), 0) if allowed else positive(gap_term(alpha, t))


@kkt_three_cases.property
@for_all(optima)
def the_three_implications_hold(fit: Optimum) -> None:
    for m in map(fit.margins, fit.B):
        assert np.all(fit.alpha[m > 1] == 0) and np.all(fit.alpha[m < 1] == fit.C)
        assert np.all(m[fit.free] == 1)


@kkt_three_cases.counterexample
@shown(lambda: example("duplicate").with_alpha(["1/2", "1/2", 0]))
def on_the_margin_alpha_may_be_zero(twins: Optimum) -> None:
    """On x = −1, 1, 1 with y = −, +, + and C = 1, α = (½, ½, 0) is optimal, and the last row has
    m = 1.
    """
    assert (twins.margins()[2], twins.alpha[2]) == (1, 0)


@kkt_three_cases.counterexample
@shown("pair-at-threshold")
def on_the_margin_alpha_may_be_c(pair: Optimum) -> None:
    """On x = −1, 1 with y = −, + and C = ½, both rows have m = 1 and α = C."""
    assert (list(pair.margins()), list(pair.alpha)) == ([1, 1], [pair.C, pair.C])


@kkt_three_cases.on_solver(suite=CONTRACT, needs=(OPTIMAL, "dual-problem"), given=(Given.ALPHA,))
def alpha_matches_the_margins(solver: Solver, problem: Problem) -> None:
    answer = solver(problem)
    assume(answer.alpha is not None)
    assert answer.alpha is not None
    if solver.evident(problem, answer).alpha:
        return
    rule = solver.rule(problem)
    beyond, inside = rule.slackness(answer)
    if (beyond + inside).sum() > rule.allowance:
        row = int(np.argmax((beyond + inside).numerators))
        margin = rule.margins(answer).floats()[row]
        due = "0" if margin > 1 else problem.form.loss_function.alpha_inside
        found = f"Row {row} has margin {margin:.6g} and α = {answer.alpha[row]:.6g}"
        require(False, f"{found}; that margin calls for α = {due}.", Symptom.ALPHA)


kernel_dual = Claim(
    "kernel-dual",
    Status.HOLDS,
    "The dual sees only inner products, so a kernel is the linear problem on its feature map.",
    "A rotation or a column of zeros keeps every inner product: it carries w along, and keeps B "
    "and P*. Any positive semidefinite K is the Gram matrix of some features, and w lives there "
    "even when it cannot be listed.",
    formula=r"f(x) = \sum_i \alpha_i y_i K(x_i, x) + b",
)


@kernel_dual.proof
def the_norm_of_w_needs_only_the_gram_matrix() -> None:
    """And so do the scores. With w = Σαyx, P can be computed from the kernel alone."""
    from sympy import Matrix

    from hingecheck.properties._algebra import (
        C,
        SymbolicRow,
        equal,
        least_slack,
        objective,
        pieces,
        real,
        run,
    )

    def linear(U: Array, V: Array) -> Array:
        return np.asarray(U @ V.T)

    X, y, alpha, new = real("x", 3, 2), real("y", 3), real("alpha", 3), real("new", 1, 2)
    signed = alpha.multiply_elementwise(y)
    w, squared_norm = X.T * signed, signed.dot(run(kernel.scores, X, y, alpha, 0, linear, X))
    for t in pieces():
        b = t - run(kernel.scores, X, y, alpha, 0, linear, new)[0]
        assert equal(run(kernel.scores, X, y, alpha, b, linear, new)[0], t)
        positive_row = SymbolicRow(new, Matrix([1]), w, b)
        assert equal(objective(positive_row), squared_norm / 2 + C * least_slack(t))


@kernel_dual.property
@for_all(small_optima)
def padding_and_rotating_carry_w_along(fit: Optimum) -> None:
    turn = fractions(np.eye(fit.d + 1, dtype=int))
    turn[np.ix_([0, -1], [0, -1])] = fractions([[3, 4], [-4, 3]]) / 5
    turned = solve(fit.X @ turn[:-1], fit.y, fit.C)
    assert (list(turned.w), turned.B, turned.P) == (list(fit.w @ turn[:-1]), fit.B, fit.P)


@kernel_dual.figure
def a_kernel_is_its_feature_map() -> None:
    """K(u, v) = uv + (uv)² on the line is the inner product of the features (u, u²)."""

    def parabola(U: Array, V: Array) -> Array:
        return np.asarray(U @ V.T + (U @ V.T) ** 2)

    features = example("parabola-features")
    X, y = features.rounded.X[:, :1], features.rounded.y
    alpha, b = kernel.fit(X, y, 1, parabola)
    scores = kernel.scores(X, y, alpha, b, parabola, X)
    assert np.allclose(y * scores, features.margins().astype(float))


@kernel_dual.on_solver()
def rotated_and_padded_rows_give_the_same_fit(solver: Solver, problem: Problem) -> None:
    assume_textbook(problem)
    # Swapping and negating axes rounds nothing, as a general rotation would.
    rng, d = Random(problem.seed), problem.d
    turn = np.eye(d + 1)[rng.sample(range(d + 1), d)] * rng.choices((1, -1), k=d + 1)
    turned = problem.but(
        X=problem.X @ turn + 0.0, inherited=problem.features if problem.kernel else None
    )
    answer = solver(turned)
    back = answer if problem.kernel else Answer(turn @ answer.w, answer.b)
    message = (
        "With the columns reordered, some negated and one of zeros added, no inner product "
        "changes. Yet the fit, turned back, is not optimal."
    )
    require_carried_back(solver, problem, back, solved=turned, message=message)


one_against_the_rest = Claim(
    "one-vs-rest",
    Status.HOLDS,
    "Several classes can be handled by one binary fit for each. The scores are not probabilities.",
    "The fits know nothing of each other, so all of them may reject the same point. It is one "
    "scheme among several, so a solver is held to it only if it follows it.",
    formula=r"f_k(x) = w_k \cdot x + b_k",
    where="Fit k takes class k as positive and all the others as negative. A point gets the "
    "class with the highest score.",
)


@one_against_the_rest.property
@for_all(small_optima)
def each_class_gets_its_own_binary_optimum(fit: Optimum) -> None:
    labels = np.arange(fit.n) % 3
    for one, w, b in zip(*one_vs_rest.fit(fit.rounded.X, labels, fit.rounded.C), strict=True):
        assert is_accepted(solve(fit.X, np.where(labels == one, 1, -1), fit.C), w, b)


@one_against_the_rest.counterexample
def the_scores_need_not_sum_to_one() -> None:
    """With classes at 0, 1 and 2 and C = 10, all three fits give x = 1 a score of −1."""
    scores = [(*fit.X[fit.y > 0].flat, fit.C, fit.w[0] * 1 + fit.b) for fit in _three_classes()]
    assert scores == [(0, 10, -1), (1, 10, -1), (2, 10, -1)]


@one_against_the_rest.plot
def the_three_scores() -> Figure:
    """No class claims x = 1, although it is the very point of class 1."""
    x = np.linspace(-0.5, 2.5, 2)
    scores = {f"class {i}": fit.w[0] * x + fit.b for i, fit in enumerate(_three_classes())}
    return curves(x, scores, xlabel="x", ylabel="score")


def _three_classes() -> list[Optimum]:
    return [example(f"one-vs-rest-{one}") for one in range(3)]
