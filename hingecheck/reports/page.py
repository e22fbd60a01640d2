"""A report as HTML."""

from hingecheck.kinds import Model
from hingecheck.reports import html
from hingecheck.reports.report import Distances, Failure, Report
from hingecheck.reports.rows import rows
from hingecheck.reports.wording import answer_rows, problem_lines
from hingecheck.verdict.problem import Answer
from hingecheck.worker.symptom import Symptom

_MOST_ROWS = 40
_OPTIMUM = "an optimum"


def whole(report: Report) -> str:
    return html.render(__package__, "report.html", **_context(report))


def fragment(report: Report, styled: bool = True) -> str:
    """For a notebook or, without the style sheet and the heading, for the body of another page."""
    template = "notebook.html" if styled else "body.html"
    return html.render(__package__, template, **_context(report))


def _context(report: Report) -> dict[str, object]:
    return {
        "report": report,
        "problem_lines": problem_lines,
        "answer_rows": answer_rows,
        "answers": _answers,
        "plot": _plot,
        "distance_plot": _distance_plot,
        "rows": lambda problem, name, answer: rows(problem, answer, name == _OPTIMUM),
    }


def _answers(failure: Failure) -> dict[str, Answer]:
    """The answers to compare, if they bear on the failure and the problem can be drawn."""
    problem = failure.problem
    small = not problem.is_large and problem.n <= _MOST_ROWS
    needs_their_code = problem.kernel and problem.kernel.function
    drawable = small and problem.form.model is Model.C_SVC and not needs_their_code
    if not failure.optimum or not drawable or failure.symptom == Symptom.CHANGED:
        return {}
    yours = {"yours": failure.answer} if failure.answer and failure.answer.finite else {}
    return yours | {_OPTIMUM: failure.optimum}


def _plot(failure: Failure) -> str:
    from hingecheck.reports.plots import boundaries

    # Each keeps its colour, whether or not the other is there to draw.
    answers = {"yours": None} | _answers(failure)
    return html.image_address(boundaries(failure.problem, answers))


def _distance_plot(distances: Distances) -> str:
    from hingecheck.reports.plots import ranked

    return html.image_address(ranked(distances))
