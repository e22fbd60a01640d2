"""A solver as a law sees it: a function from problems to answers, with the rule to judge them."""

from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

from hingecheck.solvers.protocol import Reply
from hingecheck.verdict.bracket import Bracket, bracket
from hingecheck.verdict.problem import Answer, Problem
from hingecheck.verdict.rule import Accuracy, Rule

# Several solvers checked in one process get the same problems.
_remembered = lru_cache(maxsize=2048)(bracket)
_LARGEST_REMEMBERED = 1000


class NoAnswer(Exception):
    """A call gave nothing to judge. That is for the laws of every call to report."""


class Solver:
    def __init__(
        self,
        fit: Callable[[Problem], Reply],
        accuracy: Accuracy,
        exercise: Callable[[str, Mapping[str, Any]], Reply] | None = None,
        certified: Mapping[Problem, Bracket] | None = None,
        forgives_rounding: bool = True,
    ) -> None:
        self.accuracy = accuracy
        self.replies: dict[Problem, Reply] = {}  # no problem is posed twice
        self.asked: list[Problem] = []
        self.brackets = dict(certified or {})
        self._fit, self._exercise, self._forgives_rounding = fit, exercise, forgives_rounding
        self._rules: dict[Problem, Rule] = {}

    @staticmethod
    def of(fit: Callable[..., tuple[Any, ...]], accuracy: Accuracy = Accuracy.EXACT) -> "Solver":
        """One of our own fit(X, y, C) functions, run in this process."""
        return Solver(lambda p: Reply(Answer(*fit(p.X.copy(), p.y.copy(), p.C))), accuracy)

    def __call__(self, problem: Problem) -> Answer:
        answer = self.reply(problem).answer
        if answer is None or not answer.finite:
            raise NoAnswer
        return answer

    def reply(self, problem: Problem) -> Reply:
        self.asked.append(problem)
        if problem not in self.replies:
            self.replies[problem] = self._fit(problem)
        return self.replies[problem]

    def exercise(self, name: str, **arguments: Any) -> Reply:
        assert self._exercise
        return self._exercise(name, arguments)

    def rule(self, problem: Problem) -> Rule:
        problem = problem.plain
        if problem not in self._rules:
            if problem not in self.brackets:
                small = problem.features.size <= _LARGEST_REMEMBERED
                self.brackets[problem] = (_remembered if small else bracket)(problem)
            found = self.brackets[problem]
            self._rules[problem] = Rule(problem, found, self.accuracy, self._forgives_rounding)
        return self._rules[problem]

    def optimum(self, problem: Problem) -> Answer:
        """Our own answer. Laws build problems from it, so that every solver gets the same ones."""
        return self.rule(problem).bracket.best
