"""A law: what a claim demands of any solver, on one problem."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from enum import Enum

from hingecheck.claims.solver import Solver
from hingecheck.claims.suite import CONTRACT, DEFAULT, Suite
from hingecheck.reports.report import Diagnosis
from hingecheck.solvers.protocol import Reply
from hingecheck.verdict import stationarity
from hingecheck.verdict.formulation import Formulation
from hingecheck.verdict.problem import Answer, Problem
from hingecheck.verdict.rule import LEVELS
from hingecheck.worker.setup import Feature, Signature
from hingecheck.worker.symptom import Symptom

LawCheck = Callable[[Solver, Problem], None]

OPTIMAL = "optimal"
HISTORY_FREE = "history-free"


class Given(Enum):
    """What a law takes for granted. Each has the reason for skipping the law otherwise.

    One that names a feature holds if the solver offers it. The others follow from the problem.
    """

    def __init__(self, reason: str, feature: Feature | None = None) -> None:
        self.reason, self.feature = reason, feature

    ALPHA = "the solver gives no α"
    LINEAR = "stated for the linear kernel"
    HINGE = "stated for the hinge loss"
    FREE_BIAS = "stated for a free b"
    SUMMED = "a weighted mean has no one meaning"
    AVERAGED = "the losses are summed"
    WEIGHTS = "the solver takes no sample_weight", Feature.WEIGHTS
    SPARSE = "the solver takes no sparse input", Feature.SPARSE
    LABELS = "the solver takes only the labels ±1", Feature.LABELS
    SCORES = "the solver has no decision_function and predict", Feature.SCORES
    LAYOUTS = "the solver is not handed arrays", Feature.LAYOUTS
    REFIT = "the solver is not an object, or has warm_start on", Feature.REFIT
    ROWS = "a precomputed kernel has no rows"
    KERNEL = "the kernel is linear"
    EXACTING = "approximate answers are judged on the objective alone"
    TAKES_C = "the model has no C"
    TAKES_NU = "the model has a C, and no nu"
    CLASSES = "the model has no classes"
    PREDICTS = "a regressor's predictions are its scores"
    BINARY = "every problem has several classes already"
    SEVERAL = "no scheme for several classes is known or declared"
    CLASS_WEIGHTS = "the solver takes no class_weight", Feature.CLASS_WEIGHTS
    UNSEEN = "the solver scores no new rows", Feature.UNSEEN
    SAVING = "the solver leaves no model to save", Feature.SAVING
    CLONING = "the solver has no get_params", Feature.CLONING
    PROBABILITIES = "the solver has no predict_proba", Feature.PROBABILITIES
    GAMMA_SCALE = 'its gamma is not "scale"', Feature.GAMMA_SCALE
    GAMMA_AUTO = 'its gamma is not "auto"', Feature.GAMMA_AUTO
    MISUSE = "the solver is not open to bad input", Feature.MISUSE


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
    adopt: Callable[[Problem], Problem] | None = None  # makes its problem from a user's own
    any_model: bool = False  # or it is about the binary C-SVM
    explain: Callable[[Solver, Iterable[Problem]], Sequence[Diagnosis]] | None = None  # a failure

    def is_about(self, form: Formulation) -> bool:
        """The laws of every call allow for class weights, and the textbook's do not."""
        weighted = self.suite is CONTRACT and type(form) is Formulation
        return self.any_model or weighted or form.is_textbook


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
        self.is_final = False  # it rests on many answers together, so its example is not shrunk
        self.cost_factor = 1.0  # by which those answers show C to be multiplied
        self.function = ""  # which gave that reply
        self.met = 0  # how many of the exercise's requirements were met before this one
        self.table = ""  # its entries, with the wrong ones marked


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
    if not problem.is_convex:  # it has no single optimum
        if cause := stationarity.unmet(problem, answer, *LEVELS[solver.accuracy]):
            raise Violation(cause, Symptom.ALPHA, on=(problem, answer))
        return
    verdict = solver.verdict(problem, answer)
    if verdict is None:
        raise Undecided
    if not verdict:
        raise Violation(message, Symptom.NOT_OPTIMAL, on=(problem, answer))
