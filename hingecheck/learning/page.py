"""The whole specification as one page that needs no network."""

from collections.abc import Iterator
from functools import cache

import numpy as np
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.mathtext import MathTextParser

from hingecheck.claims.claim import Claim
from hingecheck.learning import book, quiz
from hingecheck.problems.worked import examples, worked
from hingecheck.reports.html import image_address, render
from hingecheck.reports.plots import boundaries
from hingecheck.verdict.problem import Answer

_POINTS_PER_INCH = 72
_PADDING = 3


def page() -> str:
    return render(
        "hingecheck.learning",
        "claims.html",
        book=book,
        quiz=quiz,
        typeset=_typeset,
        plots=_plots,
        example_plot=_example_plot,
    )


def _typeset(formula: str) -> str:
    """TeX as an image whose glyphs are paths, so that it needs no font."""
    text, font = f"${formula}$", FontProperties(size=15, math_fontfamily="stix")
    extent = MathTextParser("path").parse(text, _POINTS_PER_INCH, font)
    width, height = extent.width + 2 * _PADDING, extent.height + 2 * _PADDING
    figure = Figure(figsize=(width / _POINTS_PER_INCH, height / _POINTS_PER_INCH))
    figure.text(_PADDING / width, (extent.depth + _PADDING) / height, text, fontproperties=font)
    return image_address(figure)


def _plots(claim: Claim) -> Iterator[tuple[str, str]]:
    for draw in claim.plots:
        yield str(draw.__doc__), image_address(draw())


@cache
def _example_plot(name: str) -> str:
    """The optimum, at both ends of B if they differ. Nothing, past two dimensions."""
    problem, example = worked(name), examples()[name]
    if problem.d > 2:
        return ""
    w = np.array(example["w"], dtype=float)
    ends = {f"b = {b}": Answer(w, float(b)) for b in example["b_interval"]}
    return image_address(boundaries(problem, ends))
