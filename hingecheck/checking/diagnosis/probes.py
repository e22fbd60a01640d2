"""The solver's answers, as evidence for or against a guess."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from hingecheck.checking import approximate
from hingecheck.checking.harness import Harness
from hingecheck.checking.log import Finding, Log
from hingecheck.checking.plan import Plan
from hingecheck.problems.easy import OVERLAPPING
from hingecheck.problems.pool import posable, well_conditioned_pool
from hingecheck.reports.report import Diagnosis
from hingecheck.solvers.protocol import Reply
from hingecheck.verdict.problem import Answer, Problem
from hingecheck.worker.setup import Feature

# Turns a problem and the answer to it into a pair that is expected to be accepted.
View = Callable[[Problem, Answer], tuple[Problem, Answer]]

FEWEST_EASY = 30
_MOST_UNANSWERED = 3


@dataclass(frozen=True)
class Explanation:
    diagnoses: tuple[Diagnosis, ...] = ()
    remarks: tuple[str, ...] = ()
    # Whether an answer shows the first cause, if only some wrong answers do.
    shows: Callable[[Problem, Answer], bool] | None = None

    @staticmethod
    def of(diagnoses: Iterable[Diagnosis]) -> "Explanation":
        return Explanation(tuple(diagnoses))

    def __bool__(self) -> bool:
        return bool(self.diagnoses)

    def plus(self, *diagnoses: Diagnosis) -> "Explanation":
        return replace(self, diagnoses=self.diagnoses + diagnoses)


class Probes:
    def __init__(
        self,
        plan: Plan,
        harness: Harness,
        replies: Mapping[Problem, Reply],
        failed: Sequence[Problem] = (),
        witness: "Probes | None" = None,
    ) -> None:
        """`witness` holds the one wrong answer that the report shows."""
        self.witness = witness
        self.plan, self.harness, self.replies, self.rule = plan, harness, replies, harness.rulebook
        # The failures come first, because they rule a false guess out soonest.
        self.answers = {
            problem: answer
            for problem in dict.fromkeys([*failed, *replies])
            if (answer := replies[problem].answer) and np.isfinite(answer.w).all()
        }
        self.wrong = [p for p, answer in self.answers.items() if not self.accepts(p, answer)]
        self.failed = list(failed) or self.wrong

    @staticmethod
    def of(plan: Plan, log: Log, harness: Harness, shown: Finding | None = None) -> "Probes":
        """The answers to the solver's usual kind of problem."""
        form = plan.pose.form
        kind = form.model, form.class_weight
        usual = {
            p: r for p, r in log.replies.items() if (p.form.model, p.form.class_weight) == kind
        }
        witness = (
            Probes(plan, harness, {shown.problem: shown.reply}) if shown and shown.reply else None
        )
        return Probes(plan, harness, usual, [p for p in log.failed if p in usual], witness)

    @property
    def is_python(self) -> bool:
        """Only then can it be run in other ways than it asks for."""
        return Feature.EXPERIMENTS in self.harness.features

    def only(self, problems: Sequence[Problem]) -> "Probes":
        replies = {problem: self.replies[problem] for problem in problems}
        return Probes(self.plan, self.harness, replies, witness=self.witness)

    def seen_as(self, view: View) -> "Probes":
        """The same answers, as answers to the problems that the view says were solved."""
        pairs = ((self.replies[p], *view(p, answer)) for p, answer in self.answers.items())
        replies = {posed: replace(reply, answer=answer) for reply, posed, answer in pairs}
        return Probes(self.plan, self.harness, replies)

    def accepts(self, problem: Problem, answer: Answer) -> bool:
        primal = replace(answer, alpha=None)
        return primal.finite and not problem.obstacle and bool(self.rule.verdict(problem, primal))

    def excess(self, problem: Problem, answer: Answer | None) -> float:
        if not answer or not answer.finite or problem.obstacle:
            return np.inf
        if answer.intercept.any() and not problem.form.has_b:
            return np.inf
        return self.rule(problem).excess(answer)

    def excesses(self) -> list[float]:
        return [self.excess(problem, reply.answer) for problem, reply in self.replies.items()]


def easy_problems(plan: Plan) -> list[Problem]:
    """Those of `approximate`."""
    return list(posable(map(plan.pose, well_conditioned_pool(plan.options.seed))))


def well_conditioned(probes: Probes) -> Probes:
    """Its answers to the easy problems, until it is plain that it fails them."""
    plan, harness = probes.plan, probes.harness
    if plan.options.approximate:
        return probes.only([p for p in probes.replies if plan.kinds.get(p) is OVERLAPPING])
    replies: dict[Problem, Reply] = {}
    problems, far_off, unanswered = easy_problems(plan), 0, 0
    for problem in problems:
        reply = replies[problem] = harness.reply(problem)
        far_off += probes.excess(problem, reply.answer) > approximate.NINETIETH
        unanswered += not reply.answer
        is_plain = far_off > len(problems) / 10 and len(replies) >= FEWEST_EASY
        if is_plain or unanswered >= _MOST_UNANSWERED:
            break
    return Probes(plan, harness, replies)
