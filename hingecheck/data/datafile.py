"""The user's own data: a CSV table, a file in LIBSVM's format, or an .npz archive."""

import csv
import math
import re
import zipfile
from array import array
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path

import numpy as np
from numpy.lib import format as npy
from scipy.sparse import csr_array

from hingecheck.data.cells import Labels
from hingecheck.data.columns import Named
from hingecheck.data.dataset import require_room
from hingecheck.data.table import LabelledData, read_table
from hingecheck.errors import HingecheckError
from hingecheck.kinds import Targets
from hingecheck.problems.records import numbers, targets_in

_SAMPLE = 200  # lines from which the format is told
_LONGEST_LINE = 1 << 24
_LIBSVM_ROW = re.compile(r"\s*[-+.\w]+\s+(qid|\d+):[-+.\w]+(\s|$)")


def read(
    path: Path,
    label: str | None = None,
    weight: str | None = None,
    dropped: Sequence[str] = (),
    targets: Targets = Targets.SIGNS,
) -> LabelledData:
    try:
        reader = _archive if path.suffix.lower() == ".npz" else _text
        table = reader(path, Named(label, weight, dropped), targets)
    except OSError as error:
        raise HingecheckError(f"Cannot read {path}: {error.strerror}.") from None
    except (KeyError, ValueError, csv.Error, zipfile.BadZipFile) as error:
        raise HingecheckError(f"Cannot use {path}: {error}") from None
    return table | {"account": f"Read {len(table['y']):,} rows from {path}. {table['account']}"}


def _text(path: Path, named: Named, targets: Targets) -> LabelledData:
    with path.open(encoding="utf-8-sig", errors="backslashreplace") as file:
        lines = iter(lambda: file.readline(_LONGEST_LINE), "")
        sample = list(islice(lines, _SAMPLE))
        if any("\0" in line for line in sample):
            raise HingecheckError("it is not UTF-8 text. Unpack it, or save it as UTF-8 CSV.")
        if not any(map(_LIBSVM_ROW.match, sample)):
            return read_table(sample, lines, named, targets)
        if any(named):
            raise HingecheckError("a file in LIBSVM's format has no columns to name.")
        return _libsvm(chain(sample, lines), targets)


def _archive(path: Path, named: Named, targets: Targets) -> LabelledData:
    if named.dropped:
        raise HingecheckError("an .npz archive has no columns to drop.")
    with zipfile.ZipFile(path) as packed, np.load(path, allow_pickle=False) as arrays:
        keys = {key.lower(): key for key in arrays}
        names = [*filter(None, ["X", named.label or "y", named.weight or keys.get("weights")])]
        for name in names:
            if name.lower() not in keys:
                raise HingecheckError(f"it has no array {name}, only {', '.join(arrays)}.")
            require_room(_entries(packed, keys[name.lower()]), 1)
        X, y, *weights = [arrays[keys[name.lower()]] for name in names]
    roles = zip(("coordinates", "labels", "weights"), names, strict=False)
    account = " ".join(f"The {role} are the array {name}." for role, name in roles)
    y = targets_in(y, targets)
    return LabelledData(X=numbers(X, "X"), y=y, weights=next(iter(weights), None), account=account)


def _entries(archive: zipfile.ZipFile, name: str) -> int:
    """Read from the array's header, so that nothing is unpacked. Long texts count as several."""
    with archive.open(f"{name}.npy") as file:
        first_version = npy.read_magic(file) == (1, 0)
        read_header = npy.read_array_header_1_0 if first_version else npy.read_array_header_2_0
        shape, _, dtype = read_header(file)
    return math.prod(shape) * math.ceil(dtype.itemsize / 16)


def _libsvm(lines: Iterable[str], targets: Targets) -> LabelledData:
    labels, values, columns, ends = Labels("", targets), array("d"), array("i"), array("i", [0])
    for number, line in enumerate(lines, 1):
        if words := line.partition("#")[0].split():
            cells = _pairs(words, number)
            require_room(len(values) + len(cells), max(cells, default=0))
            labels.add(words[0], number)
            columns.extend(cells)
            values.extend(cells.values())
            ends.append(len(values))
    y, last = labels.y(), int(np.max(columns, initial=0))
    X = csr_array(tuple(map(np.asarray, (values, columns, ends))), shape=(len(y), last + 1))
    # Indices start at 1, but at 0 in what scikit-learn writes. A precomputed kernel has the
    # number of the row at 0.
    serial = last > 0 and np.array_equal(X[:, [0]].toarray().ravel(), np.arange(len(y)) + 1)
    first = int(serial or np.min(columns, initial=1) > 0)
    account = (
        f"The label is the first word, {labels.meaning}. "
        f"The coordinates have the indices {first} to {last:,}."
    )
    if serial:
        account += " Left out: index 0, which numbers the rows, as in a precomputed kernel."
    return LabelledData(X=X[:, first:], y=y, weights=None, account=account)


def _pairs(words: list[str], line: int) -> dict[int, float]:
    with suppress(ValueError):
        pairs = [word.split(":") for word in words[1:] if not word.startswith("qid:")]
        cells = {int(index): float(value) for index, value in pairs}
        if len(cells) == len(pairs) and min(cells, default=0) >= 0 and ":" not in words[0]:
            return cells
    raise HingecheckError(
        f"line {line} is not a label and then index:value pairs, each index once."
    )
