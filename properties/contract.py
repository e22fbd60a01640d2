"""What every solver owes.

Every answer that a solver gives during a check is held to these claims, whichever other claim
asked for that answer.
"""

import numpy as np

from hingecheck.claims.claim import Claim, Status
from hingecheck.claims.law import HISTORY_FREE, OPTIMAL, assume, require, require_optimal
from hingecheck.claims.solver import Solver
from hingecheck.claims.suite import CONTRACT, HISTORY
from hingecheck.reports.wording import number
from hingecheck.verdict.problem import Problem
from hingecheck.worker.symptom import OVER_A_LIMIT, Symptom

CHAPTER = 0

in_time = Claim(
    "in-time",
    Status.HOLDS,
    "The solver answers within the limits of time and memory.",
    "Most problems have at most 30 rows. A loop that waits for an exact zero may never end.",
)


@in_time.on_solver(suite=CONTRACT, any_model=True, needs=())
def answers_in_time(solver: Solver, problem: Problem) -> None:
    if fault := solver.reply(problem).fault:
        require(fault.symptom not in OVER_A_LIMIT, fault.message, fault.symptom)


no_crash = Claim(
    "no-crash",
    Status.HOLDS,
    "The solver does not crash.",
    "With both classes present and C > 0 there is always an optimum, so no such problem may be "
    "refused.",
)


@no_crash.on_solver(suite=CONTRACT, any_model=True, needs=())
def does_not_crash(solver: Solver, problem: Problem) -> None:
    if fault := solver.reply(problem).fault:
        assume(fault.symptom not in OVER_A_LIMIT)
        assume(not (fault.symptom == Symptom.VOID_CLASS and problem.has_a_void_class))
        require(fault.symptom in (Symptom.SHAPE, Symptom.UNREADABLE), fault.message, fault.symptom)


well_shaped = Claim(
    "well-shaped",
    Status.HOLDS,
    "The answer is one weight for each column, one b and, if it has α, one α for each row.",
    "Lists, columns and 1×1 matrices all count. An n×n result usually comes from broadcasting.",
)


@well_shaped.on_solver(suite=CONTRACT, any_model=True, needs=("in-time", "no-crash"))
def has_the_right_shape(solver: Solver, problem: Problem) -> None:
    if fault := solver.reply(problem).fault:
        require(False, fault.message, fault.symptom)


finite = Claim(
    "finite",
    Status.HOLDS,
    "The answer holds no NaN and no infinity.",
    "The optimum is finite. NaN usually comes from a mean over no rows, or a division by zero.",
)


@finite.on_solver(suite=CONTRACT, any_model=True, needs=("well-shaped",))
def is_finite(solver: Solver, problem: Problem) -> None:
    answer = solver.reply(problem).answer
    assert answer
    for name, value in (("α", answer.alpha), ("w", answer.w), ("b", answer.intercept)):
        require(
            value is None or np.isfinite(value).all(), f"{name} is not finite.", Symptom.NOT_FINITE
        )


optimal = Claim(
    OPTIMAL,
    Status.HOLDS,
    "The objective is the minimum.",
    "The minimum is bounded from above and below in exact fractions. An answer fails only if "
    "another (w, b) is better even after every margin of the answer is raised by the tolerance.",
    formula=r"\frac{1}{2} \Vert w \Vert^2 + C \sum_i h(m_i + \delta) \quad \leq (1 + 2 \delta) P^*",
    where="The tolerance is δ. A relative of the SVM, such as regression or the ν-SVM, is judged "
    "in the same way by its own objective.",
)


@optimal.on_solver(suite=CONTRACT, any_model=True, needs=("finite",))
def is_optimal(solver: Solver, problem: Problem) -> None:
    answer = solver(problem)
    if not problem.form.has_b:
        message = f"b is {number(answer.intercept)}, but the formulation has no b."
        require(not answer.intercept.any(), message, Symptom.HAS_B)
    require_optimal(solver, problem, answer, "Another answer has a lower objective.")


inputs_unchanged = Claim(
    "inputs-unchanged",
    Status.HOLDS,
    "The solver leaves its inputs as they were.",
    "`X -= X.mean(0)` and `y[y < 0] = 0` write to the caller's arrays. Work on a copy.",
)


@inputs_unchanged.on_solver(suite=CONTRACT, any_model=True, needs=("well-shaped",))
def leaves_inputs_alone(solver: Solver, problem: Problem) -> None:
    changed = solver.reply(problem).changed
    require(not changed, " ".join(changed), Symptom.CHANGED)


history_free = Claim(
    HISTORY_FREE,
    Status.HOLDS,
    "Earlier calls do not spoil a later answer.",
    "A mutable default, a class attribute or a cache outlives the call that filled it. A failure "
    "that a fresh process does not repeat is reported here, with the calls that bring it about.",
)


def _after_a_lookalike(problem: Problem) -> Problem:
    """Preceded by a problem that a careless cache would take for the same."""
    lookalikes = (
        problem.mirrored,
        problem.but(C=problem.C / 8),
        problem.but(X=problem.X[::-1] / 2),
    )
    return problem.delivered(earlier=(lookalikes[problem.seed % 3],))


@history_free.on_solver(
    suite=HISTORY,
    prepare=_after_a_lookalike,
    adopt=lambda problem: problem if problem.delivery.earlier else _after_a_lookalike(problem),
    any_model=True,
)
def forgets_earlier_calls(solver: Solver, problem: Problem) -> None:
    require_optimal(solver, problem, solver(problem), "Another answer has a lower objective.")
