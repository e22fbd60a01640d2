"""Does a long search hunt down the stopping tolerance of a correct solver?

python benchmarks/search.py [--seconds 600] [--seed 0]
"""

import argparse
import sys
from pathlib import Path

from sklearn.svm import SVC

import hingecheck

RIGHT = Path(__file__).parents[1] / "tests" / "planted" / "right.py"
SOLVERS = {
    "default SVC": SVC(kernel="linear"),
    "Clarabel": f"{RIGHT}:clarabel",
    "the reference": "hingecheck.reference.interior_point:fit",
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=600, help="for each solver")
    parser.add_argument("--seed", type=int, default=0)
    asked, failed = parser.parse_args(), False
    for name, solver in SOLVERS.items():
        report = hingecheck.check(solver, search=asked.seconds, seed=asked.seed)
        print(f"{name:15}{report.verdict}  {report['search'].reach}", flush=True)
        if not report.passed:
            print(report)
            failed = True
    sys.exit(failed)


if __name__ == "__main__":
    main()
