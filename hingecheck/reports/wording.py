"""Numbers, problems and users' text as every report shows them."""

import re
import unicodedata
from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from hingecheck.problems.records import plain, to_record
from hingecheck.reference import Array
from hingecheck.reports.report import Failure, counted
from hingecheck.verdict.problem import Answer, Problem

_LONGEST_VECTOR, _MOST_ROWS = 30, 100
_NOISE = 1e-13  # beside a margin of 1


def harmless(text: object) -> str:
    """The text with its control characters spelt out, so that it cannot drive a terminal."""
    spelt_out = "".join(
        ascii(c)[1:-1] if unicodedata.category(c) in ("Cc", "Cf", "Cs") and c not in "\n\t" else c
        for c in str(text)
    )
    return without_ci_commands(spelt_out)


def without_ci_commands(text: str) -> str:
    """A CI runner obeys a line that starts with `::`, or that holds `##[` or `##vso[`."""
    return re.sub(r"##(?=(vso)?\[)", "# #", re.sub(r"(?m)^([^\S\n]*)(?=::)", r"\1| ", text))


def number(value: ArrayLike | None, digits: int = 6) -> str:
    """A number, a vector or a table. Rounding noise beside larger entries shows as 0."""
    values = np.asarray(value, dtype=float)
    if not values.ndim:
        return f"{float(values) + 0.0:.{digits}g}"
    if values.ndim > 1:
        rows = [number(row, digits) for row in values[:_LONGEST_VECTOR]]
        return f"[{', '.join(rows)}{', …' if len(values) > _LONGEST_VECTOR else ''}]"
    noise = 1e-11 * np.abs(values[np.isfinite(values)]).max(initial=0)
    shown = [number(0 if abs(v) < noise else v, digits) for v in values[:_LONGEST_VECTOR]]
    return f"[{', '.join(shown)}{', …' if len(values) > _LONGEST_VECTOR else ''}]"


def problem_lines(failure: Failure) -> Iterator[str]:
    problem, earlier = failure.problem, failure.problem.delivery.earlier
    if failure.is_exercise and not failure.answer:
        return
    # Hundreds of rows would bury the answers, and the lines that repeat the failure hold them.
    if failure.is_small and not (problem.n > _MOST_ROWS and failure.snippet):
        yield from (f"first  {_problem(first)}" for first in earlier)
        yield f"{'then   ' if earlier else ''}{_problem(problem)}"
    elif earlier:
        yield f"after {len(earlier)} other problems  {_problem(problem)}"
    else:
        yield f"{problem.n:,} rows, {counted(problem.d, 'column')}, C = {plain(problem.C)}"


def _problem(problem: Problem) -> str:
    record = to_record(problem)
    hidden = {"earlier", "refit", "scores", "model"}
    if not problem.form.takes_c:
        hidden.add("C")
    return "   ".join(f"{key} = {value}" for key, value in record.items() if key not in hidden)


def _are_enough(digits: int, failure: Failure) -> bool:
    """Whether so many tell the objectives and the answers apart, and give each its margins."""
    yours, better = failure.answer, failure.better
    if not (yours and better):
        return True
    if number(failure.objective, digits - 2) == number(failure.better_objective, digits - 2):
        return False
    written = [_written(answer, failure.problem, digits) for answer in (yours, better)]
    if all(map(np.array_equal, *written)):
        return False
    if failure.problem.kernel or not failure.is_small:
        return True
    # Far from the origin, w·x and b cancel in all but their last digits.
    scores = (
        (Answer.of(*short).scores(failure.problem), answer.scores(failure.problem))
        for short, answer in zip(written, (yours, better), strict=True)
    )
    return all(np.allclose(short, whole, rtol=1e-3, atol=1e-3) for short, whole in scores)


def _written(answer: Answer, problem: Problem, digits: int) -> tuple[Array, Array]:
    """The numbers that a reader would see."""
    shortened = np.vectorize(lambda value: float(f"{value:.{digits}g}"))
    return shortened(answer.alpha if problem.kernel else answer.w), shortened(answer.intercept)


def answer_rows(failure: Failure) -> list[list[str]]:
    """The solver's answer and the better one, in columns."""
    digits = next((count for count in range(6, 17) if _are_enough(count, failure)), 17)

    def row(name: str, answer: Answer, objective: float | None) -> list[str]:
        kernel = failure.problem.kernel
        w, b = _without_noise(failure.problem, answer)
        lead = f"α = {number(answer.alpha, digits)}" if kernel else f"w = {number(w, digits)}"
        cells = [name, lead, f"b = {number(b, digits)}"]
        if answer.alpha is not None and not kernel and not failure.better:
            cells.append(f"α = {number(answer.alpha)}")
        return cells + ([] if objective is None else [f"objective {number(objective, digits)}"])

    rows = [row("yours", failure.answer, failure.objective)] if failure.answer else []
    if failure.better:
        rows.append(row("better", failure.better, failure.better_objective))
    return rows


def _without_noise(problem: Problem, answer: Answer) -> tuple[Array, Array]:
    """w and b, with 0 for what moves no score by more than rounding does."""
    moves = np.abs(answer.w) * float(abs(problem.features).max())
    b = answer.intercept
    return np.where(moves < _NOISE, 0, answer.w), np.where(abs(b) < _NOISE, 0, b)
