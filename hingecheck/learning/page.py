"""The whole specification as one page that needs no network."""

from collections.abc import Iterator
from importlib.resources import files

from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.mathtext import MathTextParser

from hingecheck.learning import book, examples, formulas, quiz
from hingecheck.learning.path import PATH, START
from hingecheck.learning.terms import TERMS
from hingecheck.reports.html import image_address, render
from hingecheck.reports.plots import boundaries
from hingecheck.verdict.problem import Answer, Problem

_POINTS_PER_INCH = 72
_PADDING = 3


def page() -> str:
    return render(
        "hingecheck.learning",
        "claims.html",
        book=book,
        examples=examples,
        quiz=quiz,
        path=PATH,
        terms=TERMS,
        typeset=_typeset,
        image=image_address,
        picture=_picture,
        start=START,
        search_library=files(__package__).joinpath("templates/vendor/search.min.js").read_text(),
    )


def _typeset(formula: str) -> Iterator[tuple[str, str]]:
    """Each part of a formula, as text and as an image. The parts let a phone wrap it."""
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


def _picture(fit: examples.ExactFit) -> str:
    """The points and their optimum, at both ends of B if they differ."""
    ends = {f"b = {b}": Answer(fit.w.astype(float), float(b)) for b in fit.B}
    return image_address(boundaries(Problem(fit.X, fit.y, float(fit.C)), ends))
