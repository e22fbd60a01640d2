"""Find w, b and α in what a solver returned, or in the attributes that it set."""

import ast
import inspect
import textwrap
from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from hingecheck.reference import Array
from hingecheck.solvers.setup import Convention
from hingecheck.solvers.worker import vocabulary
from hingecheck.solvers.worker.inputs import Inputs
from hingecheck.solvers.worker.vocabulary import normal

ADAPTER = """\
Any solver can be checked through three lines like these, added to its file:
    def fit(X, y, C):
        model = MySVM(C); model.learn(X, y)
        return model.my_w, model.my_b"""

Found = dict[str, tuple[str, Array]]  # for each of w, b and alpha: where it was, and its value


class Unreadable(Exception):
    def __init__(self, message: str, symptom: str = "shape") -> None:
        super().__init__(message)
        self.symptom = symptom


class Reader:
    def __init__(self, function: Any, conventions: Collection[Convention]) -> None:
        self._conventions = conventions
        tuples = [node for node in _returned(function) or () if isinstance(node, ast.Tuple)]
        self._names = [ast.unparse(item).lower() for item in tuples[-1].elts] if tuples else []
        # What sizes have shown so far. One call cannot tell w from α when n = d.
        self._alpha_first = False
        self._not_alpha: set[int] = set()

    def read(
        self, returned: Any, model: Any, before: Mapping[str, Any], inputs: Inputs
    ) -> dict[str, Any]:
        if isinstance(returned, tuple) and len(returned) and _has_answer(_attributes(returned[0])):
            returned = returned[0]
        attributes = [a for a in (_attributes(model), _attributes(returned)) if _has_answer(a)]
        found = self._from_attributes(attributes[0], inputs, model) if attributes else {}
        if not found.keys() & {"w", "alpha"}:
            if returned is None or returned is model or isinstance(returned, Mapping):
                raise _nothing_found(model if model is not None else returned, bool(attributes))
            found = self._from_items(returned, inputs)
        elif "b" not in found and Convention.B_LAST not in self._conventions:
            # No b is a fault to report, unless it may be there under a name that we do not know.
            owner = model if model is not None else returned
            fields = owner if isinstance(owner, Mapping) else getattr(owner, "__dict__", {})
            fitted = [v for k, v in fields.items() if v is not before.get(k)]
            if any(isinstance(v, float) or np.shape(numeric(v)) == (1,) for v in fitted):
                raise _nothing_found(owner, any(normal(k) in vocabulary.B for k in fields), "b")
        return self._reply(found, inputs, inputs.orientation(model))

    def _reply(self, found: Found, inputs: Inputs, orientation: float) -> dict[str, Any]:
        values = {key: value for key, (_, value) in found.items()}
        d = inputs.rows.shape[1]
        if "w" in values and not inputs.has_kernel:
            if Convention.B_LAST in self._conventions and values["w"].size == d + 1:
                values |= {"w": values["w"].ravel()[:-1], "b": values["w"].ravel()[-1]}
            elif values["w"].size == d + 1 and "b" not in values:
                raise Unreadable(
                    f"gave {d + 1} weights for {d} columns, and no b. "
                    "If b is the last weight, say --convention b-last."
                )
            elif values["w"].size == 1 < d == np.size(values.get("b")):
                raise Unreadable(
                    f"gave one number for w and {d} for b. "
                    "If it returns b first, say --convention b-first."
                )
        places = [f"{key} from {place}" for key, (place, _) in found.items()]
        if "b" not in values:
            values["b"] = np.zeros(1)
            places.append("no b, so b = 0")
        if Convention.MINUS_B in self._conventions:
            values["b"] = -values["b"]
        reply = {k: (v if k == "alpha" else orientation * v).tolist() for k, v in values.items()}
        return reply | {"read": ", ".join(places).replace("alpha from", "α from")}

    def _from_attributes(self, attributes: dict[str, Any], inputs: Inputs, model: Any) -> Found:
        d = inputs.rows.shape[1]
        ws = _named(attributes, vocabulary.W)
        choices = {
            "w": [(k, v) for k, v in ws if v.size in (d, d + 1)] or ws,
            "b": _named(attributes, vocabulary.B),
            "alpha": [
                (name, alpha)
                for name, value in _named(attributes, vocabulary.ALPHA)
                if (alpha := _alpha_by_row(name, value, attributes, inputs, model)) is not None
            ],
        }
        return {key: options[0] for key, options in choices.items() if options}

    def _from_items(self, returned: Any, inputs: Inputs) -> Found:
        n, d = inputs.rows.shape
        packed = isinstance(returned, tuple) or (
            isinstance(returned, list) and any(np.ndim(item) for item in returned)
        )
        items = [numeric(item) for item in (returned if packed else [returned])]
        names = self._names if len(self._names) == len(items) else [""] * len(items)
        slots = ["b", "w"] if Convention.B_FIRST in self._conventions else ["w", "b"]
        if Convention.B_LAST in self._conventions or (len(items) > 1 and items[1] is None):
            slots = ["w"]
        if not items or items[0] is None:
            raise Unreadable(f"returned {repr(returned)[:80]}; it should return (w, b).")

        found: Found = {}
        for position, (name, item) in enumerate(zip(names, items, strict=True)):
            if item is None:
                continue
            place = f"item {position + 1} returned"
            named_alpha = "alpha" in name and not any(sign in name for sign in ("@", "dot", "sum"))
            if slots[:1] == ["w"] and n != d and not position:
                self._alpha_first = item.size == n and item.size != d + 1
                self._alpha_first |= item.size == n and (named_alpha or len(items) > 1)
            if slots and ((named_alpha and item.size == n) or (self._alpha_first and not position)):
                found["alpha"] = place, item
                if slots[0] == "w" and len(items) - position <= len(slots):
                    slots.pop(0)
            elif slots:
                found[slots.pop(0)] = place, item
            elif "alpha" not in found:
                if item.size != n or (not named_alpha and vocabulary.NOT_ALPHA.search(name)):
                    self._not_alpha.add(position)
                whole = np.asarray(returned[position]).dtype.kind in "bi" and item.any()
                if position not in self._not_alpha and (named_alpha or not whole):
                    found["alpha"] = place, item
        if len(items) > 1 and returned[1] is None and slots != ["b"] and "b" in names[1:2]:
            raise Unreadable("returned None for b.")
        if len(items) == 1 and "w" not in found:
            raise Unreadable("returned α alone; it should return (w, b) or (α, b).")
        return found


def numeric(value: Any) -> Array | None:
    """The value as floats, whichever library's array it is, or None."""
    if hasattr(value, "detach"):
        value = value.detach().numpy()
    value = value.toarray() if hasattr(value, "toarray") else getattr(value, "value", value)
    if value is None or isinstance(value, bool | str):
        return None
    with suppress(TypeError, ValueError):
        return np.array(value, dtype=float)
    return None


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


_KNOWN = {
    *vocabulary.W,
    *vocabulary.B,
    *vocabulary.ALPHA,
    *vocabulary.SUPPORT_INDICES,
    *vocabulary.SUPPORT_ROWS,
    *vocabulary.SUPPORT_LABELS,
}


def _attributes(owner: Any) -> dict[str, Any]:
    """Its keys or attributes that have a name we know, the public ones first."""
    if owner is None or isinstance(owner, np.ndarray) or type(owner) in (tuple, list):
        return {}
    found = {}
    names = [str(name) for name in (owner if isinstance(owner, Mapping) else dir(owner))]
    for name in sorted((n for n in names if normal(n) in _KNOWN), key=lambda n: n[0] == "_"):
        with suppress(Exception):  # a property that does not apply, such as coef_ with a kernel
            found[name] = owner[name] if isinstance(owner, Mapping) else getattr(owner, name)
    return found


def _has_answer(attributes: dict[str, Any]) -> bool:
    return any(normal(name) in (*vocabulary.W, *vocabulary.ALPHA) for name in attributes)


def _named(attributes: dict[str, Any], names: tuple[str, ...]) -> list[tuple[str, Array]]:
    pairs = [(key, attributes[key]) for name in names for key in attributes if normal(key) == name]
    return [(key, array) for key, value in pairs if (array := numeric(value)) is not None]


def _alpha_by_row(
    name: str, value: Array, attributes: dict[str, Any], inputs: Inputs, model: Any
) -> Array | None:
    """α with one entry for each row, if it can be told which rows the entries belong to."""
    n, values = len(inputs.signs), value.ravel()
    signed = normal(name) == "dual_coef"
    if not value.ndim:  # a learning rate
        return None
    rows = None if values.size == n and not signed else _support(values.size, attributes, inputs)
    if rows is None and values.size != n:
        return None
    alpha = np.zeros(n)
    alpha[np.arange(n) if rows is None else rows] = values
    if signed and values.min(initial=0) < 0:
        alpha *= inputs.signs * inputs.orientation(model)
    return alpha


def _support(count: int, attributes: dict[str, Any], inputs: Inputs) -> Array | None:
    n, d = inputs.rows.shape
    for name, _ in _named(attributes, vocabulary.SUPPORT_INDICES):
        index = np.ravel(attributes[name])
        index = np.flatnonzero(index) if index.dtype == bool and index.size == n else index
        if index.dtype.kind in "iu" and index.size == count and ((index >= 0) & (index < n)).all():
            return index
    vectors = [v for _, v in _named(attributes, vocabulary.SUPPORT_ROWS) if v.size == count * d]
    labels = [v for _, v in _named(attributes, vocabulary.SUPPORT_LABELS) if v.size == count]
    if not vectors:
        return None
    rows: list[int] = []
    for position, vector in enumerate(vectors[0].reshape(count, d)):
        same = (inputs.rows == vector).all(axis=1)
        if labels:
            same &= inputs.signs == labels[0].ravel()[position]
        if len(set(inputs.signs[same])) != 1:
            return None
        same[rows] = False  # equal rows with equal labels can stand for each other
        if not same.any():
            return None
        rows.append(int(same.argmax()))
    return np.array(rows, int)


def _nothing_found(owner: Any, left_unset: bool, missing: str = "w") -> Unreadable:
    if owner is None:
        return Unreadable("returned None; it should return (w, b).")
    names = owner if isinstance(owner, Mapping) else getattr(owner, "__dict__", ())
    expected = ", ".join(vocabulary.W[:3] if missing == "w" else vocabulary.B[:3])
    return Unreadable(
        f"has no {missing} that can be read after fitting. It has: {', '.join(map(str, names))}. "
        f"Names such as {expected} are understood.\n{ADAPTER}",
        "shape" if left_unset and missing == "b" else "unreadable",
    )
