"""Whether failures may be of our own making, because we misread how to call or read the code.

A reading that we guessed is a hypothesis until the code has answered under it. A failure under an
unconfirmed reading, or one that another reading cures, is no verdict.
"""

import itertools
import re
import statistics
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import NoReturn

import numpy as np

from hingecheck.checking.diagnosis.probes import Probes
from hingecheck.checking.harness import Harness
from hingecheck.checking.log import Log
from hingecheck.checking.plan import Plan
from hingecheck.errors import Misread, OutOfTime
from hingecheck.problems.easy import trial_problems
from hingecheck.problems.pool import posable
from hingecheck.solvers.protocol import Fault, texts
from hingecheck.verdict.problem import Answer, Problem
from hingecheck.worker.conventions import Aspect, Convention
from hingecheck.worker.setup import Feature, Guessed, Objective
from hingecheck.worker.symptom import DEATHS, Symptom

_MUST_ANSWER = 3  # of the trial problems
_FAR, _NO_ANSWER = 0.02, 1e9  # as an excess over the minimum
_HOWEVER_CALLED = {NameError.__name__, NotImplementedError.__name__}
_CAN_CRASH_IT = (Aspect.X, Aspect.CONTAINER, Aspect.Y, Aspect.LABELS, Aspect.ANSWER)


@dataclass(frozen=True)
class Reading:
    """Another way to call and read the solver."""

    conventions: tuple[Convention, ...] = ()
    objective: Objective | None = None  # for a parameter that we only took to be C
    cost_name: str = ""

    def answer(self, probes: Probes, problem: Problem) -> Answer | None:
        C = self.objective.argument(problem.C, problem.n) if self.objective else problem.C
        return probes.harness.under(self.conventions, problem.but(C=C)).answer

    @property
    def options(self) -> Mapping[str, object]:
        if self.objective:
            return {"objective": self.objective, "cost_name": self.cost_name}
        return {"conventions": self.conventions}

    def __str__(self) -> str:
        if self.objective:
            return f"{self.cost_name} is the weight in {self.objective.formula}"
        return " and ".join(convention.meaning for convention in self.conventions)


def settle(plan: Plan, log: Log, harness: Harness) -> None:
    """Raise `Misread` unless the failures in the log are the code's own."""
    if log.findings and log.replies and Feature.EXPERIMENTS in harness.features:
        probes = Probes.of(plan, log, harness)
        with harness.stage("trying other readings", hurried=True), suppress(OutOfTime):
            about_faults(probes)
            if plan.pose.is_convex and not (plan.scored or plan.options.data):
                about_answers(probes)


def trials(plan: Plan) -> list[Problem]:
    return list(posable(map(plan.pose, trial_problems())))


def about_faults(probes: Probes) -> None:
    """Raise `Misread` if most calls gave no answer, and that may be our doing."""
    faults = [r.fault for r in probes.replies.values() if r.fault and r.symptom not in DEATHS]
    unread = [fault for fault in faults if fault.symptom == Symptom.UNREADABLE]
    is_unread = 2 * len(unread) > len(probes.replies)
    if 2 * len(faults) <= len(probes.replies) or (not is_unread and _is_confirmed(probes)):
        return
    commonest = statistics.mode(fault.symptom for fault in faults)
    fault = next(fault for fault in faults if fault.symptom == commonest)
    if happens_however_called(fault):
        return
    cause = f"That gave no answer: {fault.message.rstrip('.')}."
    if cures := dict(_that_answer(probes)):
        best = min(cures, key=lambda cure: (round(cures[cure], 2), len(cure.conventions)))
        _doubt(probes, f"{cause}\nIt runs when {best}.", [best.options])
    if is_unread or _may_follow_from_a_guess(probes, fault):
        key = _missing_key(fault)  # what such code looks up is nearly always its kernel
        _doubt(probes, cause, [{"params": {key: "linear"}}] if key else [])


def about_answers(probes: Probes) -> None:
    """Raise `Misread` if most answers are wrong, and another reading cures them."""
    untrained = probes.answers and not any(answer.w.any() for answer in probes.answers.values())
    if untrained and _guessed(probes, Guessed.METHOD):
        _doubt(probes, "That always gave w = 0, so it may not be what trains the model.", [])
    if cure := cure_for_answers(probes):
        _doubt(
            probes, f"Its answers are wrong that way, and far better when {cure}.", [cure.options]
        )


def cure_for_answers(probes: Probes) -> Reading | None:
    if 2 * len(probes.wrong) <= len(probes.answers):
        return None
    excess = {p: probes.excess(p, probes.harness.reply(p).answer) for p in trials(probes.plan)}
    far = {problem: value for problem, value in excess.items() if value > _FAR}
    for reading in _other_readings(probes) if len(far) >= _MUST_ANSWER else ():
        if all(probes.excess(p, reading.answer(probes, p)) <= min(far[p] / 3, 0.5) for p in far):
            return reading
    return None


def _other_readings(probes: Probes) -> Iterator[Reading]:
    guesses, declared = probes.harness.subject.profile.guesses, probes.plan.options.conventions
    said = {
        word for reply in probes.replies.values() for word in texts(reply.extras.get("guessed"))
    }
    # For fit(X, y, C), and for whatever a handout asks for, the sign of b is no guess.
    sign_is_open = Guessed.SIGN in said and _guessed(probes, Guessed.LAYOUT)
    for convention in Convention:
        if convention not in declared and (convention.aspect is not Aspect.B or sign_is_open):
            yield Reading((convention,))
    if _guessed(probes, Guessed.COST) and probes.plan.options.objective is Objective.C_SUM:
        name = str(guesses["cost_name"])
        yield from (Reading((), each, name) for each in Objective if each.takes_lambda)


def _is_confirmed(probes: Probes) -> bool:
    """With one column, or as many as there are rows, code for another form may run by chance."""
    telling = [(p, answer) for p, answer in probes.answers.items() if 1 < p.d != p.n]
    if any(_agreement(probes, *probe) > 0.99 for probe in telling):
        return True
    return all(probes.harness.reply(p).answer for p in trials(probes.plan)[:_MUST_ANSWER])


def _that_answer(probes: Probes) -> Iterator[tuple[Reading, float]]:
    """The readings under which it answers the trial problems, each with its mean excess."""
    problems, declared = trials(probes.plan), probes.plan.options.conventions
    open_aspects = [a for a in _CAN_CRASH_IT if all(c.aspect is not a for c in declared)]
    choices = ([None, *(c for c in Convention if c.aspect is a)] for a in open_aspects)
    for choice in itertools.islice(itertools.product(*choices), 1, None):
        reading = Reading(tuple(filter(None, choice)))
        if all(_answers(probes, reading, problem) for problem in problems[:_MUST_ANSWER]):
            excesses = (probes.excess(p, reading.answer(probes, p)) for p in problems)
            yield reading, statistics.mean(min(excess, _NO_ANSWER) for excess in excesses)


def _answers(probes: Probes, reading: Reading, problem: Problem) -> bool:
    """Other labels can steer a run past its crash by luck, so they must give a sensible answer."""
    answer = reading.answer(probes, problem)
    if answer and Convention.LABELS_01 in reading.conventions:
        return _agreement(probes, problem, answer) > 0
    return answer is not None


def _agreement(probes: Probes, problem: Problem, answer: Answer) -> float:
    """The cosine between its w and the optimal one."""
    w, best = answer.w.ravel(), probes.rule.optimum(problem).w.ravel()
    with np.errstate(all="ignore"):
        return float(np.nan_to_num(w @ best / np.linalg.norm(w) / np.linalg.norm(best)))


def _may_follow_from_a_guess(probes: Probes, fault: Fault) -> bool:
    if fault.symptom == Symptom.SHAPE:
        return _guessed(probes, Guessed.LAYOUT)
    met_a_gap = ("None" in fault.message or _missing_key(fault)) and _guessed(probes, Guessed.UNSET)
    return met_a_gap or _guessed(probes, Guessed.DATA, Guessed.METHOD, Guessed.COST)


def happens_however_called(fault: Fault) -> bool:
    return fault.symptom in _HOWEVER_CALLED or bool(fault.removed)


def _missing_key(fault: Fault) -> str:
    key = re.match(r"KeyError: '(\w+)'", fault.message)
    return key[1] if key else ""


def _guessed(probes: Probes, *things: Guessed) -> bool:
    guessed = texts(probes.harness.subject.profile.guesses.get("guessed"))
    return any(thing in guessed for thing in things) and not probes.plan.scored


def _doubt(probes: Probes, cause: str, suggestions: Sequence[Mapping[str, object]]) -> NoReturn:
    called = probes.harness.subject.profile.reading
    error = Misread(f"The code was called as {called}.\n{cause}")
    error.suggestions = suggestions
    raise error
