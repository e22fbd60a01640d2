"""The cost of a check, and of the interior-point reference, as ratios to their peers.

python benchmarks/speed.py [--quick]
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time

os.environ["OMP_NUM_THREADS"] = "1"

import cvxpy as cp
import numpy as np
import psutil
from sklearn.svm import SVC

from hingecheck.reference import interior_point
from hingecheck.verdict.bracket import dual_bound, objective
from hingecheck.verdict.problem import Answer, Problem

NAIVE_PROPERTY = """
import cvxpy as cp, numpy as np
from hypothesis import HealthCheck, given, settings, strategies as st
from hypothesis.extra.numpy import arrays
from hingecheck.reference.interior_point import fit
from hingecheck.reference.primal import objective

@settings(max_examples=200, deadline=None, derandomize=True, suppress_health_check=[*HealthCheck])
@given(st.data(), st.integers(2, 30), st.integers(1, 5), st.sampled_from([0.1, 1, 10]))
def compare(data, n, d, C):
    X = data.draw(arrays(int, (n, d), elements=st.integers(-96, 96))) / 8
    y = np.append([-1, 1], data.draw(arrays(int, n - 2, elements=st.sampled_from([-1, 1]))))
    w, b = cp.Variable(d), cp.Variable()
    loss = cp.sum(cp.pos(1 - cp.multiply(y, X @ w + b)))
    minimum = cp.Problem(cp.Minimize(cp.sum_squares(w) / 2 + C * loss)).solve()
    assert objective(X, y, *fit(X, y, C)[:2], C) <= 1.1 * minimum + 0.01

compare()
"""


def seconds(work, repeats):
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - started)
    return statistics.median(times), result


def wall_and_cpu(argv):
    """A check's two processes work side by side, so its CPU time exceeds its wall time."""
    before = os.times()
    subprocess.run(argv, check=True, capture_output=True)
    _, _, user, system, wall = np.subtract(os.times(), before)
    return wall, user + system


def peak_megabytes(argv):
    """Of the whole process tree."""
    process, peak = psutil.Popen(argv, stdout=subprocess.DEVNULL), 0
    while process.poll() is None:
        try:
            tree = [process, *process.children(recursive=True)]
            peak = max(peak, sum(member.memory_info().rss for member in tree))
        except psutil.Error:
            continue
        time.sleep(0.02)
    return peak >> 20


def whole_check():
    check = [sys.executable, "-m", "hingecheck", "check", "hingecheck.reference.interior_point:fit"]
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        jobs = {
            "the naive property": [sys.executable, "-c", NAIVE_PROPERTY],
            "a check": check,
            "a check of the pool alone": [*check, "--most-rows", "0"],
        }
        # In turns, so that a change in the machine's load falls on each alike.
        turns = [[wall_and_cpu(argv) for argv in jobs.values()] for _ in range(5)]
        medians = np.median(turns, axis=0)
        for name, times in zip(jobs, medians, strict=True):
            (wall, cpu), ratios = times, times / medians[0]
            print(f"{name:27}{wall:.2f} s ({ratios[0]:.2f}), {cpu:.2f} CPU-s ({ratios[1]:.2f})")
        print(f"peak memory of a check {peak_megabytes(check)} MB")
        os.chdir(os.sep)


def clouds(n, d=20):
    rng = np.random.default_rng(0)
    y = rng.choice([-1.0, 1.0], n)
    return Problem(rng.normal(size=(n, d)) + y[:, None] / np.sqrt(d), y, 1)


def clarabel(problem):
    w, b = cp.Variable(problem.d), cp.Variable()
    loss = cp.sum(cp.pos(1 - cp.multiply(problem.y, problem.X @ w + b)))
    cp.Problem(cp.Minimize(cp.sum_squares(w) / 2 + problem.C * loss)).solve(solver=cp.CLARABEL)


def reference(problem):
    """Its time to a relative gap of 1e-8, which is then confirmed in exact arithmetic."""
    taken, found = seconds(
        lambda: interior_point.solve(problem.X, problem.y, problem.costs, gap=5e-9), 7
    )
    gap = float(objective(problem, Answer(*found)) / dual_bound(problem, found[2]) - 1)
    assert gap <= 1e-8
    print(f"n = {problem.n}: interior point {taken:.3f} s, certified gap {gap:.1e}")
    return taken


def large_problems():
    problem = clouds(10_000)
    ours = reference(problem)
    for name, work in {
        "cvxpy with Clarabel": lambda: clarabel(problem),
        "SVC": lambda: SVC(kernel="linear").fit(problem.X, problem.y),
    }.items():
        theirs = seconds(work, 3)[0]
        print(f"{name} {theirs:.2f} s: {theirs / ours:.1f} times as long")
    print(f"ten times the rows: {reference(clouds(100_000)) / ours:.1f} times as long")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="time the check alone")
    quick = parser.parse_args().quick
    whole_check()
    if not quick:
        large_problems()
