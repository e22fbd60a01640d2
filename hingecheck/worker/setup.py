"""What the user declares about a Python solver. The judge sends it to the worker."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from hingecheck.kinds import Model
from hingecheck.worker.conventions import Convention

PROTOCOL_VERSION = 1
FILE_TYPES = (".py", ".ipynb")


class Objective(StrEnum):
    """How the solver weighs the loss. Its argument is worked out from our C."""

    C_SUM = "c-sum"  # ½‖w‖² + C·Σℓ
    C_MEAN = "c-mean"  # ½‖w‖² + C·mean ℓ
    LAMBDA_SUM = "lambda-sum"  # ½λ‖w‖² + Σℓ
    LAMBDA_MEAN = "lambda-mean"  # ½λ‖w‖² + mean ℓ
    FULL_LAMBDA_SUM = "full-lambda-sum"  # λ‖w‖² + Σℓ
    FULL_LAMBDA_MEAN = "full-lambda-mean"  # λ‖w‖² + mean ℓ

    @property
    def takes_lambda(self) -> bool:
        return "lambda" in self

    @property
    def averages(self) -> bool:
        return self.endswith("mean")

    @property
    def formula(self) -> str:
        losses = "the mean loss" if self.averages else "the sum of the losses"
        if not self.takes_lambda:
            return f"½‖w‖² + C times {losses}"
        return f"{'λ' if self.startswith('full') else '½λ'}‖w‖² + {losses}"

    def argument(self, C: float, n: int) -> float:
        """The value that makes this objective a multiple of ours."""
        cost = C * n if self.averages else C
        if not self.takes_lambda:
            return cost
        return (0.5 if self.startswith("full") else 1) / cost


class Feature(StrEnum):
    """What a solver can be asked for, beyond a plain fit."""

    COST = "cost"
    GAMMA = "gamma"
    WEIGHTS = "weights"
    LABELS = "labels"
    LAYOUTS = "layouts"
    SPARSE = "sparse"
    CSR = "csr"  # a command reads a sparse X as it is stored
    SCORES = "scores"
    REFIT = "refit"
    CLASS_WEIGHTS = "class-weights"
    NU = "nu"
    EPSILON = "epsilon"
    UNSEEN = "unseen"
    SAVING = "saving"
    CLONING = "cloning"
    PROBABILITIES = "probabilities"
    GAMMA_SCALE = "gamma-scale"
    GAMMA_AUTO = "gamma-auto"
    MISUSE = "misuse"
    EXPERIMENTS = "experiments"  # only the Python worker can change a solver's settings


class Guessed(StrEnum):
    """What may have been misread, since neither the user nor the code has said so."""

    COST = "cost"  # the parameter that was given C has a name that says nothing
    DATA = "data"  # position alone settled which parameters get X and y
    METHOD = "method"  # the class was taken to train in its constructor, or in an unusual method
    UNSET = "unset"  # a parameter was left at None, or **kwargs left empty
    LAYOUT = "layout"  # the solver is no fit(X, y, C), so where its answer lies is a guess
    SIGN = "sign"  # that the score is w·x + b
    ALPHA = "alpha"  # that a further array is α


class Experiment(StrEnum):
    """One thing to change about a Python solver, to see whether that thing is the cause."""

    TIGHTER_LIBRARY = "tighter-library"
    MORE_STEPS = "more-steps"
    LONGER_LOOPS = "longer-loops"
    LESS_TOLERANCE = "less-tolerance"


@dataclass(frozen=True)
class Signature:
    """How the function for an exercise is recognised and called."""

    function: str  # as a starter names it
    names: str  # a pattern for the names that it may have
    arguments: tuple[str, ...]
    optional: tuple[str, ...] = ()  # passed only to a function that names them
    unasked: bool = True  # whether a file that defines it is taken to attempt the exercise

    def call(self, function: str = "") -> str:
        return f"{function or self.function}({', '.join(self.arguments)})"


@dataclass(frozen=True)
class Surroundings:
    """What a course's file may count on when it runs."""

    folder: str = ""  # to run in and to import from, which holds the files that were handed out
    prelude: str = ""  # code whose names every module then has
    settings: Mapping[str, object] = field(default_factory=dict)
    epilogue: str = ""  # code that runs in the file after its own, to replace wrong helpers
    demo_steps: float = 10_000  # after which a demonstration is cut short


@dataclass(frozen=True)
class Setup:
    source: str = ""  # a file or a module
    name: str = ""  # the solver in it; empty to look for one
    pickled: bytes = b""  # or the solver itself
    path: tuple[str, ...] = ()  # where the judge imports from
    params: Mapping[str, object] = field(default_factory=dict)
    conventions: tuple[Convention, ...] = ()
    objective: Objective = Objective.C_SUM
    cost_name: str = ""
    kernel: Mapping[str, object] = field(default_factory=dict)  # as declared, unless it is linear
    model: Model | None = None  # None takes the solver's word
    assigned: bool = False  # the problem is set, and the solver's own settings do not change it
    exercises: Mapping[str, str] = field(default_factory=dict)  # asked for: its function, or ""
    signatures: Mapping[str, Signature] = field(default_factory=dict)  # of every exercise
    exercises_only: bool = False  # so no solver is looked for
    surroundings: Surroundings = Surroundings()
    forbidden: tuple[str, ...] = ()  # modules whose use is to be reported
    passed_over: Mapping[tuple[str, int], str] = field(default_factory=dict)  # by file and line
