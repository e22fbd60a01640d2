"""Whether a student handed in code that they were given: the starter, or a public model answer."""

import ast
import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from hingecheck.course.assignment import Assignment, private_file

UNTOUCHED = "It is the starter file, with nothing filled in. Was the wrong file handed in?"
_COPIED = 0.75  # of the model answer's code, which independent work on short formulas stays below
_UNREADABLE = (SyntaxError, ValueError, RecursionError, MemoryError)


def beside(file: Path, assignment: Assignment) -> bytes:
    """The starter in the assignment's folder, if it is there."""
    with suppress(OSError):
        return private_file(file).with_name(Path(assignment.solver.file).name).read_bytes()
    return b""


def is_untouched(source: bytes, starter: bytes) -> bool:
    """It is the starter but for comments and layout, or every function in it is a stub."""
    try:
        tree = ast.parse(source)
        functions = [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)]
        if functions and all(_does_nothing(line) for f in functions for line in f.body):
            return True
        return bool(starter) and ast.dump(tree) == ast.dump(ast.parse(starter))
    except _UNREADABLE:
        return source == starter


def _does_nothing(statement: ast.stmt) -> bool:
    match statement:
        case ast.Pass() | ast.Expr(ast.Constant()):
            return True
        case ast.Raise(ast.Name(name) | ast.Call(ast.Name(name))):
            return name == NotImplementedError.__name__
    return False


def is_copy(source: bytes, model: bytes) -> bool:
    """Most of the model answer's statements are in it, whatever its names, comments and layout."""
    theirs, ours = set(_statements(source)), list(_statements(model))
    return sum(len(line) for line in ours if line in theirs) > _COPIED * sum(map(len, ours))


def _statements(source: bytes) -> Iterator[str]:
    """The simple statements of its functions, without names. Typical mistakes are left out."""
    cells = [source.decode(errors="replace")]
    with suppress(*_UNREADABLE, LookupError, TypeError):
        cells = ["".join(cell["source"]) for cell in json.loads(source)["cells"]]
    for cell in cells:
        with suppress(*_UNREADABLE):
            code = "\n".join(line for line in cell.splitlines() if not line.startswith(("%", "!")))
            for node in ast.walk(ast.parse(code.lstrip("\ufeff"))):
                if isinstance(node, ast.FunctionDef) and not node.decorator_list:
                    simple = (ast.Assign, ast.AugAssign, ast.Return)
                    yield from (_nameless(s) for s in ast.walk(node) if isinstance(s, simple))


def _nameless(statement: ast.AST) -> str:
    for node in ast.walk(statement):
        if isinstance(node, ast.Name):
            node.id = "_"
        elif isinstance(node, ast.arg):
            node.arg = "_"
    return ast.unparse(statement)
