"""The solver's answers, as evidence for or against a guess."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from hingecheck.checking import approximate
from hingecheck.checking.bench import Bench
from hingecheck.checking.plan import Plan
from hingecheck.problems.pool import posable, well_conditioned_pool
from hingecheck.solvers.protocol import Reply
from hingecheck.verdict.problem import Answer, Problem

# A guess turns a problem and the answer to it into a pair that it says is accepted.
Guess = Callable[[Problem, Answer], tuple[Problem, Answer]]

FEWEST_EASY = 30


class Probes:
    def __init__(
        self,
        plan: Plan,
        bench: Bench,
        replies: Mapping[Problem, Reply],
        failed: Sequence[Problem] = (),
    ) -> None:
        self.plan, self.bench, self.replies, self.rule = plan, bench, replies, bench.rulebook
        # The failures come first, because they rule a false guess out soonest.
        self.answers = {
            problem: answer
            for problem in dict.fromkeys([*failed, *replies])
            if (answer := replies[problem].answer) and np.isfinite(answer.w).all()
        }
        self.wrong = [p for p, answer in self.answers.items() if not self.accepts(p, answer)]
        self.failed = list(failed) or self.wrong

    def accepts(self, problem: Problem, answer: Answer) -> bool:
        primal = replace(answer, alpha=None)
        return primal.finite and not problem.obstacle and bool(self.rule(problem).optimal(primal))

    def explained_by(self, guess: Guess) -> bool:
        return all(self.accepts(*guess(*probe)) for probe in self.answers.items())

    def excess(self, problem: Problem, answer: Answer | None) -> float:
        if not answer or not answer.finite or (answer.intercept.any() and not problem.form.has_b):
            return np.inf
        return self.rule(problem).excess(answer)

    def excesses(self) -> list[float]:
        return [self.excess(problem, reply.answer) for problem, reply in self.replies.items()]


def well_conditioned(probes: Probes) -> Probes:
    """Its answers to the problems of `approximate`, until it is plain that it fails them."""
    plan, bench = probes.plan, probes.bench
    if plan.options.approximate:
        return probes
    replies: dict[Problem, Reply] = {}
    problems, far_off = well_conditioned_pool(plan.options.seed), 0
    for problem in posable(map(plan.pose, problems)):
        reply = replies[problem] = bench.reply(problem)
        if not reply.usable:
            return Probes(plan, bench, {problem: reply})
        far_off += bench.rulebook(problem).excess(reply.usable) > approximate.NINETIETH
        if far_off > len(problems) / 10 and len(replies) >= FEWEST_EASY:
            break
    return Probes(plan, bench, replies)
