"""Find w, b and α among the items that a solver returned."""

import ast
import inspect
import re
import textwrap
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from hingecheck.worker import vocabulary
from hingecheck.worker.conventions import Convention
from hingecheck.worker.inputs import Inputs
from hingecheck.worker.relatives import class_count
from hingecheck.worker.values import Array, Found, Located, Quantity, Theirs, Unreadable, numeric


class _Item(NamedTuple):
    position: int
    source: str  # how the `return` statement writes it
    raw: Theirs
    value: Array | None

    @property
    def size(self) -> int:
        return -1 if self.value is None else self.value.size

    @property
    def holds_indices(self) -> bool:
        return self.size > 1 and np.asarray(self.raw).dtype.kind in "biu"

    def is_named(self, words: tuple[str, ...]) -> bool:
        return vocabulary.normal(self.source) in words

    def named_alpha(self, n: int) -> bool:
        """Whether the source says α itself, and not something worked out from it."""
        derived = re.search(r"[@<>]|dot|sum|nonzero|where|\barg", self.source)
        return "alpha" in self.source and not derived and self.size == n

    def read_as(self, part: Quantity) -> Found:
        if self.value is None:
            raise Unreadable(f"returned {repr(self.raw)[:80]} for {part}.")
        return {part: Located(f"item {self.position + 1} returned", self.value)}


class Returned:
    """Position says what an item is. Its size, and its name in the source, can say otherwise."""

    def __init__(self, function: Theirs, conventions: Collection[Convention]) -> None:
        self._order = (
            [Quantity.B, Quantity.W]
            if Convention.B_FIRST in conventions
            else [Quantity.W, Quantity.B]
        )
        if Convention.B_LAST in conventions:
            self._order = [Quantity.W]
        self._names = [name.lower() for name in returned_names(function)]
        # What sizes have shown so far. One call cannot tell w from α when n = d.
        self._alpha_leads = False
        self._histories: set[int] = set()

    def read(self, returned: Theirs, inputs: Inputs) -> Found:
        items, (n, d) = self._items(returned), inputs.rows.shape
        if class_count(inputs):
            return self._by_position(items, d, inputs.has_kernel)
        lead = self._order.index(Quantity.W)
        if len(self._order) > 1 and len(items) > 1 and (n != d or inputs.has_kernel):
            self._alpha_leads = items[lead].size == n and not items[lead].is_named(vocabulary.W)
        items = [item for item in items if not self._is_history(item, items[0], n, d)]
        found = self._take_leading(items, n, d)
        if found.keys() == {Quantity.ALPHA}:
            raise Unreadable("returned α alone; it should return (w, b) or (α, b).")
        return found if Quantity.ALPHA in found else found | _alpha_among(items, n)

    def _by_position(self, items: list[_Item], d: int, has_kernel: bool) -> Found:
        """With a row for each of several scores, sizes tell little."""
        holds_b = self._order[0] is Quantity.B and getattr(items[0].value, "shape", ())[1:] == (
            d + 1,
        )
        found = Found()
        for quantity, item in zip([Quantity.W] if holds_b else self._order, items, strict=False):
            is_alpha = has_kernel and quantity is Quantity.W
            found |= item.read_as(Quantity.ALPHA if is_alpha else quantity)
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
        wanted = [Quantity.W] if self._holds_b(items[0], d) else list(self._order)
        while wanted and items:
            item = items.pop(_place_of_b(items) if wanted == [Quantity.B] else 0)
            leads = item.position == self._order.index(Quantity.W)
            alpha = item.named_alpha(n) or (self._alpha_leads and leads)
            found |= item.read_as(Quantity.ALPHA if alpha else wanted.pop(0))
            if alpha and wanted[0] is Quantity.W and not _leads_with_w(items, d):
                wanted.pop(0)
        return found

    def _holds_b(self, item: _Item, d: int) -> bool:
        return self._order[0] is Quantity.B and item.size == d + 1


def _place_of_b(items: list[_Item]) -> int:
    """The item that is called b, or else the first that is not a list of rows."""
    named = [i for i, item in enumerate(items) if item.is_named(vocabulary.B)]
    return next(iter(named + [i for i, item in enumerate(items) if not item.holds_indices]), 0)


def _alpha_among(items: list[_Item], n: int) -> Found:
    for item in items:
        if item.named_alpha(n):
            return item.read_as(Quantity.ALPHA)
    return next((item.read_as(Quantity.EXTRA) for item in items if item.size == n), {})


def _leads_with_w(items: list[_Item], d: int) -> bool:
    """Whether these are (w, b, …), and not (b, …)."""
    fits = [item.size for item in items[:2]] == [d, 1]
    return fits and bool(getattr(items[0].value, "ndim", 0)) and not items[0].holds_indices


def returned_names(function: Theirs) -> list[str]:
    """The items of the last tuple that the function returns, as its source writes them."""
    tuples = [node for node in _returned(function) or () if isinstance(node, ast.Tuple)]
    return [ast.unparse(item) for item in tuples[-1].elts] if tuples else []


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
