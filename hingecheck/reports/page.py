"""A report as HTML."""

from collections.abc import Iterator

from hingecheck.reference.losses import hinge
from hingecheck.reference.primal import margins
from hingecheck.reports import html
from hingecheck.reports.report import Failure, Report
from hingecheck.reports.wording import answer_rows, number, problem_lines
from hingecheck.verdict.problem import Answer, Problem

_MOST_ROWS = 40
_ON_THE_MARGIN = 1e-3  # for the table's wording; no verdict rests on it


def whole(report: Report) -> str:
    return html.render(__package__, "report.html", **_context(report))


def fragment(report: Report, styled: bool = True) -> str:
    """For a notebook or, without the style sheet, for the body of another page."""
    template = "notebook.html" if styled else "body.html"
    return html.render(__package__, template, **_context(report))


def _context(report: Report) -> dict[str, object]:
    return {
        "report": report,
        "problem_lines": problem_lines,
        "answer_rows": answer_rows,
        "answers": _answers,
        "plot": _plot,
        "point_rows": _point_rows,
    }


def _answers(failure: Failure) -> dict[str, Answer]:
    """The answers to compare, if the problem is one that can be drawn."""
    if not failure.optimum or failure.problem.is_large or failure.problem.n > _MOST_ROWS:
        return {}
    yours = {"yours": failure.answer} if failure.answer and failure.answer.finite else {}
    return yours | {"optimum": failure.optimum}


def _plot(failure: Failure) -> str:
    from hingecheck.reports.plots import boundaries

    return html.image_address(boundaries(failure.problem, _answers(failure)))


def _point_rows(failure: Failure) -> Iterator[list[str]]:
    problem = failure.problem
    columns = [list(_cells(problem, answer)) for answer in _answers(failure).values()]
    for row, cells in enumerate(zip(*columns, strict=True)):
        point = [str(row), number(problem.X[row]), f"{problem.y[row]:+.0f}"]
        yield point + [cell for group in cells for cell in group]


def _cells(problem: Problem, answer: Answer) -> Iterator[list[str]]:
    """For each row: m, ξ, α, and what the KKT conditions make of m."""
    for row, m in enumerate(margins(problem.features, problem.y, answer.w, answer.b)):
        category = problem.form.kkt_case(m, _ON_THE_MARGIN)
        alpha = "–" if answer.alpha is None else number(round(answer.alpha[row], 8), 4)
        yield [number(round(m, 8), 4), number(hinge(round(m, 8)), 4), alpha, category]
