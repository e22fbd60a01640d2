"""Problems as requests, and what comes back as replies. Nothing in a reply is trusted."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field

import numpy as np

from hingecheck.reference import Array
from hingecheck.solvers.setup import Objective
from hingecheck.solvers.symptom import Symptom
from hingecheck.verdict.formulation import KernelName
from hingecheck.verdict.problem import Answer, Layout, Problem

VERSION = 1
SCORES = ("scores", "row_scores", "predictions", "row_predictions")


@dataclass(frozen=True)
class Fault:
    """Why there is no answer."""

    symptom: str  # a Symptom, or the name of an exception
    message: str
    traceback: str = ""
    missing_module: str = ""  # one that is not installed, if that is the cause
    removed: str = ""  # or what became of a name that NumPy once had


@dataclass(frozen=True)
class Reply:
    answer: Answer | None = None
    fault: Fault | None = None
    output: str = ""
    warnings: tuple[str, ...] = ()
    changed: tuple[str, ...] = ()  # a sentence for each input that the solver wrote to
    extras: Mapping[str, object] = field(default_factory=dict)

    @property
    def symptom(self) -> str:
        return self.fault.symptom if self.fault else ""

    @property
    def usable(self) -> Answer | None:
        """The answer, if it is finite."""
        return self.answer if self.answer and self.answer.finite else None


class Malformed(Exception):
    pass


def request(problem: Problem, objective: Objective) -> dict[str, object]:
    """The request, its arrays still arrays."""
    X, kernel, delivery = problem.X, problem.kernel and asdict(problem.kernel), problem.delivery
    if problem.kernel and problem.kernel.name is KernelName.PRECOMPUTED:
        X, kernel = problem.kernel.gram(X, X), {"name": problem.kernel.name}
    optional = {
        "weights": problem.weights,
        "kernel": kernel,
        "layout": None if delivery.layout is Layout.PLAIN else delivery.layout,
        "labels": delivery.labels,
        "refit": delivery.refit or None,
        "scores": delivery.scores or None,
    }
    C = objective.argument(problem.C, problem.n)
    given = {key: value for key, value in optional.items() if value is not None}
    return {"X": X, "y": problem.y, "C": C, "seed": problem.seed, **given}


def reply(
    message: Mapping[str, object], output: str, problem: Problem | None, objective: Objective
) -> Reply:
    """A message as a reply to the problem or, without one, to an exercise."""
    answer, fault = None, None
    if "error" in message:
        symptom = str(message.get("symptom", Symptom.ERROR))
        details = (str(message.get(key, "")) for key in ("traceback", "missing_module", "removed"))
        fault = Fault(symptom, str(message["error"]), *details)
    elif "unsupported" in message:
        fault = Fault(Symptom.UNSUPPORTED, str(message["unsupported"]))
    elif problem:
        try:
            answer = _answer(message, problem, objective)
        except Malformed as error:
            fault = Fault(Symptom.SHAPE, str(error))
    extras = {
        key: message[key]
        for key in (*SCORES, "value", "updated", "call", "settings")
        if key in message
    }
    warnings, changed = texts(message.get("warnings")), texts(message.get("changed"))
    return Reply(answer, fault, output, warnings, changed, extras)


def texts(value: object) -> tuple[str, ...]:
    return tuple(map(str, value)) if isinstance(value, list) else ()


def vector(value: object, name: str, size: int, each: str = "") -> Array:
    """`size` numbers. JSON has no NaN, so null stands for one."""
    try:
        array = np.array(value, dtype=float)
    except (TypeError, ValueError, OverflowError):
        raise Malformed(f"{name} is not made of numbers: {str(value)[:80]}") from None
    if array.size != size or array.squeeze().ndim > 1:
        wanted = f"one number for each {each}, {size} in all" if each else "one number"
        raise Malformed(f"{name} has shape {array.shape}; it should be {wanted}.")
    return array.ravel()


def _answer(message: Mapping[str, object], problem: Problem, objective: Objective) -> Answer:
    alpha, w = message.get("alpha"), None if problem.kernel else message.get("w")
    if w is not None:
        w = vector(w, "w", problem.d, "column of X")
        if objective.takes_lambda:
            alpha = None  # with λ, the scale of α depends on how the dual was written
    if alpha is not None:
        alpha = vector(alpha, "α", problem.n, "row of X")
    if "b" not in message and problem.form.has_b:
        raise Malformed("The answer has no b.")
    b = float(vector(message.get("b", 0), "b", 1)[0])
    if w is not None:
        return Answer(w, b, alpha)
    if alpha is None:
        raise Malformed(f"The answer has no {'α' if problem.kernel else 'w, and no α'}.")
    return Answer.from_alpha(problem, alpha, b)
