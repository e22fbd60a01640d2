"""A notebook's code cells as plain Python."""

import re
import warnings
from pathlib import Path

from hingecheck.errors import HingecheckError

_RUNS_ITS_BODY = ("time", "timeit", "capture", "prun", "writefile", "file")
_MAGIC = re.compile(r"(\s*)(?:[\w, ]+=\s*)?(?:[!?]|%+[A-Za-z])|(\s*)[\w.]+\?+\s*$")
_TIMED = re.compile(r"^(\s*)%time +")


def cells(file: Path) -> list[tuple[int, str]]:
    """The number and text of each code cell. Every cell counts, as a reader would count them."""
    import nbformat

    try:
        with warnings.catch_warnings(action="ignore"):
            notebook = nbformat.reads(file.read_text("utf-8-sig"), as_version=4)
        return [
            (number, str(cell.source))
            for number, cell in enumerate(notebook.cells, 1)
            if cell.cell_type == "code"
        ]
    except Exception as error:
        reason = str(error).splitlines()[0][:200] if str(error) else type(error).__name__
        raise HingecheckError(f"{file.name} is not a readable notebook: {reason}") from None


def without_magics(text: str) -> str:
    """The text with IPython's own lines blanked, and its line numbers kept."""
    cell_magic = re.match(r"\s*%%(\w+)", text)
    if cell_magic and cell_magic[1] not in _RUNS_ITS_BODY:
        return ""
    lines = text.split("\n")
    # Only a line that Python rejects is IPython's: `% 2` or `!= y` may continue an expression.
    for _ in lines:
        row = _rejected_row(lines)
        if row not in range(len(lines)) or not (magic := _MAGIC.match(lines[row])):
            break
        if _TIMED.match(lines[row]):
            lines[row] = _TIMED.sub(r"\1", lines[row])
            continue
        while lines[row].endswith("\\") and row + 1 < len(lines):
            lines[row : row + 2] = lines[row][:-1] + lines[row + 1], ""
        lines[row] = f"{magic[magic.lastindex or 1]}pass"
    return "\n".join(lines)


def _rejected_row(lines: list[str]) -> int:
    try:
        compile("\n".join(lines), "", "exec", dont_inherit=True)
    except SyntaxError as error:
        return (error.lineno or 0) - 1
    return -1
