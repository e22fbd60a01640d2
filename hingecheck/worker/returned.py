"""Find w, b and α among the items that a solver returned."""

import ast
import inspect
import re
import textwrap
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from hingecheck.worker import vocabulary
from hingecheck.worker.setup import Convention
from hingecheck.worker.values import Array, Found, Located, Part, Theirs, Unreadable, numeric


class _Item(NamedTuple):
    position: int
    source: str  # how the `return` statement writes it
    raw: Theirs
    value: Array | None

    @property
    def size(self) -> int:
        return -1 if self.value is None else self.value.size

    @property
    def may_lead_as_alpha(self) -> bool:
        return not self.position and vocabulary.normal(self.source) not in vocabulary.W

    def named_alpha(self, n: int) -> bool:
        """Whether the source says α itself, and not something worked out from it."""
        derived = re.search(r"[@<>]|dot|sum|nonzero|where|\barg", self.source)
        return "alpha" in self.source and not derived and self.size == n

    def read_as(self, part: Part) -> Found:
        if self.value is None:
            raise Unreadable(f"returned {repr(self.raw)[:80]} for {part}.")
        return {part: Located(f"item {self.position + 1} returned", self.value)}


class Returned:
    """Position says what an item is. Its size, and its name in the source, can say otherwise."""

    def __init__(self, function: Theirs, conventions: Collection[Convention]) -> None:
        self._order = [Part.B, Part.W] if Convention.B_FIRST in conventions else [Part.W, Part.B]
        if Convention.B_LAST in conventions:
            self._order = [Part.W]
        tuples = [node for node in _returned(function) or () if isinstance(node, ast.Tuple)]
        self._names = [ast.unparse(item).lower() for item in tuples[-1].elts] if tuples else []
        # What sizes have shown so far. One call cannot tell w from α when n = d.
        self._alpha_first = False
        self._not_alpha: set[int] = set()
        self._histories: set[int] = set()

    def read(self, returned: Theirs, n: int, d: int) -> Found:
        items = self._items(returned)
        if n != d and self._order == [Part.W, Part.B] and len(items) > 1:
            self._alpha_first = items[0].size == n
        items = [item for item in items if not self._is_history(item, items[0], n, d)]
        found = self._take_leading(items, n, d)
        if found.keys() == {Part.ALPHA}:
            raise Unreadable("returned α alone; it should return (w, b) or (α, b).")
        for item in items:
            if Part.ALPHA not in found and self._is_alpha(item, n):
                found |= item.read_as(Part.ALPHA)
        return found

    def _items(self, returned: Theirs) -> list[_Item]:
        listed = isinstance(returned, list) and any(map(np.ndim, returned))
        raws = list(returned) if listed or isinstance(returned, tuple) else [returned]
        if len(raws) > 1 and getattr(raws[0], "value", raws[0]) is None:
            cause = "An optimiser leaves it so when its program is infeasible or unbounded."
            raise Unreadable(f"returned None for w. {cause}")
        if not raws or numeric(raws[0]) is None:
            raise Unreadable(f"returned {repr(returned)[:80]}; it should return (w, b).")
        names = self._names if len(self._names) == len(raws) else [""] * len(raws)
        return [_Item(i, names[i], raw, numeric(raw)) for i, raw in enumerate(raws)]

    def _is_history(self, item: _Item, first: _Item, n: int, d: int) -> bool:
        """Whether an item after w is a record of the training, which may stand where b would."""
        if item is first or first.size not in (d, d + 1) or item.named_alpha(n):
            return False
        if item.size > max(n, d + 1):
            self._histories.add(item.position)
        return item.position in self._histories or bool(vocabulary.HISTORY.fullmatch(item.source))

    def _take_leading(self, items: list[_Item], n: int, d: int) -> Found:
        """Take w and b off the front, and an α that stands before them or in the place of w."""
        found = Found()
        wanted = [Part.W] if self._holds_b(items[0], d) else list(self._order)
        while wanted and items:
            item = items.pop(0)
            alpha = item.named_alpha(n) or (self._alpha_first and item.may_lead_as_alpha)
            found |= item.read_as(Part.ALPHA if alpha else wanted.pop(0))
            if alpha and wanted[0] is Part.W and not _leads_with_w(items, d):
                wanted.pop(0)
        return found

    def _holds_b(self, item: _Item, d: int) -> bool:
        return self._order[0] is Part.B and item.size == d + 1

    def _is_alpha(self, item: _Item, n: int) -> bool:
        """Whether an item after w and b is α, and not the slacks, a history or some indices."""
        if item.value is None or item.named_alpha(n):
            return item.value is not None
        if item.size != n or vocabulary.NOT_ALPHA.search(item.source):
            self._not_alpha.add(item.position)
        counts = np.asarray(item.raw).dtype.kind in "bi" and np.any(item.raw)
        return item.position not in self._not_alpha and not counts


def _leads_with_w(items: list[_Item], d: int) -> bool:
    """Whether these are (w, b, …), and not (b, …)."""
    return [item.size for item in items[:2]] == [d, 1] and bool(getattr(items[0].value, "ndim", 0))


def returns_a_value(function: Theirs) -> bool:
    return _returned(function) != []


def _returned(function: Theirs) -> list[ast.expr] | None:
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
