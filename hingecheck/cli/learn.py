"""hingecheck claims and hingecheck explain"""

from pathlib import Path
from typing import Annotated

import typer

from hingecheck import files
from hingecheck.cli.output import errors, results


def claims(
    json: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the list as JSON instead.")
    ] = None,
    html: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write them as one page, with figures.")
    ] = None,
) -> None:
    """List the claims by topic, with their status."""
    from hingecheck.learning import book, terminal

    if json:
        files.write_json(json, book.listing())
    if html:
        from hingecheck.learning.page import page

        with errors.status("computing the tables and figures"):
            text = page()
        files.write(html, text)
        errors.print(f"Wrote {html}. Open it in a browser.")
    if not (json or html):
        for line in terminal.listing():
            results.print(line)


def explain(
    claim_id: Annotated[str, typer.Argument(metavar="ID", help="As `hingecheck claims` lists it.")],
) -> None:
    """State one claim, say why it holds or fails, and where its code is."""
    from hingecheck.claims import catalogue
    from hingecheck.learning import terminal

    claim = catalogue.named(claim_id)
    for part in terminal.explanation(claim):
        results.print(part, soft_wrap=False)
    for line in terminal.whereabouts(claim):
        results.print(line)


COMMANDS = (claims, explain)
