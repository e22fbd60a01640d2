"""LIBLINEAR's program: hingecheck check liblinear_svm.py --loss squared-hinge --bias penalised

`solver` is its -s. With 3 the loss is the hinge, and with 5 the penalty is --l1-ratio 1.
"""

import subprocess
import tempfile
from pathlib import Path


def fit(X, y, C, solver=1, tol=None):
    rows = (" ".join(f"{j}:{value:.17g}" for j, value in enumerate(x, 1)) for x in X)
    with tempfile.TemporaryDirectory() as folder:
        data, model = Path(folder, "data"), Path(folder, "model")
        data.write_text("".join(f"{label:g} {row}\n" for label, row in zip(y, rows, strict=True)))
        flags = ["-q", "-B", "1", "-s", str(solver), "-c", repr(C)]
        flags += ["-e", repr(tol)] if tol else []
        subprocess.run(["liblinear-train", *flags, data, model], check=True)
        head, _, weights = model.read_text().partition("\nw\n")
    # The first label of the model is the positive one.
    sign = 1 if "\nlabel 1 " in head else -1
    *w, b = (sign * float(weight) for weight in weights.split())
    return w, b
