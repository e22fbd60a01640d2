"""The arguments and results of a call, as JSON. What is not data crosses as a number."""

from collections.abc import Callable
from importlib import import_module

import numpy as np

from hingecheck.worker.values import Theirs, numeric

_KINDS: dict[str, type] = {"b": bool, "i": np.int64, "u": np.int64, "f": float, "U": str}
_SIGNS_OF_NUMBERS = ("__array__", "__float__", "toarray", "is_dcp")
_MOST_FILLED_IN = 10_000_000


class Tensor(np.ndarray):
    """An argument that is to reach the student's code as a PyTorch tensor of float32."""


def tensor(values: Theirs) -> Tensor:
    return np.array(values, dtype=float).view(Tensor)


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
        case Tensor():
            return {"tensor": _array(np.asarray(value), refer)}
        case np.ndarray() | np.generic() | range():
            return _array(np.asarray(value), refer)
    return _foreign(value, refer)


def is_data(value: Theirs) -> bool:
    referred: list[Theirs] = []
    encode(value, referred.append)
    return not referred


def _foreign(value: Theirs, refer: Callable[[Theirs], object]) -> Theirs:
    """It may be the array of another library, such as a tensor or a sparse matrix."""
    if hasattr(type(value), "tocsr") and value.ndim == 2:
        rows = value.tocsr(copy=True)
        rows.sum_duplicates()
        stored = [_array(part, refer) for part in (rows.data, rows.indices, rows.indptr)]
        return {"sparse": [type(value).__name__.endswith("matrix"), rows.shape, stored]}
    numbers = numeric(value) if any(hasattr(value, sign) for sign in _SIGNS_OF_NUMBERS) else None
    if numbers is None:
        return refer(value)
    is_tensor = numbers.ndim and type(value).__module__ == "torch"  # as a stand-in must get it
    return encode(tensor(numbers) if is_tensor else numbers, refer)


def _array(array: Theirs, refer: Callable[[Theirs], object]) -> Theirs:
    if not array.ndim or array.dtype.kind not in _KINDS:
        return encode(array.tolist(), refer)
    return {"array": [array.dtype.kind, array.shape, array.ravel().tolist()]}


def decode(data: Theirs, resolve: Callable[[str, int], Theirs], matrix: type = np.matrix) -> Theirs:
    """`resolve` undoes `refer`. Data that `encode` did not make may raise any error.

    With `matrix` as np.ndarray, any matrix or tensor comes back as a plain array.
    """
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
    if tag == "tensor":
        numbers = decode(content, resolve)
        return import_module("torch").tensor(numbers).float() if matrix is np.matrix else numbers
    if tag == "sparse":
        rows = _sparse(content[0], content[1], decode(content[2], resolve))
        return (
            rows if matrix is np.matrix or np.prod(rows.shape) > _MOST_FILLED_IN else rows.toarray()
        )
    container = {"tuple": tuple, "set": set, "dict": dict}.get(tag)
    return container(decode(content, resolve, matrix)) if container else resolve(tag, content)


def _sparse(is_matrix: bool, shape: list[int], stored: list[Theirs]) -> Theirs:
    from scipy import sparse  # which is slow to load

    rows = (sparse.csr_matrix if is_matrix else sparse.csr_array)(tuple(stored), tuple(shape))
    rows.check_format()  # an index out of range would otherwise reach compiled code
    return rows
