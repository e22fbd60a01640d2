"""Problems as requests, and what comes back as replies. Nothing in a reply is trusted."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from hingecheck.kinds import KernelName, Layout, Question
from hingecheck.reference import Array
from hingecheck.verdict.problem import Answer, Problem
from hingecheck.worker.setup import Objective
from hingecheck.worker.symptom import Symptom

TRAINING, ALONE, UNSEEN = "", "row_", "unseen_"  # how a reply names each batch of rows
_SAID = ("scores", "votes", "ranks", "predictions", "probabilities")
SCORES = tuple(batch + name for batch in (TRAINING, ALONE, UNSEEN) for name in _SAID)
_OWN_GAMMA = {Question.GAMMA_SCALE: "scale", Question.GAMMA_AUTO: "auto"}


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
    delivery = problem.delivery
    optional = {
        "weights": problem.weights,
        "kernel": _kernel(problem),
        "layout": None if delivery.layout is Layout.PLAIN else delivery.layout,
        "labels": delivery.labels,
        "refit": delivery.refit or None,
        "scores": delivery.scores or None,
        "unseen": _as_given(problem, problem.unseen) if delivery.scores else None,
        "question": delivery.question,
        "params": dict(delivery.params) or None,
    }
    C = objective.argument(problem.C, problem.n)
    given = {key: value for key, value in optional.items() if value is not None}
    X = _as_given(problem, problem.X)
    return {"X": X, "y": problem.y, "C": C, "seed": problem.seed, **problem.form.settings, **given}


def _kernel(problem: Problem) -> dict[str, object] | None:
    if not (kernel := problem.kernel):
        return None
    if kernel.name is KernelName.PRECOMPUTED:
        return {"name": kernel.name}
    question = problem.delivery.question
    return kernel.record | ({"gamma": _OWN_GAMMA[question]} if question in _OWN_GAMMA else {})


def _as_given(problem: Problem, rows: Array) -> Array:
    kernel = problem.kernel
    precomputed = kernel and kernel.name is KernelName.PRECOMPUTED
    return kernel.gram(rows, problem.X) if kernel and precomputed else rows


def most_numbers(problem: Problem) -> int:
    """How many a reply may need."""
    rows = problem.n + (len(problem.unseen) if problem.delivery.scores else 0)
    return problem.form.signs(problem).size // problem.n * (5 * rows + problem.d)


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
        for key in (*SCORES, "value", "updated", "call", "settings", "figures", "guessed")
        if key in message
    }
    warnings, changed = texts(message.get("warnings")), texts(message.get("changed"))
    return Reply(answer, fault, output, warnings, changed, extras)


def texts(value: object) -> tuple[str, ...]:
    return tuple(map(str, value)) if isinstance(value, list) else ()


def vector(value: object, name: str, size: int, each: str = "") -> Array:
    return table(value, name, (size,), each)


def table(value: object, name: str, shape: tuple[int, ...], each: str = "row") -> Array:
    """Numbers of this shape, give or take an axis of length 1. null stands for NaN."""
    try:
        array = np.array(value, dtype=float)
    except (TypeError, ValueError, OverflowError):
        raise Malformed(f"{name} is not made of numbers: {str(value)[:80]}") from None
    if array.squeeze().shape != tuple(length for length in shape if length != 1):
        wanted = f"one number for each {each}, {shape[0]} in all" if each else "one number"
        wanted = wanted if len(shape) <= 1 else f"a table of shape {shape}"
        raise Malformed(f"{name} has shape {array.shape}; it should be {wanted}.")
    return array.reshape(shape)


def _answer(message: Mapping[str, object], problem: Problem, objective: Objective) -> Answer:
    alpha, w = message.get("alpha"), None if problem.kernel else message.get("w")
    scores = problem.form.signs(problem).shape[:-1]  # how many, if there are several
    if w is not None:
        w = table(w, "w", (*scores, problem.d), "column of X")
        if objective.takes_lambda:
            alpha = None  # with λ, the scale of α depends on how the dual was written
    if alpha is not None:
        alpha = table(alpha, "α", (*scores, problem.n), "row of X")
    if "b" not in message and problem.form.has_b:
        raise Malformed("The answer has no b.")
    b = table(message.get("b", np.zeros(scores)), "b", scores, "score" * len(scores))
    if w is not None:
        return Answer.of(w, b, alpha)
    if alpha is None:
        raise Malformed(f"The answer has no {'α' if problem.kernel else 'w, and no α'}.")
    return Answer.from_alpha(problem, alpha, b)
