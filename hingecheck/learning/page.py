"""The whole specification as one page that needs no network."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.mathtext import MathTextParser

from hingecheck.claims.claim import Claim
from hingecheck.learning import book, formulas, playground, quiz
from hingecheck.learning.path import PATH
from hingecheck.learning.terms import TERMS
from hingecheck.problems.worked import examples, worked
from hingecheck.reports.html import image_address, render
from hingecheck.reports.plots import boundaries
from hingecheck.verdict.problem import Answer

_POINTS_PER_INCH = 72
_PADDING = 3
_NINE = "nine-c-10"  # which has all three kinds of α


class _Illustration(NamedTuple):
    description: str
    image: str
    playground: str
    numbers: Sequence[Sequence[str]] = ()


def page() -> str:
    return render(
        "hingecheck.learning",
        "claims.html",
        book=book,
        quiz=quiz,
        path=PATH,
        terms=TERMS,
        typeset=_typeset,
        figures=_figures,
        default_problem=_default_problem,
        start=playground.address(worked(_NINE)),
    )


def _typeset(formula: str) -> Iterator[tuple[str, str]]:
    """Each part as text, and as an image whose glyphs are paths. A phone wraps between parts."""
    font = FontProperties(size=14, math_fontfamily="stix")
    parts = [part.strip() for part in formula.split(r"\quad")]
    extents = [MathTextParser("path").parse(f"${part}$", _POINTS_PER_INCH, font) for part in parts]
    # With one height and one depth, the parts share a baseline.
    below = max(extent.depth for extent in extents) + _PADDING
    height = below + max(extent.height - extent.depth for extent in extents) + _PADDING
    for part, extent in zip(parts, extents, strict=True):
        width = extent.width + 2 * _PADDING
        figure = Figure(figsize=(width / _POINTS_PER_INCH, height / _POINTS_PER_INCH))
        figure.text(_PADDING / width, below / height, f"${part}$", fontproperties=font)
        yield formulas.plain(part), image_address(figure)


def _figures(claim: Claim) -> list[_Illustration]:
    plots = {str(draw.__doc__): draw() for draw in claim.plots}
    own = [
        _Illustration(text, image_address(plot), plot.get_url() or "")
        for text, plot in plots.items()
    ]
    return [*own, *map(_example, claim.shown)]


@cache
def _example(name: str) -> _Illustration:
    """The optimum, at both ends of B if they differ. There is no plot past two dimensions."""
    problem, example = worked(name), examples()[name]
    w = np.array(example["w"], dtype=float)
    ends = {f"b = {b}": Answer(w, float(b)) for b in example["b_interval"]}
    return _Illustration(
        "The points that are listed below, with the boundary and the margin of their fit",
        image_address(boundaries(problem, ends)) if problem.d <= 2 else "",
        playground.address(problem, example["alpha"]),
        book.worked_parts(name),
    )


def _default_problem(claim: Claim) -> str:
    """For a claim that has no example of its own: one that its law poses, or else NINE."""
    names = [*(claim.law.examples if claim.law else ()), _NINE]
    return next(filter(None, (playground.address(worked(name)) for name in names)))
