"""Whether a student handed in the starter file as it was."""

import ast
from contextlib import suppress
from pathlib import Path

from hingecheck.course.assignment import Assignment, private_file

UNTOUCHED = "It is the starter file, with nothing filled in. Was the wrong file handed in?"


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
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return source == starter


def _does_nothing(statement: ast.stmt) -> bool:
    match statement:
        case ast.Pass() | ast.Expr(ast.Constant()):
            return True
        case ast.Raise(ast.Name(name) | ast.Call(ast.Name(name))):
            return name == NotImplementedError.__name__
    return False
