"""The arguments and results of a call, as JSON. What is not data crosses as a number."""

from collections.abc import Callable

import numpy as np

from hingecheck.worker.values import Theirs, numeric

_KINDS: dict[str, type] = {"b": bool, "i": np.int64, "u": np.int64, "f": float, "U": str}
_SIGNS_OF_NUMBERS = ("__array__", "__float__", "toarray", "is_dcp")


def encode(value: Theirs, refer: Callable[[Theirs], object]) -> Theirs:
    """`refer` says what stands for a function or an object."""
    match value:
        case None | bool() | int() | float() | str():
            return value
        case list():
            return [encode(item, refer) for item in value]
        case tuple():
            return {"tuple": encode(list(value), refer)}
        case set() | frozenset():
            return {"set": encode(sorted(value, key=repr), refer)}
        case dict():
            return {"dict": encode([[*pair] for pair in value.items()], refer)}
        case np.matrix():  # on which * means another thing
            return {"matrix": _array(np.asarray(value), refer)}
        case np.ndarray() | np.generic() | range():
            return _array(np.asarray(value), refer)
    return _foreign(value, refer)


def _foreign(value: Theirs, refer: Callable[[Theirs], object]) -> Theirs:
    """It may be the array of another library, such as a tensor or a sparse matrix."""
    numbers = numeric(value) if any(hasattr(value, sign) for sign in _SIGNS_OF_NUMBERS) else None
    return refer(value) if numbers is None else _array(numbers, refer)


def _array(array: Theirs, refer: Callable[[Theirs], object]) -> Theirs:
    if not array.ndim or array.dtype.kind not in _KINDS:
        return encode(array.tolist(), refer)
    return {"array": [array.dtype.kind, array.shape, array.ravel().tolist()]}


def decode(data: Theirs, resolve: Callable[[str, int], Theirs], matrix: type = np.matrix) -> Theirs:
    """`resolve` undoes `refer`. Data that `encode` did not make may raise any error."""
    if isinstance(data, list):
        return [decode(item, resolve, matrix) for item in data]
    if not isinstance(data, dict):
        return data
    ((tag, content),) = data.items()
    if tag == "array":
        kind, shape, entries = content
        return np.array(entries, _KINDS[kind]).reshape(shape)
    if tag == "matrix":
        return decode(content, resolve).view(matrix)
    container = {"tuple": tuple, "set": set, "dict": dict}.get(tag)
    return container(decode(content, resolve, matrix)) if container else resolve(tag, content)
