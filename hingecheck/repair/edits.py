"""Every small edit of some functions, the likeliest first."""

import ast
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache, partial
from itertools import pairwise, product

from hingecheck.repair import expressions
from hingecheck.repair.expressions import Variants
from hingecheck.repair.function import Function, between, span, substituted

Edits = Iterator[tuple[int, Callable[[], str]]]  # a rank, and a way to write the function's text

_ASSIGNMENTS = (ast.Assign, ast.AugAssign)
_BLOCKS = (ast.For, ast.While, ast.If)
_SIMPLE = (*_ASSIGNMENTS, ast.AnnAssign, ast.Return, ast.Expr)
# What may have been meant, the likeliest first.
_OPERATORS = {
    "+": "- * /",
    "-": "+ * /",
    "*": "/ @ + - **",
    "/": "* + -",
    "**": "* + - /",
    "//": "/ * + -",
    "%": "* / + -",
    "@": "*",
    "^": "**",
    "&": "|",
    "|": "&",
}


def edits(functions: Sequence[Function]) -> Iterator[tuple[Function, str]]:
    """Each as a function and its new text. Most are never tried, so they are written on demand."""
    ranked = [
        (rank, function, write)
        for function in filter(_is_an_attempt, functions)
        for kind in (_of_statements, _of_operators, _moves, _insertions, _of_expressions)
        for rank, write in kind(function)
    ]
    seen = {function.text for function in functions}
    for _, function, write in sorted(ranked, key=lambda each: each[0]):
        with suppress(SyntaxError):
            if (text := write()) not in seen:
                seen.add(text)
                yield function, text


def _is_an_attempt(function: Function) -> bool:
    """To edit a function that ignores its arguments would be to write the answer for its author."""
    nodes = list(ast.walk(function.tree))
    parameters = {node.arg for node in nodes if isinstance(node, ast.arg)}
    return any(isinstance(node, ast.Name) and node.id in parameters for node in nodes)


def _statements(function: Function) -> Iterator[ast.stmt]:
    found = (each for _, block in function.blocks() for each in block if isinstance(each, ast.stmt))
    for statement in sorted(found, key=lambda each: (isinstance(each, ast.Return), -each.lineno)):
        is_text = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
        if function.has_run(statement) and not is_text:
            yield statement


def _of_statements(function: Function) -> Edits:
    for statement in _statements(function):
        for rank, new in _statement_variants(statement, function):
            yield rank, partial(function.replacing, statement, new)


def _statement_variants(statement: ast.stmt, function: Function) -> Variants:
    match statement:
        case ast.Assign([ast.Name(size)]) if function.kinds.get(size) == "int":
            for array in function.given:
                axes = range(function.dimensions(array) or 0)
                yield from ((1, f"{size} = {array}.shape[{axis}]") for axis in axes)
            yield 2, f"{size} += {ast.unparse(statement.value)}"
        case ast.AugAssign(target, operator, value):
            yield 0, f"{ast.unparse(target)} = {ast.unparse(value)}"
            yield 2, ast.unparse(ast.Assign([target], ast.BinOp(target, operator, value), lineno=0))
        case ast.Assign([ast.Name() | ast.Attribute() | ast.Subscript() as target], value):
            yield from ((2, f"{ast.unparse(target)} {sign}= {ast.unparse(value)}") for sign in "+-")
        case ast.Break():
            yield 0, "continue"
        case ast.Continue():
            yield 0, "break"
    if not isinstance(statement, ast.Return | ast.Pass | ast.For | ast.While | ast.FunctionDef):
        yield 1, "pass"


def _of_operators(function: Function) -> Edits:
    """In the text, as it was mistyped, so that the operands may group in another way."""
    for root in _roots(function):
        for node in ast.walk(root):
            match node:
                case ast.BinOp(left, _, right) | ast.AugAssign(left, _, right):
                    gap = between(left, right)
                    for rank, new in _retyped(ast.get_source_segment(function.text, gap) or ""):
                        yield rank, partial(function.replacing, gap, new)


def _retyped(gap: str) -> Variants:
    written = re.sub(r"#.*|[\s()=\\]", "", gap)
    for position, meant in enumerate(_OPERATORS.get(written, "").split()):
        yield min(2 * position, 3), gap.replace(written, meant, 1)


def _roots(function: Function) -> Iterator[ast.stmt | ast.expr]:
    """Each simple statement, and the head of each block."""
    for statement in _statements(function):
        header = getattr(statement, "test", None) or getattr(statement, "iter", None)
        if root := statement if isinstance(statement, _SIMPLE) else header:
            yield root


def _of_expressions(function: Function) -> Edits:
    def write(root: ast.stmt | ast.expr, old: ast.expr, new: str) -> str:
        meant = ast.parse(f"_[{new}]", mode="eval").body  # where a slice is an expression too
        assert isinstance(meant, ast.Subscript)
        written = ast.unparse(substituted(root, old, meant.slice))
        return function.text if written == as_it_is(root) else function.replacing(root, written)

    as_it_is = cache(ast.unparse)
    for root in _roots(function):
        values = _values(root, function)
        nodes = [node for node in ast.walk(root) if isinstance(node, ast.expr)]
        for make, sites in (
            (expressions.variants, nodes),
            (expressions.of_a_term, [*values, *_terms(nodes)]),
            (expressions.of_a_value, values),
        ):
            for node in sites:
                for rank, new in make(node, function):
                    yield rank, partial(write, root, node, new)


def _values(root: ast.stmt | ast.expr, function: Function) -> list[ast.expr]:
    """What the statement stores, returns or compares, unless that is a size or a plain start."""
    if isinstance(root, ast.Assign) and ast.unparse(root.targets[0]) in function.sizes:
        return []
    stored = root.value if isinstance(root, _SIMPLE) else None
    match root.left if isinstance(root, ast.Compare) else stored:
        case ast.Tuple(items):
            return items
        case (
            None | ast.Constant() | ast.Call(ast.Attribute(attr="zeros" | "zeros_like" | "arange"))
        ):
            return []
        case value:
            return [] if isinstance(root, ast.Expr) else [value]


def _terms(nodes: list[ast.expr]) -> Iterator[ast.expr]:
    def is_a_sum(node: ast.expr) -> bool:
        return isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Sub)

    for node in filter(is_a_sum, nodes):
        for term in ast.iter_child_nodes(node):
            if isinstance(term, ast.expr) and not (
                is_a_sum(term) or isinstance(term, ast.Constant)
            ):
                yield term


def _moves(function: Function) -> Edits:
    """Statements out of their block or into the one beside them, or one past its neighbour."""

    def move(statements: list[ast.stmt], after: int, column: int) -> Callable[[], str]:
        return partial(_moved, function, statements, after, column)

    for owner, block in function.blocks():
        if isinstance(owner, _BLOCKS) and function.has_run(owner):
            for count in range(1, min(len(block), 4)):
                yield count, move(block[-count:], span(owner)[-1], owner.col_offset)
            if len(block) > 1 and block[0] is owner.body[0]:
                yield 2, move(block[:1], owner.lineno - 1, owner.col_offset)
        for position, (above, below) in enumerate(pairwise(block), 1):
            inner = above
            while isinstance(inner, _BLOCKS):
                inner = (inner.orelse or inner.body)[-1]
                for count in (1, 2, 3):
                    yield count, move(block[position:][:count], span(above)[-1], inner.col_offset)
            if isinstance(above, _ASSIGNMENTS) and function.has_run(above):
                if isinstance(below, _BLOCKS):
                    yield 2, move([above], below.body[0].lineno - 1, below.body[0].col_offset)
                if not isinstance(below, ast.Return):
                    yield 3, move([above], span(below)[-1], above.col_offset)


def _moved(function: Function, statements: list[ast.stmt], after: int, column: int) -> str:
    lines, first = dict(enumerate(function.text.splitlines(keepends=True), 1)), statements[0]
    margin = lines[first.lineno][0] * column  # of spaces or of tabs
    own = range(first.lineno, span(statements[-1]).stop)
    moved = [margin + lines[n][first.col_offset :] if lines[n].strip() else lines[n] for n in own]
    kept = ["" if number in own else line for number, line in lines.items()]
    return "".join([*kept[:after], *moved, *kept[after:]])


def _insertions(function: Function) -> Edits:
    for statement in _statements(function):
        margin = function.text.splitlines()[statement.lineno - 1][: statement.col_offset]
        for rank, new in _missing_after(statement, function):
            yield rank, partial(_inserted, function, span(statement)[-1], f"{margin}{new}\n")
        if isinstance(statement, ast.For):  # leave out one turn, such as the row's own class
            first, turn = statement.body[0], ast.unparse(statement.target)
            margin = function.text.splitlines()[first.lineno - 1][: first.col_offset]
            for index in (each for each in function.indexes if "[" in each and "," not in each):
                skip = f"{margin}if {turn} == {index}: continue\n"
                yield 1, partial(_inserted, function, first.lineno - 1, skip)


def _missing_after(statement: ast.stmt, function: Function) -> Variants:
    """A statement made of what the function does elsewhere."""
    match statement:
        case ast.Assign([target]) if function.dimensions(array := ast.unparse(target)):
            yield from ((2, f"{array}[{index}] = 0") for index in function.indexes)
        case ast.AugAssign(ast.Subscript(owner) as target, _, value):
            own = ast.unparse(target)
            indexes = [*function.indexes, *(f":, {each}" for each in function.indexes)]
            for other, sign in product((f"{ast.unparse(owner)}[{i}]" for i in indexes), "-+"):
                if other != own:
                    yield 2, f"{other} {sign}= {ast.unparse(value)}"
        case ast.For():
            sums = (node.target for node in ast.walk(statement) if isinstance(node, ast.AugAssign))
            for name in dict.fromkeys(ast.unparse(total).split("[")[0] for total in sums):
                yield from ((1, f"{name} = {name} / {size}") for size in function.sizes[:2])


def _inserted(function: Function, after: int, line: str) -> str:
    lines = function.text.splitlines(keepends=True)
    return "".join([*lines[:after], line, *lines[after:]])
