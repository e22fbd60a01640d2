"""How widespread the failures are."""

from hingecheck.checking.log import Log
from hingecheck.checking.plan import Plan
from hingecheck.claims.solver import Rulebook
from hingecheck.problems.traits import is_degenerate, only_when
from hingecheck.reports.report import Tally


def tally(plan: Plan, log: Log, rulebook: Rulebook, optimal_failed: bool) -> Tally:
    tried, optimum = list(log.replies), rulebook.optimum
    failed = list(dict.fromkeys(log.failed))  # several laws may pose one problem
    if not failed or plan.options.data or (plan.options.approximate and optimal_failed):
        return Tally(len(tried))
    ordinary = {problem for problem in tried if not is_degenerate(problem, optimum(problem))}
    when = only_when(failed, tried, optimum)
    return Tally(len(tried), len(failed), len(ordinary), len(ordinary.intersection(failed)), when)
