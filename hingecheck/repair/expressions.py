"""What may have been meant in place of an expression. A lower rank is a likelier, smaller slip."""

import ast
import builtins
import copy
from collections.abc import Iterator
from difflib import get_close_matches
from itertools import product

import numpy as np

from hingecheck.repair.function import Function, substituted

Variants = Iterator[tuple[int, str]]  # a rank and Python code

_COMPARISONS: dict[type, list[type[ast.cmpop]]] = {
    ast.Lt: [ast.LtE, ast.Gt, ast.GtE],
    ast.LtE: [ast.Lt, ast.GtE, ast.Gt],
    ast.Gt: [ast.GtE, ast.Lt, ast.LtE],
    ast.GtE: [ast.Gt, ast.LtE, ast.Lt],
    ast.Eq: [ast.NotEq, ast.LtE, ast.GtE],
    ast.NotEq: [ast.Eq, ast.Lt, ast.Gt],
}
_NEIGHBOURS = (
    "max min",
    "maximum minimum",
    "argmax argmin",
    "max maximum argmax",
    "min minimum argmin",
    "sum mean",
    "mean median",
    "sum max count_nonzero",
    "zeros ones",
    "zeros_like ones_like",
    "any all",
    "dot outer multiply",
    "sqrt square abs",
)
_WRAPPINGS = ("abs({})", "{} ** 2", "{} ** 0.5", "{}.copy()", "0 * {}", "{}.sum()", "{}.mean()")
_REDUCTIONS = {"sum", "mean", "max", "min", "argmax", "argmin", "norm", "count_nonzero"}


def variants(node: ast.expr, function: Function) -> Variants:
    """The expression with an operand, a comparison, a constant, a name or a call changed."""
    match node:
        case ast.BinOp(left, operator, right):
            yield from ((1, code(left)), (1, code(right)))
            if not isinstance(operator, ast.Add | ast.Mult):
                yield 0, ast.unparse(ast.BinOp(right, operator, left))
            yield from _regrouped(node)
        case ast.BoolOp(operator, values):
            yield 0, (" or " if isinstance(operator, ast.And) else " and ").join(map(code, values))
            for dropped in values:
                yield 1, ast.unparse(ast.BoolOp(operator, [v for v in values if v is not dropped]))
        case ast.UnaryOp(operand=inner) | ast.Attribute(inner, "T"):
            yield 0, code(inner)
        case ast.IfExp(test, body, otherwise):
            yield 1, ast.unparse(ast.IfExp(test, otherwise, body))
        case ast.Compare():
            yield from _of_a_comparison(node, function)
        case ast.Constant(value):
            yield from _of_a_constant(value, function)
        case ast.Call():
            yield from _of_a_call(node, function)
        case ast.Tuple([first, second]):
            yield 2, f"{ast.unparse(second)}, {ast.unparse(first)}"
        case ast.Subscript(value):
            yield 3, code(value)
            yield from ((2, f"{code(value)}[{index}]") for index in function.indexes)
        case ast.Name() | ast.Attribute():
            yield from _of_a_name(ast.unparse(node), function)
    if function.kinds.get(text := ast.unparse(node)) == "int" or text in function.indexes:
        for vector in (name for name in function.kinds if function.dimensions(name) == 1):
            meant = f"{vector}[{text}]"  # such as y[i] for i
            yield 1 if meant in function.text else 3, meant


def of_a_term(node: ast.expr, function: Function) -> Variants:
    """A term of a sum, or a whole value, with a factor that it may lack."""
    term = code(node)
    yield from ((1, f"2 * {term}"), (1, f"0.5 * {term}"), (1, f"-{term}"))
    for position, size in enumerate(function.sizes):
        yield 3 if position else 1, f"{term} / {size}"
        yield 4 if position else 2, f"{term} * {size}"
    for factor in function.factors:
        yield from ((2, f"{factor} * {term}"), (4, f"{term} / {factor}"))
    for wrapped in _WRAPPINGS:
        yield 4, wrapped.format(term)
    yield 3, f"{term} * ({term} > 0)"
    for name, kind in function.kinds.items():
        if kind != "int":
            yield 4 if name in function.given else 5, f"{name} * {term}"


def of_a_value(node: ast.expr, function: Function) -> Variants:
    """A whole value, with a term that it may lack."""
    value = code(node)
    yield from ((2, f"{value} + 1"), (2, f"{value} - 1"), (2, f"{value}.T"))
    arrays = [name for name in function.given if function.dimensions(name)]
    if ast.unparse(node) in arrays:  # a second name for an argument, where a new array was meant
        yield from ((1, f"{value}.copy()"), (1, f"0.0 * {value}"))
    for factor, array in product(function.factors, arrays):
        rank = 2 if array == arrays[0] else 4
        for penalty in (
            "2 * {} * {}",
            "{} * {}",
            "{} * ({} ** 2).sum()",
            "{} / 2 * ({} ** 2).sum()",
        ):
            yield rank, f"{value} + {penalty.format(factor, array)}"
    for name, sign in product(function.kinds, "+-"):
        if function.kinds[name] != "int":
            yield 3 if name in function.given else 5, f"{value} {sign} {name}"


def code(node: ast.expr) -> str:
    """In parentheses, which are dropped again wherever they are not needed."""
    return f"({ast.unparse(node)})"


def _regrouped(node: ast.BinOp) -> Variants:
    """With its parentheses somewhere else."""
    left, operator, right = node.left, node.op, node.right
    if isinstance(left, ast.Call) and len(left.args) == 1:
        yield 2, _calling(left, args=[ast.BinOp(left.args[0], operator, right)])
    if isinstance(right, ast.BinOp):
        yield (
            3,
            ast.unparse(ast.BinOp(ast.BinOp(left, operator, right.left), right.op, right.right)),
        )
    last = left
    while isinstance(last, ast.BinOp):
        last = last.right
        yield 3, ast.unparse(substituted(left, last, ast.BinOp(last, operator, right)))


def _of_a_comparison(node: ast.Compare, function: Function) -> Variants:
    for position, operator in enumerate(node.ops):
        for other in _COMPARISONS.get(type(operator), ()):
            operators = [*node.ops[:position], other(), *node.ops[position + 1 :]]
            yield 0, ast.unparse(ast.Compare(node.left, operators, node.comparators))
    if isinstance(node.ops[0], ast.Gt):  # such as α > ε, where a free α is also below C − ε
        for factor in function.factors:
            yield 1, f"{code(node)} & ({code(node.left)} < {factor} - {code(node.comparators[0])})"


def _of_a_constant(value: object, function: Function) -> Variants:
    if isinstance(value, bool):
        yield 0, repr(not value)
    elif isinstance(value, float) and 0 < value <= 0.1:  # a tolerance
        yield from ((0, "1e-9"), (2, "0"), (2, repr(value / 1000)), (3, "1.0"))
    elif isinstance(value, int | float):
        for other in dict.fromkeys([1, 0, value + 1, value - 1]):
            yield 0, repr(other)
        yield from ((2, repr(-value)), (2, repr(100 * value if value > 2 else 0.5)))
        yield from ((4, name) for name in function.factors)


def _of_a_call(node: ast.Call, function: Function) -> Variants:
    owner, _, name = ast.unparse(node.func).rpartition(".")

    for group in (group.split() for group in _NEIGHBOURS):
        for other in group if name in group else ():
            module = owner or ("" if hasattr(builtins, other) else "np")
            yield 0, _calling(node, func=ast.Name(f"{module}.{other}".lstrip(".")))
    inner = [node.func.value] if isinstance(node.func, ast.Attribute) and not node.args else []
    yield from ((2, code(each)) for each in [*inner, *node.args[:2]])
    if len(node.args) >= 2:
        yield 2, _calling(node, args=[node.args[1], node.args[0], *node.args[2:]])
    if len(node.args) == 1 and function.dimensions(owner.removesuffix(".T")):  # such as W.dot(X)
        yield 1, f"{code(node.args[0])}.{name}({owner})"
    for keyword in node.keywords:
        yield 2, _calling(node, keywords=[each for each in node.keywords if each is not keyword])
    if owner in ("", "self"):  # a function of their own, whose default hides a missing argument
        for left_out in (each for each in function.factors if each not in ast.unparse(node)):
            yield 2, _calling(node, args=[*node.args, ast.Name(left_out)])
    if name in ("norm", "abs") or "dist" in name:
        yield 1, f"{code(node)} ** 2"
    if name == "sign" and node.args:  # which is 0 at 0
        yield from ((1, f"2 * ({code(node.args[0])} {above} 0) - 1") for above in (">", ">="))
    if name in _REDUCTIONS:
        for added in ("axis=0", "axis=1", "keepdims=True"):
            yield 2, f"{ast.unparse(node)[:-1]}, {added})".replace("(, ", "(")
        for array, index in product([*inner, *node.args[:1]], function.indexes):
            yield 2, f"{code(array)}[{index}]"  # such as the own class's score for the highest


def _calling(call: ast.Call, **changes: object) -> str:
    vars(changed := copy.copy(call)).update(changes)
    return ast.unparse(changed)


def _of_a_name(name: str, function: Function) -> Variants:
    if name not in function.kinds:  # so it may be misspelt
        owner, _, last = name.rpartition(".")
        known = dir(np) if owner == "np" else [*function.kinds]
        if last not in known:
            for other in get_close_matches(last, known, 2) or {last.swapcase()} & {*known}:
                yield 1, f"{owner}.{other}".lstrip(".")
        return
    dimensions = function.dimensions(name)
    for other, kind in function.kinds.items():
        if kind == function.kinds[name]:
            are_alike = kind == "int" and (name in function.counters) == (
                other in function.counters
            )
            yield 2 if dimensions or are_alike else 3, other
            if dimensions == 1 and other in function.given and other != name:
                yield 2, f"{name} * {other}"  # such as α without its y
        elif dimensions and function.dimensions(other) == dimensions:
            yield 4, other
    if dimensions:
        yield (2, f"{name}.T") if dimensions > 1 else (4, f"{name}[:, None]")
