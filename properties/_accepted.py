"""The law of claims whose content is all in the problems that they pose."""

from hingecheck.claims.law import OPTIMAL, require_optimal
from hingecheck.claims.solver import Solver
from hingecheck.verdict.problem import Problem

# With what these need in turn, every law of a single call. A solver that breaks one of them on
# plain problems would break it again on each special kind.
ON_PLAIN_PROBLEMS = (OPTIMAL, "inputs-unchanged", "kkt-three-cases")


def is_accepted(solver: Solver, problem: Problem) -> None:
    require_optimal(solver, problem, solver(problem), "Another answer has a lower objective.")
