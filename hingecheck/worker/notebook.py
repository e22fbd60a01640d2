"""A notebook's code cells."""

import warnings
from pathlib import Path

from hingecheck.errors import HingecheckError


def cells(file: Path) -> dict[str, str]:
    """Each code cell by its place. Every cell counts, as a reader would count them."""
    import nbformat

    try:
        with warnings.catch_warnings(action="ignore"):
            notebook = nbformat.reads(file.read_text("utf-8-sig"), as_version=4)
        return {
            f"{file.name}, cell {number}": str(cell.source)
            for number, cell in enumerate(notebook.cells, 1)
            if cell.cell_type == "code"
        }
    except Exception as error:
        reason = str(error).splitlines()[0][:200] if str(error) else type(error).__name__
        raise HingecheckError(f"{file.name} is not a readable notebook: {reason}") from None
