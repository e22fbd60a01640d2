"""How often does each kind of test fail a correct solver?

python benchmarks/false_alarms.py [--seeds 10] [--wider | --family]

It takes about 25 minutes of CPU. For a quick look: --seeds 1, or --family --seeds 1
"""

import argparse
import contextlib
import io
import os
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import product
from pathlib import Path

os.environ["OMP_NUM_THREADS"] = "1"

import numpy as np
import peers
from sklearn.svm import SVC

import hingecheck
from hingecheck.problems.wider import ladder
from hingecheck.solvers import protocol
from hingecheck.verdict.problem import Problem
from hingecheck.worker.adapter import Adapter
from hingecheck.worker.setup import Objective, Setup

sys.path.append(str(Path(__file__).parents[1] / "tests" / "planted"))
import right
from relatives import FAMILY

SOLVERS = {name: getattr(right, name) for name in right.NAMES} | {"SVC": SVC(kernel="linear")}
ESTIMATOR_CHECK_SEEDS = 3  # its data is fixed, so a seed changes only the solver's own choices


def as_function(solver, X, y, C):
    problem = Problem(X, y, C)
    with contextlib.redirect_stdout(io.StringIO()):
        message = Adapter(solver, Setup()).fit(protocol.request(problem, Objective.C_SUM))
    answer = protocol.reply(message, "", problem, Objective.C_SUM).answer
    return answer.w, answer.b


def run_seed(seed):
    runs, alarms, most_calls = Counter(), Counter(), 0
    for name, solver in SOLVERS.items():
        report = hingecheck.check(solver, seed=seed)
        most_calls = max(most_calls, report.solver_calls)
        verdicts = {"hingecheck": report.passed and not report.diagnoses}
        if not report.passed:
            print(report, flush=True)
        np.random.seed(seed)
        for peer in peers.PEERS:
            if peer != "check_estimator" or seed < ESTIMATOR_CHECK_SEEDS:
                verdicts[peer] = peers.passes(peer, partial(as_function, solver), seed, seconds=60)
        for test, passed in verdicts.items():
            runs[test] += 1
            alarms[test, name] += not passed
    return runs, alarms, most_calls


def run_binary(seeds, jobs):
    runs, alarms, calls = Counter(), Counter(), 0
    with ProcessPoolExecutor(jobs) as pool:
        for done, (ran, alarmed, most) in enumerate(pool.map(run_seed, range(seeds)), 1):
            runs, alarms, calls = runs + ran, alarms + alarmed, max(calls, most)
            print(f"{len(SOLVERS)} solvers, {done} seeds, at most {calls} calls a check")
            for test, count in runs.items():
                failed = {name: times for (which, name), times in alarms.items() if which == test}
                print(f"{test:24}{sum(failed.values()):5} of {count}  {failed or ''}", flush=True)


def run_wider(seeds):
    """SVC on the wider problems of every seed, in one process. It stops at a false alarm."""
    clouds = (cloud.problem() for seed in range(seeds) for cloud in ladder(seed))
    problems = [{"X": problem.X, "y": problem.y, "C": problem.C} for problem in clouds]
    report = hingecheck.check(SOLVERS["SVC"], problems=problems, claims="wider-problems")
    accepted = report["wider-problems"].checked - len(report.failures)
    print(f"SVC on the wider problems: {accepted} of {len(problems)} accepted", flush=True)
    if not report.passed:
        print(report, flush=True)


def run_member(seeds, name):
    """Whether scikit-learn's solver and the plain one fail, and the planted fault does."""
    member, counts = FAMILY[name], Counter()
    solvers = {
        "stock": (member.stock, member.terms),
        "plain": (member.right, member.declared),
        "planted": (member.wrong, member.declared),
    }
    for seed, (kind, (solver, options)) in product(range(seeds), solvers.items()):
        report = hingecheck.check(solver, seed=seed, **options)
        counts[kind] += report.exit_code == 1 if kind == "planted" else not report.passed
        if kind != "planted":
            counts["fits"] += report.solver_calls
            if not report.passed:
                print(report, flush=True)
    cells = "".join(f"{f'{counts[kind]} of {seeds}':>14}" for kind in solvers)
    return f"{name:16}{cells}{counts['fits']:>14,}"


def run_family(seeds, jobs):
    headings = ("stock failed", "plain failed", "fault caught", "correct fits")
    print(" " * 16 + "".join(f"{heading:>14}" for heading in headings), flush=True)
    with ProcessPoolExecutor(jobs) as pool:
        for line in pool.map(partial(run_member, seeds), FAMILY):
            print(line, flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--wider", action="store_true", help="pose the wider problems alone")
    parser.add_argument("--family", action="store_true", help="check the other models alone")
    asked = parser.parse_args()
    if asked.family:
        run_family(asked.seeds, asked.jobs)
    elif asked.wider:
        run_wider(asked.seeds)
    else:  # each part gets as many seeds as it can afford
        run_wider(10 * asked.seeds)
        run_binary(asked.seeds, asked.jobs)
        run_family(max(asked.seeds // 5, 1), asked.jobs)


if __name__ == "__main__":
    main()
