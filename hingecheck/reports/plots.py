"""A problem's points, with the boundaries and margins of some answers."""

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from hingecheck.reference import Array
from hingecheck.verdict.problem import Answer, Problem

COLOURS = ("#d55e00", "#0072b2", "#009e73", "#cc79a7")
_MOST_NUMBERED = 12


def boundaries(problem: Problem, answers: Mapping[str, Answer]) -> Figure:
    """In one dimension the scores, in two the lines, and beyond that each row's margin."""
    figure = Figure(figsize=(6.4, 4), layout="constrained")
    axes = figure.subplots()
    drawable = {
        (name, COLOURS[index % len(COLOURS)]): answer
        for index, (name, answer) in enumerate(answers.items())
        if answer.finite and max(np.abs(answer.w).max(), abs(answer.b)) < 1e100
    }
    {1: _on_a_line, 2: _in_the_plane}.get(problem.d, _by_row)(axes, problem, drawable)
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside lower center", ncols=4, frameon=False)
    return figure


Drawn = Mapping[tuple[str, str], Answer]  # by name and colour


def _on_a_line(axes: Axes, problem: Problem, answers: Drawn) -> None:
    x = _span(problem.X[:, 0], np.ptp(problem.X))
    axes.axhspan(-1, 1, color="0.94", zorder=0)
    axes.axhline(0, color="0.6", linewidth=0.8)
    for order, ((name, colour), answer) in enumerate(answers.items()):
        scores = _scores(problem, answer, x[:, None])
        axes.plot(x, scores, color=colour, label=name, linewidth=max(3 - 1.3 * order, 1))
        for level, style in ((-1, "--"), (0, "-"), (1, "--")):
            for left in np.flatnonzero(np.diff(scores > level) & (np.ptp(scores) > 1e-6)):
                share = (level - scores[left]) / (scores[left + 1] - scores[left])
                crossing = x[left] + share * (x[left + 1] - x[left])
                axes.axvline(crossing, color=colour, linestyle=style, linewidth=0.8, alpha=0.7)
    _points(axes, problem, np.column_stack([problem.X, problem.y]))
    axes.set(xlabel="x (solid upright: boundary; dashed: margins)", ylabel="score f(x)")


def _in_the_plane(axes: Axes, problem: Problem, answers: Drawn) -> None:
    reach = np.ptp(problem.X, axis=0).max()
    u, v = np.meshgrid(_span(problem.X[:, 0], reach, 1.6), _span(problem.X[:, 1], reach))
    for order, ((name, colour), answer) in enumerate(answers.items()):
        scores = _scores(problem, answer, np.column_stack([u.ravel(), v.ravel()])).reshape(u.shape)
        width, seen = max(3 - 1.3 * order, 1), scores.min() < 0 < scores.max()
        for level, style in ((-1, "--"), (0, "-"), (1, "--")):
            if scores.min() < level - 1e-9 and level + 1e-9 < scores.max():
                thickness = 1 if level else width
                axes.contour(
                    u, v, scores, [level], colors=colour, linestyles=style, linewidths=thickness
                )
        axes.plot([], [], color=colour, label=name if seen else f"{name} (no boundary in view)")
    _points(axes, problem, problem.X)
    axes.set(xlabel="x₁ (solid: boundary; dashed: margins)", ylabel="x₂", aspect="equal")


def _by_row(axes: Axes, problem: Problem, answers: Drawn) -> None:
    axes.axhline(1, color="0.4", linestyle="--", linewidth=1, label="margin")
    axes.axhline(0, color="0.4", linewidth=1, label="boundary")
    for order, ((name, colour), answer) in enumerate(answers.items()):
        margins = problem.y * (problem.features @ answer.w + answer.b)
        axes.plot(margins, "o", color=colour, label=name, markersize=max(10 - 4 * order, 3))
    axes.xaxis.get_major_locator().set_params(integer=True)  # type: ignore[call-arg]
    axes.set(xlabel="row", ylabel="margin m")


def _span(values: Array, reach: float, stretch: float = 1) -> Array:
    middle, half = (values.min() + values.max()) / 2, 0.75 * stretch * (reach or 2)
    return np.linspace(middle - half, middle + half, 80)


def _scores(problem: Problem, answer: Answer, points: Array) -> Array:
    if problem.kernel and answer.alpha is not None:
        points, w = problem.kernel.gram(points, problem.X), answer.alpha * problem.y
    else:
        w = answer.w
    return np.asarray(points @ w + answer.b)


def _points(axes: Axes, problem: Problem, places: Array) -> None:
    for label, name, marker in ((1, "y = +1", "+"), (-1, "y = −1", "o")):
        across, up = places[problem.y == label].T
        axes.plot(across, up, f"k{marker}", markersize=10, fillstyle="none", label=name, zorder=3)
    rows_at: dict[tuple[float, float], list[str]] = {}
    for row, (across, up) in enumerate(places if problem.n <= _MOST_NUMBERED else ()):
        rows_at.setdefault((across, up), []).append(str(row))
    for place, rows in rows_at.items():
        axes.annotate(",".join(rows), place, (7, 7), textcoords="offset points", color="0.35")
