"""What an exercise can demand of what came back. Each tolerance is the assignment's own τ."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from contextvars import ContextVar
from copy import deepcopy
from dataclasses import dataclass

import numpy as np

from hingecheck.claims import law
from hingecheck.claims.law import Violation, require
from hingecheck.claims.solver import Solver
from hingecheck.exercises.model import Answers
from hingecheck.exercises.shown import brief
from hingecheck.exercises.work import Work
from hingecheck.reference import Array
from hingecheck.verdict.problem import Answer, Problem
from hingecheck.verdict.rationals import to_float
from hingecheck.verdict.rule import LEVELS
from hingecheck.worker.symptom import Symptom
from hingecheck.worker.values import Theirs

_AT_THE_KINK = 1e-9  # so near that rounding may have chosen the side
_NO_DIRECTION = 1e-7  # the root of the rounding in a Gram matrix


@dataclass
class Sitting:
    """One exercise on one problem."""

    solver: Solver
    work: Work
    file: Theirs
    model: Answers | None
    judged: Theirs = None  # the numbers last looked at, by which a typical mistake is known

    @property
    def tolerance(self) -> float:
        return LEVELS[self.solver.accuracy][0]


SITTING: ContextVar[Sitting] = ContextVar("sitting")


def is_close(found: Theirs, right: Theirs, unit: float = 0) -> bool:
    """Whether two arrays are within τ of each other, relative to the right one or to `unit`."""
    tolerance, size = SITTING.get().tolerance, np.abs(right)
    scale = np.maximum(size + max(tolerance, unit), tolerance * np.max(size, initial=0))
    return bool(np.all(np.abs(found - right) <= tolerance * scale))


def require_close(found: Theirs, right: Theirs, name: str = "", unit: float = 0) -> None:
    """Of numbers, arrays, text, and tuples, lists and dicts of them."""
    pairs = list(_pairs(found, right, name or "What it returned"))
    SITTING.get().judged = np.concatenate([[], *(np.ravel(mine) for mine, _ in pairs)])
    if not all(is_close(mine, theirs, unit) for mine, theirs in pairs):
        raise Violation(f"{_given(found, name)}; the right value is {brief(right)}.")


def same_as_model(name: str, *arguments: Theirs) -> None:
    """Call the function of this name, and demand what the model answer's gives."""
    sitting = SITTING.get()
    right = getattr(sitting.model, name)(*arguments)
    require_close(getattr(sitting.file, name)(*arguments), right)


def updated(argument: Theirs) -> Theirs:
    """What the last call left in this argument. The exercise's own copy never changes."""
    return SITTING.get().work.last_updates.get(id(argument), deepcopy(argument))


def require_subgradient(
    found: Theirs, margins: Array, slopes: Array, cost: float = 1, plus: Array | float = 0
) -> None:
    """Of cost·Σ hinge(marginᵢ) and a smooth term, whose gradient is `plus`.

    slopes[i] is the gradient of margin i. At a kink, any share of it from none to all is valid.
    """
    from scipy.optimize import nnls

    margins, sitting = np.ravel(margins), SITTING.get()
    at_kink = np.abs(margins - 1) <= _AT_THE_KINK
    valid = plus - cost * slopes[(margins < 1) & ~at_kink].sum(axis=0)
    sitting.judged = numbers = shaped(found, np.shape(valid), "The gradient")
    rest, pulls = np.ravel(numbers - valid), -cost * slopes[at_kink].reshape(-1, valid.size).T
    distance = float(np.linalg.norm(rest))
    if kinks := pulls.shape[1]:
        # Shares s and their complements, both non-negative, with pulls·s = found − valid.
        system = np.block([[pulls, np.zeros_like(pulls)], [cost * np.eye(kinks)] * 2])
        distance = nnls(system, np.append(rest, np.full(kinks, cost)), maxiter=1000 + 10 * kinks)[1]
    if distance > sitting.tolerance * cost:
        answer = f"{'one' if kinks else 'the'} valid answer is {brief(valid)}"
        raise Violation(f"It gave the gradient {brief(numbers)}; {answer}.")


def require_optimal(problem: Problem, w: Theirs, b: Theirs = 0) -> None:
    """Any (w, b) that the judge of solvers would accept."""
    answer = Answer(shaped(w, (problem.d,), "w"), float(shaped(b, (), "b")))
    _require_optimal(problem, answer, answer.w)


def require_optimal_alpha(problem: Problem, alpha: Theirs) -> None:
    """Any α that is feasible and attains the maximum of the dual."""
    sitting, found = SITTING.get(), shaped(alpha, (problem.n,), "α")
    rule, answer = sitting.solver.rule(problem), Answer.from_alpha(problem, found, 0.0)
    sitting.judged, best = problem.features @ answer.w, np.array(rule.bracket.best.alpha)
    for row in rule.outside_box(answer):
        raise Violation(f"α[{row}] = {brief(found[row])} is not between 0 and C = {problem.C:g}.")
    balance = f"Σαy is {brief(found @ problem.y)}, and it must be 0."
    require(rule.imbalance(answer) <= rule.allowance, balance)
    value = problem.form.dual_bound(problem, np.clip(found, 0, None))
    if value < rule.bracket.lower - 2 * rule.allowance:
        raise Violation(
            f"Its dual objective is {brief(to_float(value))}, but α = {brief(np.round(best, 9))} "
            f"has {brief(to_float(rule.bracket.lower))}."
        )


def require_optimal_scores(problem: Problem, score: Callable[[Array], Theirs]) -> None:
    """Any function from rows to scores that is an optimal SVM, on new rows too."""
    rows = problem.features - problem.features.mean(axis=0)
    found = shaped(score(problem.X), (problem.n,), "The scores")
    # Of all the (w, b) that give these scores, the best.
    inverse = np.linalg.pinv(rows, _NO_DIRECTION)
    w = inverse @ found
    answer = Answer(w, float(np.mean(found - problem.features @ w)), problem.y * (w @ inverse))
    SITTING.get().judged = found
    explained = is_close(found, answer.scores(problem)[:, 0], unit=1)
    require(explained, f"No SVM with this kernel gives the scores {brief(found)}.")
    _require_optimal(problem, answer, found)
    right = answer.scores(problem, problem.unseen)[:, 0]
    require_close(score(problem.unseen), right, "the scores of new rows", unit=1)


def _require_optimal(problem: Problem, answer: Answer, judged: Array) -> None:
    sitting = SITTING.get()
    sitting.judged = judged
    law.require_optimal(sitting.solver, problem, answer, "Another answer has a lower objective.")


def shaped(found: Theirs, shape: tuple[int, ...], name: str) -> Array:
    """Finite numbers. One may come in any wrapping, and a vector as a row or a column."""
    numbers = None
    with suppress(TypeError, ValueError, OverflowError):
        numbers = None if found is None or isinstance(found, str) else np.array(found, dtype=float)
    if numbers is None:
        raise Violation(f"{name} should be made of numbers, but is {brief(found)}.", Symptom.SHAPE)
    loose = len(shape) < 2 or np.prod(shape) == 1
    if numbers.shape != shape and not (loose and _squeezed(numbers.shape) == _squeezed(shape)):
        wanted = f"have the shape {shape}" if shape else "be one number"
        raise Violation(f"{name} has the shape {numbers.shape}; it should {wanted}.", Symptom.SHAPE)
    finite = np.isfinite(numbers)
    require(finite.all(), f"{name} holds NaN or an infinity.", Symptom.NOT_FINITE)
    return numbers.reshape(shape)


def _squeezed(shape: tuple[int, ...]) -> list[int]:
    return [size for size in shape if size != 1]


def _pairs(found: Theirs, right: Theirs, name: str) -> Iterator[tuple[Array, Array]]:
    """The arrays in the two values, side by side, if they have the same form."""
    form = f"{name} should have the form of {brief(right)}, but is {brief(found)}."
    match right:
        case dict():  # a key that is absent counts as 0, as in a sparse vector
            require(isinstance(found, dict), form, Symptom.SHAPE)
            for key in {**right, **found}:
                yield from _pairs(found.get(key, 0), right.get(key, 0), f"The entry {key!r}")
        case tuple() | list() if not all(isinstance(item, int | float) for item in right):
            fits = isinstance(found, tuple | list | np.ndarray) and len(found) == len(right)
            require(fits, form, Symptom.SHAPE)
            for position, pair in enumerate(zip(found, right, strict=True)):
                yield from _pairs(*pair, f"Item {position}")
        case None | str() | set():
            require(type(found) is type(right) and found == right, form)
        case _:
            yield shaped(found, np.shape(right), name), np.array(right, dtype=float)


def _given(found: Theirs, name: str) -> str:
    return f"It gave {brief(found)} as {name}" if name else f"It returned {brief(found)}"
