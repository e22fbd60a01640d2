"""Each solver law of the ledger passes every accepted answer, and fails a planted fault.

The laws run directly here. In a check, `optimal` would catch these faults first.
"""

from bisect import bisect_left
from functools import cache
from itertools import islice

import numpy as np
import pytest

from hingecheck.claims import catalogue
from hingecheck.claims.law import Given, Unsuitable, Violation
from hingecheck.claims.solver import Solver
from hingecheck.kinds import KernelName
from hingecheck.problems.pool import Posing, pool
from hingecheck.problems.worked import worked
from hingecheck.reference import interior_point, squared_loss
from hingecheck.reference.primal import bias_interval
from hingecheck.solvers.protocol import Reply
from hingecheck.verdict.formulation import Bias, Formulation, Loss
from hingecheck.verdict.problem import Answer
from hingecheck.verdict.rule import Accuracy

right = interior_point.fit


def changed(change):
    return lambda X, y, C: change(*right(X, y, C))


def with_c(change):
    return lambda X, y, C: right(X, y, change(C, X))


def reads_only_the_first_column(X, y, C):
    return right(X * (np.arange(X.shape[1]) == 0), y, C)


def stops_after_four_rows(X, y, C):
    seen = [*range(min(4, len(y))), y.argmin(), y.argmax()]
    return right(X[np.unique(seen)], y[np.unique(seen)], C)[:2]


def favours_positives(X, y, C):
    return interior_point.solve(X, y, np.where(y > 0, 3 * C, C))


def overshoots_on_four_rows(X, y, C):
    """Its folds are right, and its full fit of four rows has every margin doubled."""
    w, b, alpha = right(X, y, C)
    return (2 * w, 2 * b, alpha / 100) if len(y) == 4 else (w, b, alpha)


def undershoots_on_four_rows(X, y, C):
    w, b, alpha = right(X, y, C)
    return (w / 100, b / 100, alpha) if len(y) == 4 else (w, b, alpha)


FAULTS = {
    "solution-unique": changed(lambda w, b, alpha: (w, b + 1)),
    "objective-well-defined": favours_positives,
    "row-order-free": stops_after_four_rows,
    "w-from-violators": with_c(lambda C, X: C / 4),
    "margin-width": changed(lambda w, b, alpha: (2 * w, 2 * b)),
    "hard-margin-unique": changed(lambda w, b, alpha: (w, b + 0.1)),
    "c-trades-margin": with_c(lambda C, X: 1 / C),
    "large-c-is-hard-margin": with_c(lambda C, X: 1 / C),
    "tiny-c-ignores-data": with_c(lambda C, X: 1),
    "nine-objectives": with_c(lambda C, X: 2 * C),
    "nine-error-table": squared_loss.fit,
    "nine-slacks": with_c(lambda C, X: 2 * C),
    "outlier-table": squared_loss.fit,
    "add-easy-point": with_c(lambda C, X: C * len(X)),
    "outlier-pull-capped": with_c(lambda C, X: 100),
    "dual-problem": changed(lambda w, b, alpha: (w, b, alpha / 2)),
    "kkt-three-cases": changed(lambda w, b, alpha: (w, b, alpha[::-1])),
    "kernel-dual": reads_only_the_first_column,
    "beyond-margin-zero": changed(lambda w, b, alpha: (w, b, alpha + 0.01)),
    "bound-count-is-violations": changed(lambda w, b, alpha: (w, b, alpha / 2)),
    "many-free-means-unconverged": changed(lambda w, b, alpha: (w / 2, b / 2, alpha / 2)),
    "drop-non-support": with_c(lambda C, X: C / len(X)),
    "loo-support-bound": overshoots_on_four_rows,
    "loo-alpha-threshold": overshoots_on_four_rows,
    "radius-margin": undershoots_on_four_rows,
    "xi-alpha": lambda X, y, C: right(X, y if len(y) > 3 else -y, C),
}
POSINGS = {
    "standard": (Posing(), None),
    "rbf": (Posing(kernel=KernelName.RBF), Given.LINEAR),
    "squared-hinge": (Posing(Formulation(loss=Loss.SQUARED_HINGE)), Given.HINGE),
    "penalised-b": (Posing(Formulation(bias=Bias.PENALISED)), Given.FREE_BIAS),
    "no-b": (Posing(Formulation(bias=Bias.NONE)), Given.FREE_BIAS),
}
problems = cache(pool)


def run(claim_id, solver, pose=POSINGS["standard"][0], count=4, seed=0):
    """The law on its examples and on `count` problems that suit it. Returns how many suited."""
    law = catalogue.named(claim_id).law

    def suits(problem):
        try:
            law.check(solver, problem)
        except Unsuitable:
            return False
        return True

    pooled = map(law.prepare or (lambda problem: problem), map(pose, problems(seed)))
    by_hand = sum(suits(pose(worked(name))) for name in law.examples)
    return by_hand + len(list(islice(filter(suits, pooled), count if law.count else 0)))


def barely_accepted(accuracy, seed=0):
    """Strays from the optimum, in (w, b) and then in α, as far as the rule lets it."""
    judge = Solver(None, accuracy)

    def furthest(accepts):
        """The accepted steps are an interval, as every condition is convex."""
        steps = 2.0 ** -np.arange(-4, 60, 1 / 16)
        return steps[min(bisect_left(steps, True, key=lambda s: bool(accepts(s))), len(steps) - 1)]

    def fit(problem):
        rule, best = judge.rule(problem), judge.optimum(problem)
        rng = np.random.default_rng([seed, problem.seed])
        kind = rng.integers(3)
        d_w = (rng.normal(size=best.w.size), 0 * best.w, best.w * rng.choice((-1, 1)))[kind]
        d_b = rng.normal() * (problem.form.bias is not Bias.NONE)
        d_alpha = rng.normal(size=problem.n) * best.alpha.max()

        def moved(step, alpha_step=0):
            return Answer(
                best.w + step * d_w, best.b + step * d_b, best.alpha + alpha_step * d_alpha
            )

        step = furthest(lambda s: rule.optimal(moved(s)) and rule.accepts_alpha(moved(s)))
        return Reply(moved(step, furthest(lambda s: rule.accepts_alpha(moved(step, s)))))

    return Solver(fit, accuracy)


def test_every_law_of_the_ledger_has_a_planted_fault():
    ledger = [topic for topic in catalogue.topics() if topic.module.CHAPTER in range(1, 20)]
    assert {claim.id for topic in ledger for claim in topic.claims if claim.law} == set(FAULTS)


@pytest.mark.parametrize("claim_id", FAULTS)
def test_a_law_passes_the_reference(claim_id):
    assert run(claim_id, Solver.of(right), count=2)


@pytest.mark.parametrize("claim_id", FAULTS)
def test_a_law_fails_its_planted_fault(claim_id):
    with pytest.raises(Violation):
        run(claim_id, Solver.of(FAULTS[claim_id], Accuracy.STANDARD), count=20)


@pytest.mark.parametrize("name", POSINGS)
def test_no_law_fails_an_answer_at_the_edge_of_the_rule(name):
    (pose, lacking), solver = POSINGS[name], barely_accepted(Accuracy.STANDARD)
    for claim_id in FAULTS:
        if lacking not in catalogue.named(claim_id).law.given:
            assert run(claim_id, solver, pose, count=2), claim_id


@pytest.mark.parametrize("end", [0, 1])
def test_no_law_minds_which_end_of_the_interval_b_is(end):
    def fit(X, y, C):
        w, _, alpha = right(X, y, C)
        return w, bias_interval(X, y, w)[end], alpha

    solver = Solver.of(fit)
    assert all(run(claim_id, solver, count=2) for claim_id in FAULTS)


def test_the_laws_add_at_most_190_calls_to_the_pool():
    solver = Solver.of(right)
    for claim_id in FAULTS:
        run(claim_id, solver, count=catalogue.named(claim_id).law.count)
    assert len(solver.replies.keys() - set(problems(0))) <= 190
