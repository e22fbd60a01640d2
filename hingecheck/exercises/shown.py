"""Values as Python that a student can paste."""

import numpy as np

from hingecheck.worker.values import Theirs

_LONGEST = 2000


def code(value: Theirs) -> str:
    """An argument, with every digit."""
    return _cut(_written(value, None))


def brief(value: Theirs) -> str:
    """A result, to six digits."""
    return _cut(_written(value, 6))


def _cut(text: str) -> str:
    return text if len(text) <= _LONGEST else f"{text[:_LONGEST]}…"


def _written(value: Theirs, digits: int | None) -> str:
    def each(items: Theirs) -> list[str]:
        return [_written(item, digits) for item in items]

    match value:
        case np.ndarray() if value.ndim and not digits:
            kind = "matrix" if isinstance(value, np.matrix) else "array"
            return f"np.{kind}({_written(value.tolist(), digits)})"
        case np.ndarray() | np.generic():
            return _written(value.tolist(), digits)
        case float():
            return format(value + 0.0, f".{digits}g" if digits else "")
        case list():
            return f"[{', '.join(each(value))}]"
        case tuple():
            return f"({', '.join(each(value))}{',' * (len(value) == 1)})"
        case dict():
            return f"{{{', '.join(map('{}: {}'.format, each(value), each(value.values())))}}}"
    return str(getattr(value, "__name__", repr(value)))
