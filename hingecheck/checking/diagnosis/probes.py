"""The solver's answers, as evidence for or against an explanation."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from hingecheck.checking import approximate
from hingecheck.checking.session import Session
from hingecheck.problems.pool import well_conditioned_pool
from hingecheck.solvers.protocol import Reply
from hingecheck.verdict.formulation import Bias
from hingecheck.verdict.problem import Answer, Problem

# An explanation turns a problem and the answer to it into a pair that it says is accepted.
Explanation = Callable[[Problem, Answer], tuple[Problem, Answer]]

FEWEST_EASY = 30


class Probes:
    def __init__(
        self, session: Session, replies: Mapping[Problem, Reply], failed: Sequence[Problem] = ()
    ) -> None:
        self.session, self.replies, self.rule = session, replies, session.solver.rule
        # The failures come first, because they rule a false explanation out soonest.
        self.answers = {
            problem: answer
            for problem in dict.fromkeys([*failed, *replies])
            if (answer := replies[problem].answer) and np.isfinite(answer.w).all()
        }
        self.wrong = [p for p, answer in self.answers.items() if not self.accepts(p, answer)]
        self.failed = list(failed) or self.wrong

    def accepts(self, problem: Problem, answer: Answer) -> bool:
        primal = Answer(answer.w, answer.b)
        return (
            primal.finite and problem.has_both_classes and bool(self.rule(problem).optimal(primal))
        )

    def explained_by(self, explanation: Explanation) -> bool:
        return all(self.accepts(*explanation(*probe)) for probe in self.answers.items())

    def excess(self, problem: Problem, answer: Answer | None) -> float:
        if not answer or not answer.finite or (problem.form.bias is Bias.NONE and answer.b):
            return np.inf
        return self.rule(problem).excess(answer)

    def excesses(self) -> list[float]:
        return [self.excess(problem, reply.answer) for problem, reply in self.replies.items()]


def well_conditioned(session: Session) -> Probes:
    """Its answers to the problems of `approximate`, until it is plain that it fails them."""
    replies: dict[Problem, Reply] = {}
    problems, far_off = well_conditioned_pool(session.options.seed), 0
    for problem in map(session.pose, problems):
        reply = replies[problem] = session.solver.reply(problem)
        if not reply.answer or not reply.answer.finite:
            return Probes(session, {problem: reply})
        far_off += session.solver.rule(problem).excess(reply.answer) > approximate.NINETIETH
        if far_off > len(problems) / 10 and len(replies) >= FEWEST_EASY:
            break
    return Probes(session, replies)
