"""What grading a class costs, against checking each submission alone.

Every submission is the interior-point reference under a name of its own. It takes about 4 minutes.
"""

import argparse
import csv
import inspect
import os
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from hingecheck.checking import pipeline
from hingecheck.checking.options import Options
from hingecheck.reference import interior_point


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float  # the peak, over all of the run's processes together


def run(*words: object) -> Cost:
    argv = [sys.executable, "-P", "-m", "hingecheck", *map(str, words)]
    started, peak = time.perf_counter(), 0
    process = psutil.Popen(argv, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while True:
        with suppress(subprocess.TimeoutExpired, psutil.TimeoutExpired):
            if code := process.wait(0.2):
                sys.exit(f"{' '.join(argv)} exited with {code}")
            return Cost(time.perf_counter() - started, peak / 2**20)
        with suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(member.memory_info().rss for member in family))


def grade(root: Path, size: int, jobs: int) -> Cost:
    folder = Path(tempfile.mkdtemp(dir=root))
    (folder / "class").mkdir()
    for number in range(size):
        source = f"{inspect.getsource(interior_point)}\n# {number}\n"
        (folder / "class" / f"student{number}.py").write_text(source, encoding="utf-8")
    cost = run("grade", folder / "class", "--out", folder / "out", "--jobs", jobs)
    with (folder / "out" / "grades.csv").open(encoding="utf-8") as table:
        if [row["score"] for row in csv.DictReader(table)] != ["100"] * size:
            sys.exit("A correct submission did not get full marks.")
    print(f"grade {size}, --jobs {jobs}: {cost.seconds:.1f} s, {cost.megabytes:.0f} MB", flush=True)
    return cost


def own_seconds() -> float:
    """What the solver itself spends on the problems of a check, which no judge can save."""
    problems = {}
    pipeline.check(interior_point.fit, Options(most_rows=0), brackets=problems)
    started = time.process_time()
    for problem in problems:
        interior_point.fit(problem.X, problem.y, problem.C)
    return time.process_time() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=30, help="submissions in the class")
    parser.add_argument("--small", type=int, default=6, help="the class to compare memory with")
    parser.add_argument("--checks", type=int, default=3, help="lone checks to take the median of")
    asked = parser.parse_args()
    print(f"{os.cpu_count()} cores, Python {sys.version.split()[0]}")
    with tempfile.TemporaryDirectory() as name:
        root = Path(name)
        solver = root / "solver.py"
        solver.write_text(inspect.getsource(interior_point), encoding="utf-8")
        check = ("check", solver, "--most-rows", 0)  # the same problems as a grade's
        lone, own = (
            statistics.median(run(*check).seconds for _ in range(asked.checks)),
            own_seconds(),
        )
        print(f"a lone check: {lone:.2f} s, of which the solver computes {own:.2f} s", flush=True)
        small = grade(root, asked.small, 2)
        one, two = grade(root, asked.size, 1), grade(root, asked.size, 2)
    each = one.seconds / asked.size
    print(f"a submission at --jobs 1: {each:.2f} s, {each / lone:.2f} of a lone check")
    print(
        f"less the solver's own time: {each - own:.2f} s, {(each - own) / lone:.2f} of a lone check"
    )
    print(f"--jobs 2 against --jobs 1: {one.seconds / two.seconds:.2f} times as fast")
    print(f"memory at {asked.size} against {asked.small}: {two.megabytes / small.megabytes:.2f}")


if __name__ == "__main__":
    main()
