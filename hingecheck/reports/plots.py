"""A problem's points with the boundaries of some answers, and how far off all the answers are."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from hingecheck.reference import Array
from hingecheck.reports.report import Distances, Measure
from hingecheck.verdict.problem import Answer, Problem

COLOURS = ("#d55e00", "#0072b2", "#009e73", "#cc79a7")
_INCHES = (4, 3.7)  # so narrow that a phone hardly shrinks the text
_MOST_NUMBERED = 12
_LEVELS = ((0, "-", "boundary: score 0"), (1, "--", "margins: score ±1"), (-1, "--", ""))
_FLAT = 1e-6


class _Line(NamedTuple):
    name: str
    colour: str
    width: float  # each is thinner than the last, so that none hides another
    answer: Answer


def boundaries(problem: Problem, answers: Mapping[str, Answer | None]) -> Figure:
    """In one dimension the scores, in two the lines, and beyond that each row's margin."""
    lines = [
        _Line(name, COLOURS[index % len(COLOURS)], max(3 - 1.3 * index, 1), answer)
        for index, (name, answer) in enumerate(answers.items())
        if answer and answer.finite and max(np.abs(answer.w).max(), abs(answer.b)) < 1e100
    ]
    axes = _axes()
    {1: _on_a_line, 2: _in_the_plane}.get(problem.d, _by_row)(axes, problem, lines)
    return _with_legend(axes)


def ranked(distances: Distances) -> Figure:
    """Each problem's distance, from the nearest to the farthest."""
    axes, near, far = _axes(), distances.near, distances.far
    lowest, count = near / 10, len(distances.given)
    curves = {"your answer": distances.given, "your w, with the best b": distances.with_best_b}
    if distances.given == distances.with_best_b:
        curves.popitem()
    for index, (name, values) in enumerate(curves.items()):
        answered = sorted(max(value, lowest) for value in values if value is not None)
        colour, width = COLOURS[2 * index], 3 - 1.3 * index
        axes.stairs(answered or [np.nan], baseline=None, color=colour, linewidth=width, label=name)
    axes.set(yscale="log", xlim=(0, count), xlabel="problems, from the nearest to the farthest")
    axes.set_ylim(lowest / 1.5, max(axes.get_ylim()[1], 4 * far))
    axes.axhspan(lowest / 2, near, color="#e3f2e6", zorder=0, label=f"close: up to {near:g}")
    axes.axhspan(far, 100, color="#fbe9e7", zorder=0, label=f"far: {far:g} or more")
    if missing := distances.given.count(None):
        axes.axvspan(count - missing, count, color="0.8", label="no answer")
    by_margins = distances.measure is Measure.TOLERANCE
    axes.set_ylabel("error in the margins" if by_margins else "excess over the minimum")
    axes.yaxis.set_major_formatter("{x:g}")
    axes.minorticks_off()
    return _with_legend(axes)


def _axes() -> Axes:
    axes = Figure(figsize=_INCHES, layout="constrained").add_subplot()
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def _with_legend(axes: Axes) -> Figure:
    figure = axes.get_figure()
    assert isinstance(figure, Figure)
    wordy = max(map(len, axes.get_legend_handles_labels()[1])) > 24
    spacing = {"columnspacing": 1, "handlelength": 1.6, "handletextpad": 0.5}
    figure.legend(loc="outside lower center", ncols=1 if wordy else 2, frameon=False, **spacing)
    return figure


def _on_a_line(axes: Axes, problem: Problem, lines: list[_Line]) -> None:
    x, drawn = _span(problem.X[:, 0], np.ptp(problem.X)), set()
    axes.axhspan(-1, 1, color="0.94", zorder=0)
    axes.axhline(0, color="0.6", linewidth=0.8)
    for line in lines:
        scores = _scores(problem, line.answer, x[:, None])
        axes.plot(x, scores, color=line.colour, label=line.name, linewidth=line.width)
        for level, style, _ in _LEVELS:
            for left in np.flatnonzero(np.diff(scores > level) & (np.ptp(scores) > _FLAT)):
                share = (level - scores[left]) / (scores[left + 1] - scores[left])
                crossing = x[left] + share * (x[left + 1] - x[left])
                axes.axvline(crossing, color=line.colour, linestyle=style, linewidth=0.8, alpha=0.7)
                drawn.add(style)
    _name_styles(axes, drawn, lines)
    axes.locator_params(nbins=4)
    _points(axes, problem, np.column_stack([problem.X, problem.y]))
    axes.set(xlabel="x", ylabel="score")


def _in_the_plane(axes: Axes, problem: Problem, lines: list[_Line]) -> None:
    reach, drawn = np.ptp(problem.X, axis=0).max(), set[str]()
    u, v = np.meshgrid(_span(problem.X[:, 0], reach, 1.3), _span(problem.X[:, 1], reach))
    for line in lines:
        points = np.column_stack([u.ravel(), v.ravel()])
        scores = _scores(problem, line.answer, points).reshape(u.shape)
        low, high = scores.min() + _FLAT, scores.max() - _FLAT
        seen = {level: style for level, style, _ in _LEVELS if low < level < high}
        for level, style in seen.items():
            width = 1 if level else line.width
            axes.contour(
                u, v, scores, [level], colors=line.colour, linestyles=style, linewidths=width
            )
        drawn.update(seen.values())
        absent = f"every score is {scores.mean().round(9) + 0:.3g}" if high < low else "out of view"
        name = line.name if seen else f"{line.name}: no line, {absent}"
        axes.plot([], [], color=line.colour, label=name, linestyle="-" if seen else "none")
    _name_styles(axes, drawn, lines)
    axes.locator_params(nbins=4)
    _points(axes, problem, problem.X)
    axes.set(xlabel="x₁", ylabel="x₂", aspect="equal")
    axes.set(xlim=(u.min(), u.max()), ylim=(v.min(), v.max()))


def _by_row(axes: Axes, problem: Problem, lines: list[_Line]) -> None:
    for line in lines:
        margins = problem.y * (problem.features @ line.answer.w + line.answer.b)
        axes.plot(margins, "o", color=line.colour, label=line.name, markersize=1 + 3 * line.width)
    axes.axhline(1, color="0.4", linestyle="--", linewidth=1, label="on the margin: m = 1")
    axes.axhline(0, color="0.4", linewidth=1, label="boundary: m = 0")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set(xlabel="row", ylabel="margin m")


def _name_styles(axes: Axes, drawn: set[str], lines: list[_Line]) -> None:
    """The legend names only the kinds of line that are there. Grey stands for several answers."""
    for _, style, name in _LEVELS:
        if style in drawn and name:
            colour = lines[0].colour if len(lines) == 1 else "0.4"
            axes.plot([], [], color=colour, linestyle=style, linewidth=1, label=name)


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
