"""What an answer makes of each row of a small problem, for a reader to work through."""

from collections.abc import Iterator
from typing import NamedTuple

from hingecheck.reference.primal import margins
from hingecheck.reports.wording import number
from hingecheck.verdict.problem import Answer, Problem

_NEAR = 1e-3  # for the table's wording; no verdict rests on it


class RowInWords(NamedTuple):
    x: str
    y: str
    margin: str
    slack: str
    alpha: str
    place: str
    due: str  # what α would have to be in that place, if it is something else


def rows(problem: Problem, answer: Answer, is_optimum: bool) -> Iterator[RowInWords]:
    for row, m in enumerate(margins(problem.features, problem.y, answer.w, answer.b).round(8)):
        alpha = None if answer.alpha is None else round(answer.alpha[row], 8)
        place, due = _place(m), "" if alpha is None else _due(problem, row, m, alpha)
        if due and is_optimum:  # it is shown in few digits, which moves rows off the margin
            place, due = _place(1), ""
        yield RowInWords(
            number(problem.X[row]),
            f"{problem.y[row]:+.0f}",
            number(m, 4),
            number(max(0, 1 - m), 4),
            "" if alpha is None else number(alpha, 4),
            place,
            due,
        )


def _place(margin: float) -> str:
    return "on" if abs(margin - 1) <= _NEAR else "inside" if margin < 1 else "beyond"


def _due(problem: Problem, row: int, margin: float, alpha: float) -> str:
    cost = problem.costs[row]
    most, exact, least = (cost * problem.form.pull(margin + by) for by in (-_NEAR, 0, _NEAR))
    if least - _NEAR * cost <= alpha <= most + _NEAR * cost:
        return ""
    return f"from 0 to {number(most, 4)}" if _place(margin) == "on" else number(exact, 4)
