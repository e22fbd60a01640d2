"""Find w, b and α among the items that a solver returned."""

import ast
import inspect
import re
import textwrap
from collections.abc import Collection
from typing import Any

import numpy as np

from hingecheck.reference import Array
from hingecheck.solvers.setup import Convention
from hingecheck.solvers.worker import vocabulary
from hingecheck.solvers.worker.values import Found, Unreadable, numeric


class Returned:
    """Position says what an item is. Its size, and its name in the source, can say otherwise."""

    def __init__(self, function: Any, conventions: Collection[Convention]) -> None:
        self._order = ["b", "w"] if Convention.B_FIRST in conventions else ["w", "b"]
        if Convention.B_LAST in conventions:
            self._order = ["w"]
        tuples = [node for node in _returned(function) or () if isinstance(node, ast.Tuple)]
        self._names = [ast.unparse(item).lower() for item in tuples[-1].elts] if tuples else []
        # What sizes have shown so far. One call cannot tell w from α when n = d.
        self._alpha_first = False
        self._not_alpha: set[int] = set()

    def read(self, returned: Any, n: int, d: int) -> Found:
        packed = isinstance(returned, tuple) or (
            isinstance(returned, list) and any(np.ndim(item) for item in returned)
        )
        items = list(returned) if packed else [returned]
        names = self._names if len(self._names) == len(items) else [""] * len(items)
        values = [numeric(item) for item in items]
        if not items or values[0] is None:
            raise Unreadable(f"returned {repr(returned)[:80]}; it should return (w, b).")
        if n != d and self._order == ["w", "b"] and len(items) > 1:
            self._alpha_first = values[0].size == n

        found: Found = {}
        wanted = list(self._order)
        for position, (name, value) in enumerate(zip(names, values, strict=True)):
            if value is None:
                if wanted:
                    raise Unreadable(f"returned {repr(items[position])[:80]} for {wanted[0]}.")
                continue
            place = f"item {position + 1} returned"
            if wanted and (_names_alpha(name, value, n) or (self._alpha_first and not position)):
                found["alpha"] = place, value
                if wanted[0] == "w" and not _leads_with_w(values[position + 1 :], d):
                    wanted.pop(0)
            elif wanted:
                found[wanted.pop(0)] = place, value
            elif "alpha" not in found and self._is_alpha(position, name, items[position], n):
                found["alpha"] = place, value
        if found.keys() == {"alpha"}:
            raise Unreadable("returned α alone; it should return (w, b) or (α, b).")
        return found

    def _is_alpha(self, position: int, name: str, item: Any, n: int) -> bool:
        """Whether an item after w and b is α, and not the slacks, a history or some indices."""
        value = numeric(item)
        if value is not None and _names_alpha(name, value, n):
            return True
        if value is None or value.size != n or vocabulary.NOT_ALPHA.search(name):
            self._not_alpha.add(position)
        counts = np.asarray(item).dtype.kind in "bi" and np.any(item)
        return position not in self._not_alpha and not counts


def _names_alpha(name: str, value: Array, n: int) -> bool:
    """Whether the source says α itself, and not something worked out from it."""
    derived = re.search(r"[@<>]|dot|sum|nonzero|where|\barg", name)
    return "alpha" in name and not derived and value.size == n


def _leads_with_w(values: list[Array | None], d: int) -> bool:
    """Whether these are (w, b, …), and not (b, …)."""
    w, b, *_ = *values, None, None
    return w is not None and b is not None and w.ndim > 0 and (w.size, b.size) == (d, 1)


def returns_a_value(function: Any) -> bool:
    return _returned(function) != []


def _returned(function: Any) -> list[ast.expr] | None:
    """What the function's `return` statements return, in order, or None if there is no source."""
    try:
        (definition,) = ast.parse(textwrap.dedent(inspect.getsource(function))).body
    except (OSError, TypeError, SyntaxError, ValueError):
        return None
    if not isinstance(definition, ast.FunctionDef):
        return None
    found, pending = [], list[ast.AST](definition.body)
    while pending:
        node = pending.pop()
        if isinstance(node, ast.Return) and node.value:
            found.append(node.value)
        elif not isinstance(node, ast.FunctionDef | ast.ClassDef):
            pending += ast.iter_child_nodes(node)
    return sorted(found, key=lambda node: node.lineno)
