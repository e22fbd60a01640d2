"""A solver as a law sees it: a function from problems to answers, with the rule to judge them."""

from collections.abc import Callable, Iterable
from functools import lru_cache

from hingecheck.reference import Array
from hingecheck.solvers.child import Serve
from hingecheck.solvers.protocol import Reply
from hingecheck.verdict.bracket import Bracket, bracket, is_small
from hingecheck.verdict.problem import Answer, Problem
from hingecheck.verdict.rule import LEVELS, Accuracy, Rule
from hingecheck.verdict.shortcut import Evident, evident
from hingecheck.worker.values import Message

Fit = Callable[[Array, Array, float], tuple[Array, float] | tuple[Array, float, Array]]
Channel = Callable[[Message, Serve], Reply]  # makes one call of a function of the file

# Several solvers checked in one process get the same problems.
_remembered = lru_cache(maxsize=2048)(bracket)


class NoAnswer(Exception):
    """A call gave nothing to judge. That is for the laws of every call to report."""


class Rulebook:
    """The rule for each problem. It adds to `brackets`, which a whole class can then share."""

    def __init__(
        self,
        accuracy: Accuracy,
        brackets: dict[Problem, Bracket] | None = None,
        forgives_rounding: bool = True,
    ) -> None:
        self.accuracy, self._forgives_rounding = accuracy, forgives_rounding
        self._brackets = {} if brackets is None else brackets
        self._rules: dict[Problem, Rule] = {}
        self._evident: dict[Problem, tuple[Answer, Evident]] = {}  # of the last answer to each
        self._proved: dict[Problem, Bracket] = {}  # by the solver's own answers

    def __call__(self, problem: Problem) -> Rule:
        problem = problem.plain
        if problem not in self._rules:
            if problem not in self._brackets:
                self._brackets[problem] = (_remembered if is_small(problem) else bracket)(problem)
            found = self._brackets[problem]
            self._rules[problem] = Rule(problem, found, self.accuracy, self._forgives_rounding)
        return self._rules[problem]

    def evident(self, problem: Problem, answer: Answer) -> Evident:
        """What the rule would accept, as far as that shows without a bracket."""
        problem = problem.plain
        if problem not in self._evident or self._evident[problem][0] is not answer:
            found = evident(problem, answer, LEVELS[self.accuracy][0])
            self._evident[problem] = answer, found
            if found.bracket:
                self._proved[problem] = found.bracket
        return self._evident[problem][1]

    def for_bounds(self, problem: Problem) -> Rule:
        """The rule on any narrow bracket. What a law derives from one holds for all of them."""
        problem = problem.plain
        if problem in self._brackets or problem not in self._proved:
            return self(problem)
        return Rule(problem, self._proved[problem], self.accuracy, self._forgives_rounding)

    def verdict(self, problem: Problem, answer: Answer) -> bool | None:
        """Whether (w, b) is accepted, or None if the optimum is not known closely enough."""
        return self.evident(problem, answer).optimal or self(problem).optimal(answer)

    def prepare(self, problem: Problem, answer: Answer | None) -> None:
        """A right answer spares a solve, and a large problem is solved no further than needed."""
        if answer:
            self.evident(problem, answer)
        if problem.is_large:
            from hingecheck.verdict.large.problem import LargeProblem  # scipy is slow to load
            from hingecheck.verdict.large.rule import rule_for

            assert isinstance(problem, LargeProblem)
            self._rules[problem] = rule_for(problem, answer, self.accuracy)

    def forget(self, problems: Iterable[Problem]) -> None:
        for problem in problems:
            self._rules.pop(problem, None)
            self._brackets.pop(problem, None)
            self._proved.pop(problem, None)
            self._evident.pop(problem, None)

    def optimum(self, problem: Problem) -> Answer:
        """Our own answer. Laws build problems from it, so that every solver gets the same ones."""
        return self(problem).bracket.best


class Solver:
    def __init__(
        self,
        fit: Callable[[Problem], Reply],
        rules: Rulebook | Accuracy,
        channel: Channel | None = None,
    ) -> None:
        self._rulebook = rules if isinstance(rules, Rulebook) else Rulebook(rules)
        self.accuracy = self._rulebook.accuracy
        self.replies: dict[Problem, Reply] = {}  # in the order asked; no problem is posed twice
        self._fit, self.channel = fit, channel

    @staticmethod
    def of(fit: Fit, accuracy: Accuracy = Accuracy.EXACT) -> "Solver":
        """One of our own fit(X, y, C) functions, run in this process."""
        return Solver(lambda p: Reply(Answer(*fit(p.X.copy(), p.y.copy(), p.C))), accuracy)

    def __call__(self, problem: Problem) -> Answer:
        answer = self.reply(problem).usable
        if answer is None:
            raise NoAnswer
        return answer

    def evident(self, problem: Problem, answer: Answer) -> Evident:
        return self._rulebook.evident(problem, answer)

    def rule(self, problem: Problem) -> Rule:
        return self._rulebook.for_bounds(problem)

    def verdict(self, problem: Problem, answer: Answer) -> bool | None:
        return self._rulebook.verdict(problem, answer)

    def optimum(self, problem: Problem) -> Answer:
        return self._rulebook.optimum(problem)

    def reply(self, problem: Problem) -> Reply:
        if problem not in self.replies:
            self.replies[problem] = self._fit(problem)
        return self.replies[problem]
