"""What an exercise can demand of what came back. Each tolerance is the assignment's own τ."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from copy import deepcopy

import numpy as np

from hingecheck.claims import law
from hingecheck.claims.law import Violation, require
from hingecheck.exercises.shown import brief, entries, is_short, side_by_side
from hingecheck.exercises.sitting import SITTING, Comparison
from hingecheck.reference import Array
from hingecheck.verdict.problem import Answer, Problem
from hingecheck.verdict.rationals import to_float
from hingecheck.worker.symptom import Symptom
from hingecheck.worker.values import Theirs

_AT_THE_KINK = 1e-9  # so near that rounding may have chosen the side
_NO_DIRECTION = 1e-7  # the root of the rounding in a Gram matrix


def is_close(found: Theirs, right: Theirs, unit: float = 0) -> bool:
    """Whether two arrays are within τ of each other, relative to the right one or to `unit`."""
    return not _differing(found, right, unit).any()


def _differing(found: Theirs, right: Theirs, unit: float) -> Array:
    tolerance, size = SITTING.get().tolerance, np.abs(right)
    scale = np.maximum(size + max(tolerance, unit), tolerance * np.max(size, initial=0))
    return np.asarray(~(np.abs(found - right) <= tolerance * scale))


def require_close(found: Theirs, right: Theirs, name: str = "", unit: float = 0) -> None:
    """Of numbers, arrays, text, and tuples, lists and dicts of them."""
    sitting, compared = SITTING.get(), []
    for label, mine, theirs in _pairs(found, right, name):
        numbers = np.array(theirs, dtype=float)
        wrong, terms = _differing(mine, numbers, unit), sitting.terms_of(theirs)
        compared.append(Comparison(label, mine, numbers, wrong, sitting.last_call, terms))
    sitting.compared += compared
    sitting.judged = np.concatenate([[], *(np.ravel(each.found) for each in compared)])
    if first := next((each for each in compared if each.wrong.any()), None):
        given = f"It gave {brief(found)} as {name}" if name else f"It returned {brief(found)}"
        _fail(first, f"{given}; the right value is {brief(right)}.", "right")


def _fail(comparison: Comparison, in_prose: str, heading: str) -> None:
    """A number or a short vector fits in a sentence. A larger array is set out as a table."""
    found, wrong, sitting = comparison.found, comparison.wrong, SITTING.get()
    subject = _capital(comparison.name or "what it returned")
    if is_short(found):
        where = f" {subject} is wrong at {entries(wrong)}." if found.size > 1 else ""
        sitting.fail(in_prose + where, "")
    else:
        table = side_by_side(found, comparison.right, wrong, heading)
        sitting.fail(f"{subject} is wrong at {entries(wrong)}.", table)


def same_as_model(name: str, *arguments: Theirs) -> None:
    """Call the function of this name, and demand what the model answer's gives."""
    work = SITTING.get().work
    right = getattr(work.model, name)(*arguments)
    require_close(getattr(work.file, name)(*arguments), _as_vectors(right))


def _as_vectors(value: Theirs) -> Theirs:
    """A row or a column becomes a vector, which `shaped` accepts in any of the three forms."""
    if isinstance(value, tuple | list):
        return type(value)(map(_as_vectors, value))
    is_thin = isinstance(value, np.ndarray) and value.ndim == 2 and 1 in value.shape
    return value.ravel() if is_thin else value


def updated(argument: Theirs) -> Theirs:
    """What the last call left in this argument. The exercise's own copy never changes."""
    return SITTING.get().work.last_updates.get(id(argument), deepcopy(argument))


def require_subgradient(
    found: Theirs, margins: Array, slopes: Array, cost: float = 1, plus: Array | float = 0
) -> None:
    """Of cost·Σ hinge(marginᵢ) and a smooth penalty, whose gradient is `plus`.

    slopes[i] is the gradient of margin i. At a kink, any share of it from none to all is valid.
    """
    from scipy.optimize import nnls

    margins, sitting = np.ravel(margins), SITTING.get()
    at_kink = np.abs(margins - 1) <= _AT_THE_KINK
    active = (margins < 1) & ~at_kink
    data = sitting.terms_of(slopes) or {"data": slopes}
    terms = {name: -cost * term[active].sum(axis=0) for name, term in data.items()}
    valid = plus - cost * slopes[active].sum(axis=0)
    for name, term in (sitting.terms_of(plus) or {"penalty": np.asarray(plus)}).items():
        terms[name] = np.broadcast_to(term, valid.shape)
    sitting.judged = numbers = shaped(found, np.shape(valid), "The gradient")
    rest, pulls = np.ravel(numbers - valid), -cost * slopes[at_kink].reshape(-1, valid.size).T
    distance = float(np.linalg.norm(rest))
    if kinks := pulls.shape[1]:
        # Shares s and their complements, both non-negative, with pulls·s = found − valid.
        system = np.block([[pulls, np.zeros_like(pulls)], [cost * np.eye(kinks)] * 2])
        wanted = np.append(rest, np.full(kinks, cost))
        shares, distance = nnls(system, wanted, maxiter=1000 + 10 * kinks)
        valid = valid + np.reshape(pulls @ shares[:kinks].clip(0, 1), valid.shape)
    allowed, gaps = sitting.tolerance * cost, np.abs(numbers - valid)
    wrong = np.asarray((distance > allowed) & (gaps >= min(allowed, gaps.max())))
    call = sitting.last_call
    sitting.compared.append(
        comparison := Comparison("the gradient", numbers, valid, wrong, call, terms, kinks > 0)
    )
    if wrong.any():
        answer = f"{'one' if kinks else 'the'} valid answer is {brief(valid)}"
        _fail(comparison, f"It gave the gradient {brief(numbers)}; {answer}.", "valid")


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


def shaped(found: Theirs, shape: tuple[int, ...], name: str, finite: bool = True) -> Array:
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
    if finite and not np.isfinite(numbers).all():
        raise Violation(f"{name} holds NaN or an infinity.", Symptom.NOT_FINITE)
    return numbers.reshape(shape)


def _squeezed(shape: tuple[int, ...]) -> list[int]:
    return [size for size in shape if size != 1]


def _pairs(found: Theirs, right: Theirs, name: str) -> Iterator[tuple[str, Array, Theirs]]:
    """The arrays in the two values, named and side by side, if they have the same form."""
    subject = _capital(name or "what it returned")

    def require_form(fits: object, symptom: Symptom = Symptom.SHAPE) -> None:
        if not fits:
            wanted = f"{subject} should have the form of {brief(right)}, but is {brief(found)}."
            raise Violation(wanted, symptom)

    match right:
        case dict():  # a key that is absent counts as 0, as in a sparse vector
            require_form(isinstance(found, dict))
            for key in {**right, **found}:
                yield from _pairs(found.get(key, 0), right.get(key, 0), f"the entry {key!r}")
        case tuple() | list() if not all(isinstance(item, int | float) for item in right):
            is_sequence = isinstance(found, tuple | list) or np.ndim(found) > 0
            require_form(is_sequence and len(found) == len(right))
            for position, (item, right_item) in enumerate(zip(found, right, strict=True)):
                yield from _pairs(item, right_item, f"item {position}")
        case None | str() | set():
            require_form(type(found) is type(right) and found == right, Symptom.WRONG)
        case _:
            yield name, shaped(found, np.shape(right), subject), right


def _capital(words: str) -> str:
    """A symbol, such as b, stays as it is."""
    return words[0].upper() + words[1:] if " " in words else words
