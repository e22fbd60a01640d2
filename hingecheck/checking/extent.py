"""How widespread the failures are: a tally for the reader, and a spread for the marks."""

from collections import defaultdict
from statistics import fmean

from hingecheck.checking.approximate import NINETIETH
from hingecheck.checking.log import Log
from hingecheck.checking.plan import Plan
from hingecheck.claims.law import OPTIMAL
from hingecheck.claims.solver import Rulebook
from hingecheck.problems.traits import BY_NAME, is_degenerate, only_when
from hingecheck.reports.report import Spread, Tally
from hingecheck.verdict.problem import Problem
from hingecheck.worker.symptom import Symptom

# α is optional, so a wrong one cannot cost what a wrong (w, b) does.
_BESIDE_THE_ANSWER = (Symptom.ALPHA, Symptom.CHANGED)


def tally(plan: Plan, log: Log, rulebook: Rulebook, optimal_failed: bool) -> Tally:
    tried, optimum = list(log.replies), rulebook.optimum
    failed = list(dict.fromkeys(log.failed))  # several laws may pose one problem
    if not failed or plan.options.data or (plan.options.approximate and optimal_failed):
        return Tally(len(tried))
    ordinary = {problem for problem in tried if not is_degenerate(problem, optimum(problem))}
    when = only_when(failed, tried, optimum)
    return Tally(len(tried), len(failed), len(ordinary), len(ordinary.intersection(failed)), when)


def spread(plan: Plan, log: Log, rulebook: Rulebook) -> Spread:
    tried, unanswered = len(log.replies), log.replies.keys() - log.answers
    wrong = _wrong(plan, log, rulebook, unanswered)
    if not wrong or plan.own_problems:
        return Spread(tried)
    failures = {
        kind: [p in wrong for p in problems] for kind, problems in _kinds(log, rulebook).items()
    }
    worst = max(failures, key=lambda kind: fmean(failures[kind]))
    extent = f"{sum(failures[worst])} of the {len(failures[worst])} {worst}"
    if not any(failures[worst]):
        extent = f"{len(wrong)} of {tried} problems, all of them degenerate"
    return Spread(tried, len(unanswered), fmean(failures[worst]), extent)


def _wrong(plan: Plan, log: Log, rulebook: Rulebook, unanswered: set[Problem]) -> set[Problem]:
    """The problems on which (w, b) is wrong or missing."""
    if not plan.options.approximate:
        faulted = {f.problem for f in log.findings if f.symptom not in _BESIDE_THE_ANSWER}
        return (unanswered | faulted).intersection(log.failed)
    answers = log.answers if log.against(plan.catalogue[OPTIMAL]) else {}
    return unanswered | {p for p, a in answers.items() if rulebook(p).excess(a) > NINETIETH}


def _kinds(log: Log, rulebook: Rulebook) -> dict[str, list[Problem]]:
    """A wrong C shows only where α meets its bound, so the other problems must not dilute it."""
    kinds = defaultdict(list)
    for problem in log.replies:
        optimum = rulebook.optimum(problem)
        if not is_degenerate(problem, optimum):
            some = "some" if BY_NAME["at-bound"].holds(problem, optimum) else "no"
            kinds[f"ordinary problems in which {some} α reaches C"].append(problem)
    return kinds or {"problems": list(log.replies)}
