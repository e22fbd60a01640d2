"""An exact solver with any set of slips, whose names are the words of `slips`."""

import numpy as np

from hingecheck.reference import smo

# What each does to the problem before it is solved, or to the answer afterwards.
BEFORE = {
    "double-c": lambda X, y, C: (X, y, 2 * C),
    "more-c": lambda X, y, C: (X, y, 1.05 * C),
    "mean-loss": lambda X, y, C: (X, y, C / len(y)),
    "last-row": lambda X, y, C: (X[:-1], y[:-1], C) if len(set(y[:-1])) > 1 else (X, y, C),
}
AFTER = {
    "negated-b": lambda w, b, n: (w, -b),
    "shifted-b": lambda w, b, n: (w, b + 0.01),
    "huge-b": lambda w, b, n: (w, b + 1000),
    "nan-b": lambda w, b, n: (w, np.nan),
    "rounded": lambda w, b, n: (w.round(2), b),
    "shrunk-w": lambda w, b, n: (0.99 * w, b),
    "crashes-on-five": lambda w, b, n: (w, b + 0 // (n - 5)),
}


def fit(X, y, C, slips=""):
    rows, slips = len(y), slips.split()
    for name in (name for name in BEFORE if name in slips):
        X, y, C = BEFORE[name](X, y, C)
    w, b, _ = smo.fit(X, y, C)
    for name in (name for name in AFTER if name in slips):
        w, b = AFTER[name](w, float(b), rows)
    return w, b
