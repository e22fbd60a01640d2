"""A law: what a claim demands of any solver, on one problem."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum

from hingecheck.claims.solver import Solver
from hingecheck.claims.suite import DEFAULT, Suite
from hingecheck.solvers.protocol import Reply
from hingecheck.solvers.setup import Signature
from hingecheck.solvers.symptom import Symptom
from hingecheck.verdict.problem import Answer, Problem

LawCheck = Callable[[Solver, Problem], None]

OPTIMAL = "optimal"
HISTORY_FREE = "history-free"


class Given(Enum):
    """What a law takes for granted. The value is the reason for skipping it otherwise."""

    ALPHA = "the solver gives no α"
    LINEAR = "stated for the linear kernel"
    HINGE = "stated for the hinge loss"
    FREE_BIAS = "stated for a free b"
    SUMMED = "a weighted mean has no one meaning"
    WEIGHTS = "the solver takes no sample_weight"
    SPARSE = "the solver takes no sparse input"
    LABELS = "the solver takes only the labels ±1"
    SCORES = "the solver has no decision_function and predict"
    LAYOUTS = "the solver is not handed arrays"
    REFIT = "the solver is not an object"
    ROWS = "a precomputed kernel has no rows"


@dataclass(frozen=True)
class Exercise:
    """What the judge and the grader need to know of a function that a course sets."""

    name: str
    points: float = 0
    signature: Signature | None = None  # for one that is recognised under any usual name
    helped: bool = False  # whether a wrong helper of it can be replaced by a right one


@dataclass(frozen=True)
class Law:
    check: LawCheck
    suite: Suite = DEFAULT
    count: int = 6  # how many problems, beside the examples, unless it runs on every call
    examples: tuple[str, ...] = ()  # worked examples to run first
    prepare: Callable[[Problem], Problem] | None = None  # makes its problem from one of the pool
    needs: tuple[str, ...] = (OPTIMAL,)  # claims whose failure blocks it
    given: tuple[Given, ...] = ()
    exercise: Exercise | None = None


class Violation(Exception):
    """The claim is false of this solver."""

    def __init__(
        self,
        message: str,
        symptom: str = Symptom.WRONG,
        on: tuple[Problem, Answer] | None = None,
        reply: Reply | None = None,
    ) -> None:
        super().__init__(message)
        self.message, self.symptom = message, symptom
        self.on = on  # the answer to show, if not the solver's own to the law's problem
        self.reply = reply  # the reply to show, if it is to an exercise
        self.function = ""  # which gave that reply
        self.hints: tuple[str, ...] = ()  # of the typical mistakes that give the same


class Spared(Exception):
    """Nothing is wrong here but, it may be, a helper. The message says which."""


class Unsuitable(Exception):
    """The law says nothing about this problem."""


class Undecided(Exception):
    """The optimum is not known closely enough to say."""


def assume(condition: object) -> None:
    if not condition:
        raise Unsuitable


def require(condition: object, message: str, symptom: str = Symptom.WRONG) -> None:
    if not condition:
        raise Violation(message, symptom)


def require_optimal(solver: Solver, problem: Problem, answer: Answer, message: str) -> None:
    verdict = solver.rule(problem).optimal(answer)
    if verdict is None:
        raise Undecided
    if not verdict:
        raise Violation(message, Symptom.NOT_OPTIMAL, on=(problem, answer))
