"""The user's own data: a CSV table, a file in LIBSVM's format, or an .npz archive."""

import csv
import re
import zipfile
from array import array
from collections.abc import Iterable
from itertools import chain, islice
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from hingecheck.errors import HingecheckError
from hingecheck.problems.cells import Labels
from hingecheck.problems.records import numbers, require_within_limits, signs
from hingecheck.problems.table import Table, read_table

_SAMPLE = 200  # lines from which the format is told
_LONGEST_LINE = 1 << 20
_LIBSVM_ROW = re.compile(r"\s*[-+.\w]+\s+(qid|\d+):[-+.\w]+(\s|$)")


def read(path: Path, label_column: str | None = None, weight_column: str | None = None) -> Table:
    try:
        if path.suffix.lower() == ".npz":
            return _archive(path, label_column, weight_column)
        with path.open(encoding="utf-8-sig", errors="backslashreplace") as file:
            lines = iter(lambda: file.readline(_LONGEST_LINE), "")
            sample = list(islice(lines, _SAMPLE))
            if any("\0" in line for line in sample):
                raise HingecheckError("it is not UTF-8 text. Unpack it, or save it as UTF-8 CSV.")
            if not any(map(_LIBSVM_ROW.match, sample)):
                return read_table(sample, lines, label_column, weight_column)
            if label_column or weight_column:
                raise HingecheckError("a file in LIBSVM's format has no columns to name.")
            return _libsvm(chain(sample, lines))
    except OSError as error:
        raise HingecheckError(f"Cannot read {path}: {error.strerror}.") from None
    except (ValueError, csv.Error, zipfile.BadZipFile) as error:
        raise HingecheckError(f"Cannot use {path}: {error}") from None


def _archive(path: Path, label_key: str | None, weight_key: str | None) -> Table:
    with zipfile.ZipFile(path) as packed, np.load(path, allow_pickle=False) as arrays:
        # X, y and the weights, at 8 bytes an entry. Checked before anything is unpacked.
        require_within_limits(sum(entry.file_size for entry in packed.infolist()) // 24, 1)
        keys = {key.lower(): key for key in arrays}
        names = "X", label_key or "y", weight_key or keys.get("weights")
        for name in filter(None, names):
            if name.lower() not in keys:
                raise HingecheckError(f"it has no array {name}, only {', '.join(arrays)}.")
        X, y, *weights = [arrays[keys[name.lower()]] for name in filter(None, names)]
    return {"X": numbers(X, "X"), "y": signs(y), "weights": next(iter(weights), None)}


def _libsvm(lines: Iterable[str]) -> Table:
    labels, values, columns, ends = Labels(), array("d"), array("i"), array("i", [0])
    width = 0
    for number, line in enumerate(lines, 1):
        if not (words := line.partition("#")[0].split()):
            continue
        try:
            pairs = [word.split(":") for word in words[1:] if not word.startswith("qid:")]
            cells = {int(index): float(value) for index, value in pairs}
            if len(cells) < len(pairs) or min(cells, default=0) < 0 or ":" in words[0]:
                raise ValueError
        except ValueError:
            form = "a label and then index:value pairs, each index once"
            raise HingecheckError(f"line {number} is not {form}.") from None
        width = max(width, max(cells, default=0))
        require_within_limits(len(ends), width)
        labels.add(words[0], number)
        columns.extend(cells)
        values.extend(cells.values())
        ends.append(len(values))
    # Indices start at 1, but at 0 in what scikit-learn writes.
    first = int(np.min(columns, initial=1))
    stored = np.asarray(values), np.asarray(columns) - first, np.asarray(ends)
    X = csr_array(stored, shape=(len(ends) - 1, width + 1 - first)).toarray()
    return {"X": numbers(X, "X"), "y": labels.signs(), "weights": None}
