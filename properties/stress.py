"""Extreme scales, offsets and C.

These claims run under `--stress`. The mathematics is the same and only the arithmetic is harder, so
each just asks for an optimal answer. There is a claim for each kind of extreme, so that you can
list one as a known failure and keep the others in force.
"""

from random import Random

from hingecheck.claims.claim import Claim, Status
from hingecheck.claims.law import Given, assume
from hingecheck.claims.solver import Solver
from hingecheck.claims.suite import STRESS
from hingecheck.problems import stress
from hingecheck.problems.families import Family
from hingecheck.problems.pool import Posing
from hingecheck.properties._accepted import ON_PLAIN_PROBLEMS, is_accepted
from hingecheck.verdict.problem import Problem
from hingecheck.verdict.rule import MOST_FORGIVEN

CHAPTER = 23


def _is_accepted_if_exact(solver: Solver, problem: Problem) -> None:
    """A huge kernel value can be rounded by so much that no margin means anything."""
    assume(solver.rule(problem).blur < MOST_FORGIVEN)
    is_accepted(solver, problem)


def _claim(
    claim_id: str, family: Family, statement: str, why: str, *examples: str, of_c: bool = False
) -> Claim:
    claim = Claim(claim_id, Status.HOLDS, statement, why)
    claim.on_solver(
        suite=STRESS,
        any_model=True,
        count=24,
        examples=examples,
        prepare=lambda problem: Posing.of(problem)(family(Random(problem.seed)), rescale=False),
        needs=ON_PLAIN_PROBLEMS,
        given=(Given.TAKES_C,) if of_c else (),
    )(_is_accepted_if_exact)
    return claim


large_scale = _claim(
    "large-scale",
    stress.large_scale,
    "The answer is optimal, and in time, when coordinates run to tens of thousands.",
    "Scaling X by s is scaling C by s². Where the classes overlap, SMO then needs a number of "
    "steps that grows with C·s²; where they do not, P* is so small that an absolute tolerance "
    "swallows it.",
    "gap-scaled",
)

tiny_scale = _claim(
    "tiny-scale",
    stress.tiny_scale,
    "The answer is optimal when coordinates are thousandths or millionths.",
    "A fixed threshold on a kernel value or on a step's curvature takes such rows for one point.",
)

far_from_origin = _claim(
    "far-from-origin",
    stress.far_from_origin,
    "The answer is optimal when the rows lie close together and far from the origin.",
    "The problem is then in the last digits of the inner products. In float32, 4097² is already "
    "rounded. With a free b, centring X first changes only b.",
)

huge_c = _claim(
    "huge-c",
    stress.huge_cost,
    "The answer is optimal, and in time, for C from 10⁴ to 10⁹.",
    "A huge C is how users ask for a hard margin. A threshold such as 1e-6·C then hides every "
    "support vector, and on overlapping classes α has a long way to go.",
    "gap-huge-c",
    of_c=True,
)

tiny_c = _claim(
    "tiny-c",
    stress.tiny_cost,
    "The answer is optimal for C from 10⁻⁹ to 10⁻⁴.",
    "Every α is at most C, so a threshold such as α > 1e-5 finds no support vector at all.",
    of_c=True,
)
