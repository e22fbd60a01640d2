"""What every page shares: escaping, the style sheet, and figures that need no network."""

import base64
import io
import re
from functools import cache
from typing import TYPE_CHECKING

import jinja2
from markupsafe import Markup, escape

from hingecheck.reports.wording import harmless

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def render(package: str, template: str, **context: object) -> str:
    """A template from the package's `templates` folder. It may extend `base.html`."""
    return _environment(package).get_template(template).render(context)


def image_address(figure: "Figure") -> str:
    """The figure as a data: address for an <img>. The same figure gives the same bytes."""
    import matplotlib

    svg = io.BytesIO()
    with matplotlib.rc_context({"svg.hashsalt": "hingecheck"}):
        figure.savefig(svg, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Type")))
    return f"data:image/svg+xml;base64,{base64.b64encode(svg.getvalue()).decode()}"


def _prose(text: str) -> Markup:
    """Escaped text, in which what stands between backticks is set as code."""
    return Markup(re.sub(r"`([^`\n]+)`", r"<code>\1</code>", str(escape(harmless(text)))))


@cache
def _environment(package: str) -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader([jinja2.PackageLoader(p) for p in (package, __package__)]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=lambda value: harmless(value) if type(value) is str else value,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["prose"] = _prose
    return environment
