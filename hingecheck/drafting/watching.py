"""Note what a solution's functions are given. This runs in the solution's own process."""

import functools
import inspect
from collections.abc import Callable
from contextlib import suppress

import numpy as np

from hingecheck.worker.values import Message, Theirs

CALLS: dict[str, list[Message]] = {}
_MOST_CALLS = 20


def watched(function: Callable[..., Theirs]) -> Callable[..., Theirs]:
    calls = CALLS[function.__name__] = []

    @functools.wraps(function)
    def noting(*arguments: Theirs, **keywords: Theirs) -> Theirs:
        if len(calls) >= _MOST_CALLS:
            return function(*arguments, **keywords)
        bound = inspect.signature(function).bind(*arguments, **keywords)
        bound.apply_defaults()
        given = {name: described(value) for name, value in bound.arguments.items()}
        calls.append(call := {"given": given, "writes": False, "returns": ""})
        before = [np.copy(v) for v in bound.arguments.values() if isinstance(v, np.ndarray)]
        try:
            value = function(*arguments, **keywords)
        except Exception:  # the call was not one that it is meant to take
            calls.pop()
            raise
        after = [v for v in bound.arguments.values() if isinstance(v, np.ndarray)]
        call["writes"] = any(a.tobytes() != b.tobytes() for a, b in zip(before, after, strict=True))
        items = value if isinstance(value, tuple) else [value]
        call["returns"] = "a function" if any(map(callable, items)) else ""
        return value

    return noting


def described(value: Theirs) -> Message:
    """The fields of an `arguments.Seen`."""
    if isinstance(value, np.generic):
        value = value.item()
    if value is None or isinstance(value, bool | int | float | str):
        return {"form": "single", "values": [value]}
    if type(value).__name__ in ("ndarray", "list", "tuple", "Tensor"):
        with suppress(ValueError, TypeError, RuntimeError):  # as from a tensor with a gradient
            if (array := np.asarray(value)).dtype.kind in "iuf" and array.size:
                return _of_an_array(array) | {"form": type(value).__name__}
    return {"form": type(value).__name__}


def _of_an_array(array: Theirs) -> Message:
    is_matrix = array.ndim == 2 and min(array.shape) > 1
    is_square = is_matrix and len(array) == array.shape[1]
    return {
        "shape": array.shape,
        "values": np.unique(array)[:20].tolist(),
        "is_whole": array.dtype.kind != "f",
        "is_symmetric": bool(is_square and np.allclose(array, array.T)),
        "ones": [
            (axis, end)
            for axis in (0, 1)
            for end in (0, -1)
            if is_matrix and (array.take(end, axis) == 1).all()
        ],
    }
