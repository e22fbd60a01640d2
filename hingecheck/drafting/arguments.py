"""What to pass to a function, judging by what the solution itself passes."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from hingecheck.worker.values import Theirs


def _named(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(\w*_)?({pattern})(_\w*|\d)?$", re.I)


_LABELS = _named("ys?|y(tr|te|train|test|i|n|true|pred)|labels?|targets?")
_POINTS = _named("xs?|x(tr|te|train|test|i|n)|z|features?|data|points?")
_WEIGHTS = _named("w|th|theta|weights?|beta|coefs?|params")
_OFFSET = _named("b|bias|offset|intercept|(th|theta|w|beta)_?0")
_MULTIPLIERS = _named("a|alphas?")
_POSITIVE = _named(
    "c|l|lam\\w*|lmb?da|reg\\w*|lr|eta|alpha|rate|step_?size|gamma|sigma|delta|coef0|width|cost"
)
_TOLERANCE = _named("tol|tolerance|eps|epsilon")
_INDEX = re.compile(r"([ijn]|idx|index)\d?$")
_REPEATS = _named("t|\\w*(iter|epoch|step|passes)\\w*")
_UPPER_BOUND = re.compile("H$|hi$|high|upper")
_BATCH = _named("k|batch\\w*")

ANY_MULTIPLIERS = "(rng.randint(0, 5, len(y)) / 16)"
_ANY_POSITIVE = "rng.choice((0.25, 0.5, 0.75))"
_ANY_WEIGHTS = "nudged(rng.randint(-4, 5, (X.shape[1], k)) / 4, rng)"


@dataclass(frozen=True)
class Seen:
    """An argument of a call in the solution."""

    form: str  # "single" for one number, text or None, and else the name of its type
    values: Sequence[Theirs] = ()  # an array's least few, or all that a single one has been
    shape: tuple[int, ...] = ()
    is_whole: bool = False
    is_symmetric: bool = False
    ones: Sequence[tuple[int, int]] = ()  # the axis and the end of each slice that is all 1

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def rank(self) -> int:
        """A row or a column counts as a vector."""
        return sum(length > 1 for length in self.shape)


@dataclass(frozen=True)
class Argument:
    name: str
    code: str = "..."  # in terms of what an exercise is given
    meaning: str = ""  # for the handout
    doubt: str = ""  # for the instructor


def by_name(name: str, others: Mapping[str, Seen]) -> Seen | None:
    """What a parameter of this name usually takes, in sizes that agree with the others."""
    if _OFFSET.match(name) or _POSITIVE.match(name):
        return Seen("single", [0.5])
    n, d = (
        next((each.size for other, each in others.items() if pattern.match(other)), usual)
        for pattern, usual in ((_LABELS, 7), (_WEIGHTS, 3))
    )
    matrices = (each.shape for each in others.values() if each.rank == len(each.shape) == 2)
    n, d = next(matrices, (n, d))
    shapes = {_LABELS: (n,), _WEIGHTS: (d,), _POINTS: (n, d)}
    return next((Seen("ndarray", [-1, 1], s) for p, s in shapes.items() if p.match(name)), None)


class Layout:
    """How one call holds the rows, the labels and the weights."""

    def __init__(self, seen: Mapping[str, Seen], exponents: set[str]) -> None:
        self._seen, self._exponents = seen, exponents
        arrays = {name: each for name, each in seen.items() if each.rank}
        self._labels = [name for name in arrays if _are_labels(name, arrays)]
        self._weights = [n for n in arrays if _WEIGHTS.match(n) and "sample" not in n.lower()]
        rest = [name for name in arrays if name not in self._labels + self._weights]
        self._matrices = [name for name in rest if arrays[name].rank == 2]
        self._vectors = [name for name in rest if arrays[name].rank == 1]
        self._n = arrays[self._labels[0]].size if self._labels else 0
        self._matrices.sort(key=lambda name: self._n not in arrays[name].shape)
        self._has_classes = any(seen[name].rank == 2 for name in self._weights) or any(
            max(seen[name].values) > 1 for name in self._labels
        )
        self._d, self._axis = self._columns()

    @property
    def ones(self) -> int | None:
        """The column that holds 1 in every row, as when b is one of the weights."""
        slices = self._seen[self._matrices[0]].ones if self._matrices else ()
        return next((end for axis, end in slices if axis == self._axis), None)

    @property
    def repeats(self) -> bool:
        """Whether it is told how many steps to take over the data."""
        counts = (
            n for n, each in self._seen.items() if each.values and type(each.values[0]) is int
        )
        return bool(self._matrices) and any(_REPEATS.match(name) for name in counts)

    def _columns(self) -> tuple[int, int]:
        """How many there are, and along which axis of the data."""
        weights = [self._seen[name] for name in self._weights]
        if not self._matrices:
            points = [self._seen[name] for name in self._vectors if _POINTS.match(name)]
            points = points if weights or len(self._vectors) > 1 else []
            paired = [self._seen[n] for n in self._vectors[1:] if not self._n]
            return next((each.size for each in points + weights + paired), 0), 1
        first, *others = (self._seen[name] for name in self._matrices)
        if len(first.shape) != 2:
            return 0, 1
        if self._n:
            axis = int(first.shape[0] == self._n or first.shape[1] != self._n)
        else:
            lengths = {length for each in weights + others for length in each.shape}
            axis = int(first.shape[1] in lengths or first.shape[0] not in lengths)
        self._n = self._n or first.shape[1 - axis]
        return first.shape[axis], axis

    def argument(self, name: str) -> Argument:
        if not (seen := self._seen.get(name)):
            return Argument(name, doubt=f"no call shows what {name} is")
        if seen.form == "single":
            code, meaning = self._single(name, seen)
            doubt = "" if meaning else f"it is unclear which values {name} may take"
            return Argument(name, code, meaning, doubt)
        if not seen.shape:
            return Argument(name, doubt=f"{name} is of the type {seen.form}")
        code, lengths, holds = self._array(name, seen)
        if not code:
            return Argument(name, doubt=f"{name} has the shape {seen.shape}, which fits nothing")
        if seen.rank == 1 and len(seen.shape) == 2:
            is_column = seen.shape[1] == 1
            code += "[:, None]" if is_column else "[None]"
            lengths = f"{lengths}, 1" if is_column else f"1, {lengths}"
        is_list = seen.form in ("list", "tuple")
        shape = f"({lengths}{',' if len(seen.shape) == 1 else ''})"
        meaning = f"{'is a list of' if is_list else 'has the'} shape {shape}{holds}"
        code = f"tensor({code})" if seen.form == "Tensor" else code
        return Argument(name, f"{code}.tolist()" if is_list else code, meaning)

    def _array(self, name: str, seen: Seen) -> tuple[str, str, str]:
        """Its code, its lengths as the handout names them, and what it holds."""
        if len(seen.shape) > 2:
            return "", "", ""
        if not seen.rank:
            code = self._single(name, Seen("single", seen.values))[0]
            return f"np.full({seen.shape}, {code})", ", ".join(map(str, seen.shape)), ""
        if name in self._labels:
            code, holds = self._label_code(seen, "y" if name == self._labels[0] else "")
            return code, "n", f" and holds {holds}"
        return *(self._matrix(name, seen) if seen.rank == 2 else self._vector(name, seen)), ""

    def _label_code(self, seen: Seen, signs: str) -> tuple[str, str]:
        signs, kind = signs or "rng.permutation(y)", "int" if seen.is_whole else "float"
        if self._has_classes:
            return "rng.randint(k, size=len(y))", "classes from 0 to k − 1"
        if 0 in seen.values:
            return f"({signs} > 0).astype({kind})", "0 and 1"
        return f"{signs}.astype(int)" if seen.is_whole else signs, "−1 and +1"

    def _matrix(self, name: str, seen: Seen) -> tuple[str, str]:
        if name in self._weights:
            is_upright = seen.shape[0] == self._d or not self._matrices + self._vectors
            if seen.shape[0] == seen.shape[1]:
                is_upright = bool(self._axis)
            return (_ANY_WEIGHTS, "d, k") if is_upright else (f"{_ANY_WEIGHTS}.T", "k, d")
        if name == self._matrices[0]:
            if seen.is_symmetric and not _POINTS.match(name):
                return "(X @ X.T)", "n, n"
            if self._has_classes and not self._weights:
                code, rows, columns = "nudged(rng.randint(-8, 9, (len(y), k)) / 4, rng)", "n", "k"
            else:
                code, rows, columns = "X", "n", "d"
        elif seen.shape[self._axis] == self._d:
            code, rows, columns = "nudged(np.vstack([X[::-1], w]), rng)", "m", "d"
        else:
            return "", ""
        return (code, f"{rows}, {columns}") if self._axis else (f"{code}.T", f"{columns}, {rows}")

    def _vector(self, name: str, seen: Seen) -> tuple[str, str]:
        if name in self._weights:
            size = "d" if seen.size == self._d else "d + 1"
            if set(seen.values) == {0} and self.repeats:  # which right work may take for granted
                return f"np.zeros(X.shape[1]{'' if seen.size == self._d else ' + 1'})", size
            code = "w" if name == self._weights[0] else "nudged(w[::-1], rng)"
            longer = {self._d: (code, "d"), self._d + 1: (f"np.append({code}, b)", "d + 1")}
            return longer.get(seen.size, ("", ""))
        if self._has_classes and _OFFSET.match(name):
            return "nudged(rng.randint(-4, 5, k) / 4, rng)", "k"
        if "weight" in name.lower() and seen.size == self._n:
            return "(rng.randint(1, 9, len(y)) / 4)", "n"
        if _MULTIPLIERS.match(name) and seen.size == self._n:
            return ANY_MULTIPLIERS, "n"
        if seen.size == self._d and (seen.size != self._n or _POINTS.match(name)):
            return "X[0]" if name == self._vectors[0] else "X[-1]", "d"
        if seen.size == self._n or not (self._n or self._d):
            return ("", "") if seen.is_whole and self._matrices else ("nudged(X @ w + b, rng)", "n")
        return "", ""

    def _single(self, name: str, seen: Seen) -> tuple[str, str]:
        values = seen.values
        are_whole = all(type(value) is int for value in values)
        if not all(type(value) in (int, float) for value in values) or _TOLERANCE.match(name):
            choice = repr(values[0]) if len(values) == 1 else f"rng.choice({list(values)})"
            return choice, f"is {' or '.join(map(repr, values))}"
        if _LABELS.match(name):
            code, holds = self._label_code(Seen("", values, is_whole=are_whole), "y")
            return f"{code}[{0 if name == self._singles(_LABELS)[0] else -1}]", f"is one of {holds}"
        return self._number(name, values, are_whole)

    def _singles(self, pattern: re.Pattern[str]) -> list[str]:
        return [name for name, each in self._seen.items() if pattern.match(name) and not each.rank]

    def _number(self, name: str, values: Sequence[float], are_whole: bool) -> tuple[str, str]:
        if _OFFSET.match(name):
            return "b", "is a number"
        if _UPPER_BOUND.match(name):
            return "...", ""
        if name in self._exponents:
            return "rng.randint(2, 4)", "is a whole number"
        if are_whole and not _POSITIVE.match(name):
            for size, code, words in ((self._n, "len(y)", "n"), (self._d, "X.shape[1]", "d")):
                if size and values[0] == size and not _REPEATS.match(name):
                    return code, f"is {words}"
            if self._n and _INDEX.match(name):
                first, *others = self._singles(_INDEX)
                below = "len(y) - 1" if others else "len(y)"  # so that two never coincide
                return f"rng.randint({below})" if name == first else below, "is the index of a row"
            if self._has_classes and "class" in name.lower():
                return "k", "is k"
            if _REPEATS.match(name) or _BATCH.match(name):
                return "rng.randint(1, 5)", "is a whole number"
            if self._n or self._d:
                return "...", ""
        if _POSITIVE.match(name) or ((self._n or self._d) and min(values) >= 0):
            return _ANY_POSITIVE, "is a positive number"
        return "nudged(rng.randint(-8, 9) / 4, rng)", "is a number"


def _are_labels(name: str, arrays: Mapping[str, Seen]) -> bool:
    seen, values = arrays[name], set(arrays[name].values)
    if seen.rank != 1 or _WEIGHTS.match(name) or _POINTS.match(name):
        return False
    if all(each.rank == 1 for each in arrays.values()) and any(map(_POINTS.match, arrays)):
        return values <= {-1, 1} and seen.size > 2  # in kernel(x, y), y is a point
    are_classes = values <= {0, 1} or (seen.is_whole and min(values) >= 0)
    return values <= {-1, 1} or (are_classes and bool(_LABELS.match(name)))
