"""What a submission in a class costs, against one naive property, and what confinement adds.

python benchmarks/grading.py [--size 30] [--rounds 3] [--memory 1000]

Every submission is the interior-point reference under a name of its own.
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
from speed import NAIVE_PROPERTY

from hingecheck.reference import interior_point

HINGECHECK = (sys.executable, "-P", "-m", "hingecheck")
# The reference is out of a submission's reach, so this one stands alone.
SOLVER = inspect.getsource(interior_point).replace(
    "from hingecheck.reference import Array", "Array = np.ndarray"
)
HINGE = "def hinge(t):\n    return (1 - t) * (t < 1)\n"
ONLY_HINGE = 'schema = 2\ntitle = "Hinge"\nsolver.points = 0\nexercises.hinge.points = 100\n'


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float  # the peak, over all of the run's processes together


def run(*words: object) -> Cost:
    argv = list(map(str, words))
    started, peak = time.perf_counter(), 0
    process = psutil.Popen(argv, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while True:
        with suppress(subprocess.TimeoutExpired, psutil.TimeoutExpired):
            if code := process.wait(0.5):
                sys.exit(f"{' '.join(argv)} exited with {code}")
            return Cost(time.perf_counter() - started, peak / 2**20)
        with suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(member.memory_info().rss for member in family))


def grade(source: str, size: int, *flags: object) -> Cost:
    with tempfile.TemporaryDirectory() as name:
        work, out = Path(name, "class"), Path(name, "out")
        work.mkdir()
        for number in range(size):
            (work / f"student{number}.py").write_text(f"{source}\n# {number}\n", encoding="utf-8")
        cost = run(*HINGECHECK, "grade", work, "--out", out, *flags)
        with (out / "grades.csv").open(encoding="utf-8-sig") as table:
            if [row["score"] for row in csv.DictReader(table)] != ["100"] * size:
                sys.exit("A correct submission did not get full marks.")
    return cost


def times(size: int, rounds: int) -> None:
    """The jobs take turns, so that a change in the machine's load falls on them all."""
    jobs = {
        "naive": lambda: run(sys.executable, "-c", NAIVE_PROPERTY),
        "confined": lambda: grade(SOLVER, size, "--jobs", 1),
        "unconfined": lambda: grade(SOLVER, size, "--jobs", 1, "--no-sandbox"),
        "two jobs": lambda: grade(SOLVER, size, "--jobs", 2),
    }
    taken = [[job().seconds for job in jobs.values()] for _ in range(rounds)]
    naive, confined, unconfined, two = map(statistics.median, zip(*taken, strict=True))
    each = confined / size
    print(f"one naive property: {naive:.2f} s")
    print(f"one of {size}, confined, at --jobs 1: {each:.2f} s, {each / naive:.2f} of that")
    print(f"confinement adds {confined / unconfined - 1:.1%}")
    print(f"--jobs 2 is {confined / two:.2f} times as fast")


def memory(size: int) -> None:
    """On one quick exercise, so that a large class takes minutes."""
    with tempfile.TemporaryDirectory() as name:
        (assignment := Path(name, "assignment.toml")).write_text(ONLY_HINGE)
        small, large = (
            grade(HINGE, count, "--jobs", 2, "--assignment", assignment).megabytes
            for count in (size // 10, size)
        )
    print(f"memory: {large:.0f} MB for {size}, {large / small:.2f} times that for {size // 10}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=30, help="submissions in the timed class")
    parser.add_argument("--rounds", type=int, default=3, help="runs to take the median of")
    parser.add_argument("--memory", type=int, default=1000, help="the larger class, or 0 for none")
    asked = parser.parse_args()
    print(f"{os.cpu_count()} cores, Python {sys.version.split()[0]}")
    times(asked.size, asked.rounds)
    if asked.memory:
        memory(asked.memory)


if __name__ == "__main__":
    main()
