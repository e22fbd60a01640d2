"""hingecheck, otter-grader and nbgrader on one homework, with the same right and wrong work.

python -m venv /tmp/peers && /tmp/peers/bin/pip install otter-grader nbgrader ipykernel numpy
python benchmarks/graders.py /tmp/peers
"""

import argparse
import ast
import csv
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import nbformat
from nbformat.v4 import new_code_cell, new_notebook, new_raw_cell

SOLUTION = Path(__file__).parents[1] / "examples/solution/hw2_solution.py"
SOURCE = SOLUTION.read_text()
FUNCTIONS = {
    node.name: "\n".join([*SOURCE.splitlines()[node.lineno - 1 : node.end_lineno + 1]])
    for node in ast.parse(SOURCE).body
    if isinstance(node, ast.FunctionDef)
}
POINTS, IMPORTS = 10, "import numpy as np"

# The peers' tests, as a careful instructor writes them: many seeded shapes, real numbers that miss
# the kink, a tolerance, no writing to the inputs, and the failing input in the message.
CASES = """\
def cases():
    rng = np.random.default_rng(0)
    for _ in range(40):
        n, d = rng.integers(1, 9, size=2)
        X, y, w = rng.normal(size=(n, d)), rng.choice([-1, 1], n), rng.normal(size=d)
        yield X, y, w, rng.normal(), rng.uniform(0.1, 1)
def same(function, right, *given, may_write=False):
    copies = [np.copy(each) if np.ndim(each) else each for each in given]
    found = function(*copies)
    for mine, theirs in zip(found, right) if isinstance(right, tuple) else [(found, right)]:
        np.testing.assert_allclose(mine, theirs, 1e-6, 1e-9, err_msg=f"on {given}")
    assert may_write or all(map(np.array_equal, given, copies)), "It changed an argument."\
"""
TESTS = {
    "objective": """\
for X, y, w, b, lam in cases():
    right = np.maximum(0, 1 - y * (X @ w + b)).mean() + lam / 2 * w @ w
    same(objective, right, X, y, w, b, lam)""",
    "gradient": """\
for X, y, w, b, lam in cases():
    pull = y * (y * (X @ w + b) < 1) / len(y)
    same(gradient, (lam * w - pull @ X, -pull.sum()), X, y, w, b, lam)""",
    "pegasos_step": """\
for t, (X, y, w, b, lam) in enumerate(cases(), 1):
    right = w - (lam * w - (y[0] * (X[0] @ w) < 1) * y[0] * X[0]) / (lam * t)
    same(pegasos_step, right, X[0], y[0], w, lam, t, may_write=True)""",
    "rbf_kernel": """\
for X, y, w, b, gamma in cases():
    Z = np.vstack([X[::-1] / 2, w])
    same(rbf_kernel, np.exp(-gamma * ((X[:, None] - Z) ** 2).sum(axis=2)), X, Z, gamma)""",
}

# Each submission is the solution with one edit.
STEP = "return w - (lam * w - (label * (x @ w) < 1) * label * x) / (lam * t)"
SQUARES = "((X[:, None] - Z[None]) ** 2).sum(axis=2)"
RIGHT = {
    "the_solution": ("", ""),
    "other_subgradient": ("< 1)", "<= 1)"),
    "half_at_the_kink": ("(y * (X @ w + b) < 1)", "np.heaviside(1 - y * (X @ w + b), 0.5)"),
    "lists": ("lam * w - pull @ X, -pull.sum()", "[list(lam * w - pull @ X), -float(sum(pull))]"),
    "expanded_square": (SQUARES, "((X * X).sum(1)[:, None] - 2 * X @ Z.T + (Z * Z).sum(1))"),
    "step_in_place": (STEP, STEP.replace("return w - ", "w -= ") + "\n    return w"),
    "broken_demo": (IMPORTS, f"{IMPORTS}\nnp.loadtxt('absent.csv')"),
}
WRONG = {
    "summed": (".mean()", ".sum()"),
    "no_half": ("lam / 2 * w @ w", "lam * w @ w"),
    "norm_not_squared": ("lam / 2 * w @ w", "lam / 2 * np.linalg.norm(w)"),
    "b_outside": ("1 - y * (X @ w + b))", "1 - y * (X @ w) + b)"),
    "penalised_bias": ("-pull.sum()", "lam * b - pull.sum()"),
    "perceptron_threshold": ("(X @ w + b) < 1", "(X @ w + b) < 0"),
    "not_averaged": (" / len(y)", ""),
    "scales_w_in_place": ("return lam * w - pull", "w *= lam\n    return w - pull"),
    "nan_at_the_kink": ("(y * (X @ w + b) < 1)", "np.maximum(0, s := 1 - y * (X @ w + b)) / s"),
    "shrinks_only_on_violation": (STEP, f"{STEP} if label * (x @ w) < 1 else w"),
    "step_without_lam": ("/ (lam * t)", "/ t"),
    "distance_not_squared": (SQUARES, f"np.sqrt({SQUARES})"),
    "transposed": (".sum(axis=2))", ".sum(axis=2)).T"),
}
SUBMISSIONS = RIGHT | WRONG
OTTER = """\
import json, sys
from otter.api import grade_submission
totals = {file: grade_submission(file, sys.argv[1], quiet=True).total for file in sys.argv[2:]}
json.dump(totals, open("totals.json", "w"))
"""


def run(folder, *command, peers=None):
    """The seconds that it takes. Jupyter's settings and keys stay in the folder."""
    env = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    if peers:
        env |= {"PATH": f"{peers / 'bin'}{os.pathsep}{env['PATH']}", "HOME": str(folder)}
    started = time.monotonic()
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{command[:3]} failed.\n{done.stdout}\n{done.stderr}")
    return time.monotonic() - started


def save(cells, file):
    file.parent.mkdir(parents=True, exist_ok=True)
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    nbformat.write(new_notebook(cells=cells, metadata={"kernelspec": kernel}), file)


def hand_in(starter, name, file):
    """The tool's own starter, filled in."""
    notebook, (right, edited) = nbformat.read(starter, 4), SUBMISSIONS[name]
    assert right in SOURCE
    for cell in notebook.cells:
        for first, code in {IMPORTS: IMPORTS, **{f"def {f}(": FUNCTIONS[f] for f in TESTS}}.items():
            if cell.source.startswith(first):
                cell.source = code.replace(right, edited)
    file.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(notebook, file)


def lines(*texts):
    return sum(len(text.strip().splitlines()) for text in texts)


def by_hingecheck(folder, names, _):
    save(list(map(new_code_cell, [IMPORTS, *FUNCTIONS.values()])), folder / "starter.ipynb")
    command = (sys.executable, "-m", "hingecheck")
    run(folder, *command, "init", "hw", "--from", SOLUTION)
    for name in names:
        hand_in(folder / "starter.ipynb", name, folder / f"class/{name}.ipynb")
    grading = ("grade", "class", "--assignment", "hw", "--out", "grades", "--jobs", "1")
    seconds = run(folder, *command, *grading)
    rows = list(csv.DictReader((folder / "grades/grades.csv").read_text("utf-8-sig").splitlines()))
    explained = sum(bool(row["diagnoses"]) for row in rows if row["student"] in WRONG)
    return 0, {row["student"]: float(row["score"]) for row in rows}, explained, seconds


def by_otter(folder, names, peers):
    config = "# ASSIGNMENT CONFIG\ngenerate: true\nexport_cell: false"
    cells = [new_raw_cell(config), new_code_cell(IMPORTS)]
    for name, code in FUNCTIONS.items():
        cells += [
            new_raw_cell(f"# BEGIN QUESTION\nname: {name}\npoints: {POINTS}"),
            new_raw_cell("# BEGIN SOLUTION"),
            new_code_cell(code.replace("###", "#")),
            *map(new_raw_cell, ("# END SOLUTION", "# BEGIN TESTS")),
            new_code_cell(f"# HIDDEN\n{CASES}\n{TESTS[name]}"),
            *map(new_raw_cell, ("# END TESTS", "# END QUESTION")),
        ]
    save(cells, folder / "hw.ipynb")
    run(folder, "otter", "assign", "hw.ipynb", "dist", "--no-run-tests", "--no-pdfs", peers=peers)
    files = {name: folder / f"class/{name}/hw.ipynb" for name in names}
    for name, file in files.items():
        hand_in(folder / "dist/student/hw.ipynb", name, file)
    grader = next((folder / "dist/autograder").glob("*.zip"))
    seconds = run(folder, "python", "-c", OTTER, grader, *files.values(), peers=peers)
    totals = json.loads((folder / "totals.json").read_text())
    written = lines(CASES, *TESTS.values(), *(c.source for c in cells if c.cell_type == "raw"))
    return written, {name: totals[str(file)] for name, file in files.items()}, 0, seconds


def by_nbgrader(folder, names, peers):
    def cell(code, name, **kind):
        plain = {"grade": False, "solution": False, "locked": False, "schema_version": 3}
        return new_code_cell(code, metadata={"nbgrader": plain | kind | {"grade_id": name}})

    cells = [new_code_cell(IMPORTS)]
    for name, code in FUNCTIONS.items():
        hidden = f"### BEGIN HIDDEN TESTS\n{CASES}\n{TESTS[name]}\n### END HIDDEN TESTS"
        cells.append(cell(code, name, solution=True))
        cells.append(cell(hidden, f"test_{name}", grade=True, locked=True, points=POINTS))
    save(cells, folder / "source/hw/hw.ipynb")
    (folder / "nbgrader_config.py").write_text("c.CourseDirectory.course_id = 'svm'")
    run(folder, "nbgrader", "generate_assignment", "hw", peers=peers)
    for name in names:
        hand_in(folder / "release/hw/hw.ipynb", name, folder / f"submitted/{name}/hw/hw.ipynb")
    seconds = sum(
        run(folder, "nbgrader", *step, peers=peers)
        for step in (("autograde", "hw"), ("generate_feedback", "hw"), ("export",))
    )
    rows = csv.DictReader((folder / "grades.csv").read_text().splitlines())
    scores = {row["student_id"]: float(row["score"]) for row in rows}
    return lines(CASES, *TESTS.values()) + 2 * len(TESTS), scores, 0, seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peers", type=Path, help="a venv with otter-grader and nbgrader")
    parser.add_argument("--only", nargs="+", choices=SUBMISSIONS, default=list(SUBMISSIONS))
    asked, full = parser.parse_args(), POINTS * len(TESTS)
    print("| Grader | Instructor's lines | Right work failed | Wrong work passed |", end=" ")
    print("Mistakes explained | Seconds |\n|---|---|---|---|---|---|")
    graders = {"hingecheck": by_hingecheck, "otter-grader": by_otter, "nbgrader": by_nbgrader}
    for title, grader in graders.items():
        with tempfile.TemporaryDirectory() as folder:
            written, scores, explained, seconds = grader(
                Path(folder), asked.only, asked.peers.absolute()
            )
        failed = [name for name in asked.only if name in RIGHT and scores[name] < full]
        passed = [name for name in asked.only if name in WRONG and scores[name] == full]
        right, wrong = (len(kind.keys() & asked.only) for kind in (RIGHT, WRONG))
        counts = [
            f"{len(failed)} of {right}",
            f"{len(passed)} of {wrong}",
            f"{explained} of {wrong}",
        ]
        print(f"| {title} | {written} | {' | '.join(counts)} | {seconds:.0f} |", *failed, *passed)


if __name__ == "__main__":
    main()
