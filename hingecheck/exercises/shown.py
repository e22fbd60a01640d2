"""Values as a student sees them: Python to paste, or a table with the wrong entries marked."""

import numpy as np

from hingecheck.reference import Array
from hingecheck.worker.values import Theirs

_LONGEST = 2000
_MOST_NAMED, _MOST_ROWS, _MOST_COLUMNS = 6, 12, 8
_WIDTH = 96


def code(value: Theirs) -> str:
    """An argument, with every digit."""
    return _cut(_written(value, None))


def brief(value: Theirs) -> str:
    """A result, to six digits."""
    return _cut(_written(value, 6))


def is_short(array: Array) -> bool:
    return array.size == 1 or (array.ndim == 1 and array.size <= _MOST_COLUMNS)


def entries(wrong: Array) -> str:
    """The entries at which the mask is true, as Python indexes them."""
    indices = [str(index) for index in np.argwhere(wrong).tolist()]
    if wrong.all():
        return "every entry"
    if len(indices) > _MOST_NAMED:
        return f"{len(indices)} of its {wrong.size} entries, the first of them {indices[0]}"
    return ", ".join(indices)


def side_by_side(found: Array, right: Array, wrong: Array, heading: str) -> str:
    """Both arrays, with a * at each wrong entry. A large one is cut down to where those begin."""
    *outer, row, column = np.argwhere(np.atleast_2d(wrong))[0].tolist()
    height, width = np.atleast_2d(wrong).shape[-2:]
    rows, columns = _window(row, height, _MOST_ROWS), _window(column, width, _MOST_COLUMNS)
    part = (*outer, rows, columns)
    marks = np.atleast_2d(wrong)[part]
    spans = [f"{span.start}:{span.stop}" for span in (rows, columns)][-found.ndim :]
    cut = "" if marks.size == wrong.size else f"[{', '.join([*map(str, outer), *spans])}]"
    yours = [f"yours{cut}, with * where it is wrong", *_grid(np.atleast_2d(found)[part], marks)]
    other = [f"{heading}{cut}", *_grid(np.atleast_2d(right)[part], marks)]
    left = max(map(len, yours)) + 4
    if left + max(map(len, other)) > _WIDTH:
        return "\n".join(yours + other)
    return "\n".join(mine.ljust(left) + theirs for mine, theirs in zip(yours, other, strict=True))


def _window(at: int, length: int, most: int) -> slice:
    start = max(0, min(at, length - most)) if at >= most else 0
    return slice(start, min(length, start + most))


def _grid(matrix: Array, marks: Array) -> list[str]:
    cells = [[brief(number) for number in row] for row in np.round(matrix, 12)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return [
        " ".join(map("{}{}".format, map(str.rjust, row, widths), np.where(marked, "*", " ")))
        for row, marked in zip(cells, marks, strict=True)
    ]


def _cut(text: str) -> str:
    return text if len(text) <= _LONGEST else f"{text[:_LONGEST]}…"


def _written(value: Theirs, digits: int | None) -> str:
    def each(items: Theirs) -> list[str]:
        return [_written(item, digits) for item in items]

    match value:
        case np.ndarray() if value.size > _LONGEST:
            return f"<an array of shape {value.shape}>"
        case _ if hasattr(type(value), "tocsr"):
            if np.prod(value.shape) > _LONGEST:
                return f"<a sparse matrix of shape {value.shape}>"
            return f"scipy.sparse.{type(value).__name__}({_written(value.toarray(), digits)})"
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
