"""What a solver's α says of its wrong answers: is it feasible, and which pair violates KKT?"""

from collections import defaultdict
from collections.abc import Callable, Container, Sequence

import numpy as np

from hingecheck.checking.diagnosis.probes import Probes
from hingecheck.problems.records import plain
from hingecheck.problems.shrink import complexity
from hingecheck.reports.wording import number
from hingecheck.verdict.formulation import STANDARD
from hingecheck.verdict.problem import Answer, Problem
from hingecheck.verdict.rule import Rule

_AT_A_BOUND = 1e-6  # as a share of the largest α
_MOST_SHOWN = 16  # entries of X


def _outside_the_box(rule: Rule, answer: Answer) -> str:
    return "".join(f"The α of row {row} is not in [0, C]." for row in rule.outside_box(answer)[:1])


def _unbalanced(rule: Rule, answer: Answer) -> str:
    total = np.sum(answer.alpha * rule.problem.y)
    # The rule forgives more, as it asks only what the objective would feel.
    small = abs(total) <= float(rule.t) * np.sum(np.abs(np.asarray(answer.alpha)))
    return "" if small else f"Σαy is {number(total)}, and should be 0."


def _another_w(rule: Rule, answer: Answer) -> str:
    if rule.mismatch(answer) <= rule.allowance:
        return ""
    own = Answer.from_alpha(rule.problem, np.asarray(answer.alpha), 0).w
    return f"Σαyx is {number(own)}, but w is {number(answer.w)}."


def _violating_pair(rule: Rule, answer: Answer) -> str:
    """Each row's α bounds b from one side or from both. The worst pair leaves no room."""
    problem, alpha = rule.problem, np.asarray(answer.alpha)
    near = _AT_A_BOUND * alpha.max()
    can_grow, can_shrink = alpha < problem.costs - near, alpha > near
    bounds = problem.y - problem.features @ answer.w
    lower = np.where(np.where(problem.y > 0, can_grow, can_shrink), bounds, -np.inf)
    upper = np.where(np.where(problem.y > 0, can_shrink, can_grow), bounds, np.inf)
    i, j = lower.argmax(), upper.argmin()
    if lower[i] - upper[j] <= float(rule.t):
        return ""
    return (
        f"The pair of rows {i} and {j}, counting from 0, still violates KKT: row {i} needs "
        f"b ≥ {number(lower[i])}, and row {j} needs b ≤ {number(upper[j])}."
    )


Flaw = Callable[[Rule, Answer], str]  # what is wrong with an α, if this is

# In the order in which to look for them, each with its cause and what it says of α.
FLAWS: dict[Flaw, tuple[str, str]] = {
    _outside_the_box: ("infeasible-alpha", "α is not feasible"),
    _unbalanced: ("infeasible-alpha", "α is not feasible"),
    _another_w: ("w-not-from-alpha", "α is feasible, but w is not Σαyx"),
    _violating_pair: ("stalled", "α is feasible, but not optimal"),
}


def by_flaw(probes: Probes, problems: Sequence[Problem]) -> dict[Flaw, list[Problem]]:
    """The problems, under the first flaw that the α of each has."""
    found = defaultdict(list)
    for problem in problems:
        if flaw := _first_flaw(probes, problem, probes.answers[problem]):
            found[flaw].append(problem)
    return found


def shows(probes: Probes, flaw: Flaw) -> Callable[[Problem, Answer], bool]:
    return lambda problem, answer: _first_flaw(probes, problem, answer) is flaw


def _first_flaw(probes: Probes, problem: Problem, answer: Answer) -> Flaw | None:
    answer = _without_b(answer)
    if problem.form != STANDARD or answer.alpha is None or not answer.finite:
        return None
    return next((flaw for flaw in FLAWS if flaw(probes.rule(problem), answer)), None)


def example(probes: Probes, flaw: Flaw, problems: Sequence[Problem]) -> str:
    """The flaw on the problem that the report shows or, if that has another, on a small one."""
    if probes.witness and by_flaw(probes.witness, probes.witness.wrong).keys() == {flaw}:
        ((problem, answer),), place = probes.witness.answers.items(), "the problem above"
    else:
        problem = min(problems, key=complexity)
        answer = probes.answers[problem]
        if problem.X.size > _MOST_SHOWN:
            what = flaw(probes.rule(problem), _without_b(answer))
            return f"One such problem has {problem.n} rows. {what}"
        place = f"X = {plain(problem.X)}, y = {plain(problem.y)} and C = {plain(problem.C)}"
    what = flaw(probes.rule(problem), _without_b(answer))
    return f"On {place}, α = {number(answer.alpha)}. {what}"


def commonest(probes: Probes, problems: Sequence[Problem], besides: Container[str] = ()) -> str:
    """The flaw of most of these answers, with an example, or nothing."""
    found = by_flaw(probes, problems)
    flaw = max(found, key=lambda each: len(found[each]), default=None)
    if not flaw or FLAWS[flaw][0] in besides or 2 * len(found[flaw]) <= len(problems):
        return ""
    return f"{FLAWS[flaw][1]}. {example(probes, flaw, found[flaw])}"


def _without_b(answer: Answer) -> Answer:
    return Answer(answer.w, 0, answer.alpha)
