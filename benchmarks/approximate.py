"""Does `--accuracy approximate` pass honest iterative solvers, and fail the others?

python benchmarks/approximate.py [--seeds 5]
"""

import argparse
import os
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

os.environ["OMP_NUM_THREADS"] = "1"

import hingecheck

PLANTED = Path(__file__).parents[1] / "tests" / "planted"
SOLVERS = {
    "simplified SMO, 50 quiet passes": "iterative.py:simplified_smo",
    "subgradient, step 1/√t, best of 10,000": "iterative.py:shrinking_steps",
    "Pegasos, averaged, 20,000 steps": "iterative.py:pegasos",
    "subgradient, step 0.001, 1,000 steps": "wrong.py:few_descent_steps",
    "exact, b penalised": "wrong.py:penalised_b",
    "exact, b averaged": "wrong.py:averaged_b",
    "Pegasos that shrinks w only on a violation": "wrong.py:shrinks_only_on_a_violation",
}


def verdict(solver, seed):
    report = hingecheck.check(f"{PLANTED / solver}", accuracy="approximate", seed=seed)
    print(".", end="", file=sys.stderr, flush=True)
    causes = ", ".join(diagnosis.id for diagnosis in report.diagnoses) or "no diagnosis"
    return "passed" if report.passed else f"failed ({causes})"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=5)
    seeds = range(parser.parse_args().seeds)
    with ProcessPoolExecutor() as pool:
        for name, solver in SOLVERS.items():
            verdicts = Counter(pool.map(verdict, [solver] * len(seeds), seeds))
            print(f"{name:42}{dict(verdicts)}", flush=True)


if __name__ == "__main__":
    main()
