"""What a verdict on data of real size costs, as a ratio to a peer that fits the same data.

    python benchmarks/certify.py [dense] [files] [sparse] [kernel]

Each job runs on one thread, in a process of its own. Its time is the CPU time of the call alone,
with that of the solver's process for a check. Its memory is the peak of the judging process, with
the interpreter and the data in it.
"""

import os

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import pickle
import resource
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from contextlib import chdir
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import psutil
from scipy import sparse

import hingecheck

GAMMA = 0.05
AS_LINEARSVC = {"loss": "squared-hinge", "bias": "penalised"}


def dense_data(rng):
    X = rng.normal(size=(1_000_000, 20))
    return X, np.sign(X @ rng.normal(size=20) + 1 + 2 * rng.normal(size=len(X)))


def sparse_data(rng, n=100_000):
    X = sparse.random_array((n, n), density=50 / n, format="csr", random_state=rng) / 4
    return X, np.sign(X @ rng.normal(size=n) + 0.3 * rng.normal(size=n))


def kernel_data(rng):
    X = rng.normal(size=(20_000, 20))
    return X, np.sign((X[:, :3] ** 2).sum(axis=1) - 2.4 + rng.normal(size=len(X)))


def linear_svc(**settings):
    from sklearn.svm import LinearSVC

    return LinearSVC(random_state=0, **settings)


def svc():
    from sklearn.svm import SVC

    return SVC(gamma=GAMMA)


def fit(model, X, y, _):
    model.fit(X, y)
    if not hasattr(model, "support_"):
        return {"w": model.coef_, "b": model.intercept_}
    alpha = np.zeros(len(y))
    alpha[model.support_] = np.abs(model.dual_coef_[0])
    return {"w": None, "b": model.intercept_, "alpha": alpha}


def certify(X, y, answer, *, right=True, C=1, **terms):
    certificate = hingecheck.certify(X, y, C, **answer, **terms)
    assert (certificate.decided, certificate.accepted) == (True, right), certificate


def check(solver, X, y, _, **terms):
    report = hingecheck.check(solver, data={"X": X, "y": y, "C": 1}, **terms)
    assert report.passed, report


def read(name, *_):
    from hingecheck.data.datafile import read

    read(Path(name))


def dual_ascent(X, y, C):
    """A solver with no b that gives α. LinearSVC gives none."""
    from scipy.optimize import Bounds, minimize

    def negated_dual(alpha):
        w = (alpha * y) @ X
        return w @ w / 2 - alpha.sum(), y * (X @ w) - 1

    found = minimize(negated_dual, 0 * y, jac=True, method="L-BFGS-B", bounds=Bounds(0, C))
    return (found.x * y) @ X, 0.0, found.x


def fit_the_dual(X, y, _):
    return dict(zip(("w", "b", "alpha"), dual_ascent(X, y, 1), strict=True))


def dense_jobs():
    yield "LinearSVC().fit", partial(fit, linear_svc())
    yield "certify, as the hinge: rejected", partial(certify, right=False)
    yield "certify, as LinearSVC's problem", partial(certify, **AS_LINEARSVC)
    yield "check, its fit included", partial(check, linear_svc(), **AS_LINEARSVC)


def file_jobs():
    yield "numpy.loadtxt", partial(load_text, "data.csv")
    yield "reading it for --data", partial(read, "data.csv")


def load_text(name, *_):
    np.loadtxt(name, delimiter=",")


def sparse_jobs():
    hinge = linear_svc(loss="hinge", fit_intercept=False, max_iter=10_000)
    yield "LinearSVC(loss='hinge').fit", partial(fit, hinge)
    yield "certify, with no α", partial(certify, bias="none")
    yield "a dual solver's fit", fit_the_dual
    yield "certify, from its α", partial(certify, bias="none")
    yield "certify, at twice its C: rejected", partial(certify, bias="none", C=2, right=False)
    yield "check, its fit included", partial(check, f"{__file__}:dual_ascent", bias="none")


def kernel_jobs():
    rbf = partial(certify, kernel="rbf", gamma=GAMMA)
    yield "SVC().fit", partial(fit, svc())
    yield "certify, from its α", rbf
    yield "certify, at twice its C: rejected", partial(rbf, C=2, right=False)
    yield "check, its fit included", partial(check, svc())


CASES = {
    "dense": (dense_data, dense_jobs),
    "files": (dense_data, file_jobs),
    "sparse": (sparse_data, sparse_jobs),
    "kernel": (kernel_data, kernel_jobs),
}


def write(case):
    X, y = CASES[case][0](np.random.default_rng(0))
    with Path("data.pickle").open("wb") as file:
        pickle.dump((X, y), file, protocol=5)
    if case == "files":
        np.savetxt("data.csv", np.column_stack([X, y]), fmt="%.6g", delimiter=",")
    return (X.data.nbytes + X.indices.nbytes if sparse.issparse(X) else X.nbytes) / 1e6


def measure(job, answer):
    """What the job returns, its CPU seconds, and the peak megabytes of this process."""
    with Path("data.pickle").open("rb") as file:
        X, y = pickle.load(file)
    started = cpu_seconds()
    found = job(X, y, answer)
    return found, cpu_seconds() - started, peak_megabytes()


def cpu_seconds():
    """With the descendants', since a solver's process is forked by a server that outlives it."""
    family = [psutil.Process(), *psutil.Process().children(recursive=True)]
    return sum(sum(member.cpu_times()[:4]) for member in family)


def peak_megabytes():
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6


def apart(function, *arguments):
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def main():
    print(f"{'':<7} {'job':<34} {'seconds':>8} {'× peer':>7} {'MB':>6} {'× X':>5}")
    for case in sys.argv[1:] or CASES:
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            size, peer, answer = apart(write, case), None, None
            for name, job in CASES[case][1]():
                found, seconds, megabytes = apart(measure, job, answer)
                peer, answer = peer or seconds, found or answer
                figures = (
                    f"{seconds:8.1f} {seconds / peer:7.2f} {megabytes:6.0f} {megabytes / size:5.1f}"
                )
                print(f"{case:<7} {name:<34} {figures}", flush=True)


if __name__ == "__main__":
    main()
