"""Plots for the page. matplotlib loads only when one is drawn."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING

import numpy as np

from hingecheck.properties._exact import Optimum
from hingecheck.reference import Array
from hingecheck.verdict.problem import Answer

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Figure
else:
    Figure = object

Values = Array | Sequence[float] | Sequence[Fraction]
Curves = Mapping[str, Values]


def lines(fit: Optimum, answers: Mapping[str, tuple[Values, float | Fraction]]) -> Figure:
    """Plot the points with the boundary of each named (w, b)."""
    from hingecheck.reports.plots import boundaries

    drawn = {name: Answer(np.array(w, float), float(b)) for name, (w, b) in answers.items()}
    return boundaries(fit.rounded, drawn)


def curves(x: Array, *panels: Curves, xlabel: str, ylabel: str) -> Figure:
    """Named curves over x, in panels one above the other."""
    from matplotlib.figure import Figure

    from hingecheck.reports.plots import COLOURS

    figure = Figure(figsize=(4, 0.6 + 2.4 * len(panels)), layout="constrained")
    for axes, panel in zip(figure.subplots(len(panels), squeeze=False).flat, panels, strict=True):
        for colour, (name, values) in zip(COLOURS, panel.items(), strict=False):
            axes.plot(x, np.array(values, float), color=colour, label=name, linewidth=2)
        axes.set(xlabel=xlabel, ylabel=ylabel)
        axes.spines[["top", "right"]].set_visible(False)
        axes.legend(frameon=False)
    return figure
