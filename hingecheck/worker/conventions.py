"""The other forms in which a solver may take its data and give its answer."""

from collections.abc import Callable, Collection
from enum import Enum, StrEnum, auto
from importlib.util import find_spec

import numpy as np

from hingecheck.worker.symptom import Symptom
from hingecheck.worker.values import Theirs, Unreadable


class Aspect(Enum):
    """What a convention is about. A solver has at most one convention about each."""

    X = auto()
    Y = auto()
    CONTAINER = auto()  # of both X and y
    LABELS = auto()
    ANSWER = auto()  # where w and b are, which the reader acts on
    B = auto()


def _in_pandas(array: Theirs) -> Theirs:
    if not find_spec("pandas"):
        raise Unreadable("is to get a DataFrame, so install pandas.", Symptom.UNLOADABLE)
    import pandas

    return pandas.Series(array) if array.ndim == 1 else pandas.DataFrame(array)


def _as_matrix(array: Theirs) -> Theirs:
    return array.view(np.matrix) if array.ndim == 2 else array


class Convention(StrEnum):
    """Each has its word, its meaning, its aspect and, unless that is the answer, its effect."""

    meaning: str
    aspect: Aspect
    effect: Callable[[Theirs], Theirs]

    def __new__(
        cls, word: str, meaning: str = "", aspect: Aspect = Aspect.ANSWER, effect: Theirs = None
    ) -> "Convention":
        member = str.__new__(cls, word)
        member._value_, member.meaning, member.aspect, member.effect = word, meaning, aspect, effect
        return member

    POINTS_AS_COLUMNS = (
        "points-as-columns",
        "the points are the columns of X",
        Aspect.X,
        np.transpose,
    )
    Y_COLUMN = "y-column", "y has shape (n, 1)", Aspect.Y, lambda y: y[:, None]
    Y_ROW = "y-row", "y has shape (1, n)", Aspect.Y, lambda y: y[None]
    PANDAS = "pandas", "X and y are pandas objects", Aspect.CONTAINER, _in_pandas
    MATRIX = "matrix", "X is a numpy.matrix", Aspect.CONTAINER, _as_matrix
    LABELS_01 = "labels-01", "the labels are 0 and 1", Aspect.LABELS, lambda _: (0.0, 1.0)
    B_FIRST = "b-first", "b comes before w"
    B_LAST = "b-last", "b is the last weight"
    FROM_SCORES = "from-scores", "w and b are measured from its decision_function"
    MINUS_B = "minus-b", "the score is w·x − b", Aspect.B, np.negative


def under(conventions: Collection[Convention], aspect: Aspect, value: Theirs) -> Theirs:
    """The value, changed by whichever of the conventions is about this aspect."""
    effects = (convention.effect for convention in conventions if convention.aspect is aspect)
    return next(effects, lambda same: same)(value)
