"""The time and memory that certifying a fit takes, against LinearSVC fitting the same data.

    python benchmarks/certify.py [ROWS ...]

Each measurement runs in a process of its own. Memory is the peak, over time, of the sum over that
process and its children.
"""

import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil

COLUMNS = 20
LOAD = "import numpy as np; data = np.load('data.npz'); X, y = data['X'], data['y']; "
PEER = (
    "from sklearn.svm import LinearSVC; model = LinearSVC().fit(X, y); "
    "np.savez('fit.npz', w=model.coef_, b=model.intercept_)"
)
CERTIFY = (
    "import hingecheck; fit = np.load('fit.npz'); "
    "assert hingecheck.certify(X, y, 1, fit['w'], fit['b']).decided"
)
CHECK = (
    "-m hingecheck check sklearn.svm:LinearSVC --loss squared-hinge --bias penalised --C 1 --data"
)
JOBS = {
    "LinearSVC().fit": ["-c", LOAD + PEER],
    "certify": ["-c", LOAD + CERTIFY],
    "check --data data.npz": [*CHECK.split(), "data.npz"],
    "check --data data.csv": [*CHECK.split(), "data.csv"],
}


def write_data(folder, rows):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(rows, COLUMNS))
    y = np.sign(X @ rng.normal(size=COLUMNS) + 1 + 2 * rng.normal(size=rows))
    np.savez(folder / "data.npz", X=X, y=y)
    np.savetxt(folder / "data.csv", np.column_stack([X, y]), fmt="%.17g", delimiter=",")


def measure(arguments, folder):
    """Seconds, and megabytes."""
    started, peak = time.monotonic(), 0
    job = psutil.Popen([sys.executable, *arguments], cwd=folder, stdout=subprocess.DEVNULL)
    while job.poll() is None:
        with suppress(psutil.Error):
            family = [job, *job.children(recursive=True)]
            peak = max(peak, sum(process.memory_info().rss for process in family))
        time.sleep(0.1)
    if job.returncode:
        sys.exit(f"{arguments} ended with code {job.returncode}")
    return time.monotonic() - started, peak / 1e6


def main():
    print(f"{'rows':>9}  {'job':<22} {'seconds':>8} {'× peer':>7} {'MB':>6}")
    for rows in map(int, sys.argv[1:] or (100_000, 1_000_000)):
        with tempfile.TemporaryDirectory() as folder:
            write_data(Path(folder), rows)
            peer = None
            for name, arguments in JOBS.items():
                seconds, megabytes = measure(arguments, folder)
                peer = peer or seconds
                figures = f"{seconds:8.1f} {seconds / peer:7.1f} {megabytes:6.0f}"
                print(f"{rows:9,}  {name:<22} {figures}", flush=True)


if __name__ == "__main__":
    main()
