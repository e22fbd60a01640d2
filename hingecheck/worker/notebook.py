"""A notebook's code cells as plain Python."""

import ast
import re
import warnings
from contextlib import suppress
from pathlib import Path

from hingecheck.errors import HingecheckError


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


def as_python(text: str, is_cell: bool) -> str:
    """The text with IPython's own lines turned into calls of `get_ipython()`."""
    try:
        ast.parse(text)
    except SyntaxError as error:
        # A script exported from a notebook may keep its magics. Other slips stay errors there.
        if is_cell or re.search(r"(^|=)\s*[!%?]|\?\s*$", error.text or ""):
            from IPython.core.inputtransformer2 import TransformerManager  # slow to import

            blank = text[: len(text) - len(text.lstrip())].count("\n")  # which IPython drops
            return "\n" * blank + str(TransformerManager().transform_cell(text))  # type: ignore[no-untyped-call]
    return text


class Untimed(ast.NodeTransformer):
    """Put the code of each `%time` in its place, so that it runs in the scope that it stands in."""

    def visit_Expr(self, node: ast.Expr) -> ast.AST | list[ast.stmt]:
        return _timed(node.value) or self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        match _timed(node):
            case [ast.Expr(value)]:
                return value
        return self.generic_visit(node)


def _timed(node: ast.expr) -> list[ast.stmt]:
    match node:
        case ast.Call(
            ast.Attribute(attr="run_line_magic"), [ast.Constant("time"), ast.Constant(str(code))]
        ):
            with suppress(SyntaxError):
                return ast.increment_lineno(ast.parse(code.strip()), node.lineno - 1).body
    return []
