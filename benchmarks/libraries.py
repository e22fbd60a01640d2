"""Gate real libraries, and rebuild the tables in docs/libraries.md.

python benchmarks/libraries.py FOLDER [LIBRARY[/SOLVER] ...]

That page says what to install. FOLDER gets the compiled adapters, each library's results and its
reports for upstream. With names, only those are run again. Each wrong answer is confirmed
by cvxpy, on the model as its paper states it.
"""

import json
import math
import re
import subprocess
import sys
import tomllib
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path

import hingecheck
from hingecheck import Command
from hingecheck.problems.records import to_record

ROOT = Path(__file__).parents[1]
sys.path.append(str(ROOT / "tests"))
from gate_textbook import textbook_minimum

ADAPTERS, PAGE = ROOT / "examples/libraries", ROOT / "docs/libraries.md"
JARS = "/usr/share/java/weka.jar:/usr/share/java/gson.jar"
TIGHT, PATIENT = {"tol": 1e-8, "max_iter": 10**7}, {"tol": None, "max_iter": 10**4}
RBF = {"kernel": "rbf"}


@dataclass
class Solver:
    name: str
    target: object
    options: dict = field(default_factory=dict)
    tight: dict | str = ""  # the parameters, or the word after its command, that make it patient


def libraries(folder):
    """For each: its language, how to learn its version, how to build its adapter, its solvers."""

    def estimators(module, *names, tight=""):
        return [Solver(f"`{name}`", f"{module}:{name}", tight=tight) for name in names]

    def program(line, *models, tight="", **options):
        return [Solver(m, Command(line), {"model": m, **options}, tight) for m in models]

    def adapter(file, name, tight="", **options):
        return Solver(name, str(ADAPTERS / file), options, tight)

    libsvm = f"{sys.executable} -m hingecheck.solvers.libsvm"
    penalised = {"bias": "penalised", "loss": "squared-hinge"}
    weka = f"java -cp {JARS}:{folder} WekaSmo"
    return {
        "scikit-learn": (
            "Python, C++",
            "pip scikit-learn",
            "",
            estimators("sklearn.svm", "SVC", "NuSVC", "SVR", "NuSVR", "OneClassSVM")
            + estimators("sklearn.svm", "LinearSVC", "LinearSVR", tight=TIGHT)
            + estimators(
                "sklearn.linear_model",
                *("SGDClassifier", "SGDRegressor", "SGDOneClassSVM"),
                tight=PATIENT,
            ),
        ),
        "scikit-learn-intelex": (
            "Python, C++",
            "pip scikit-learn-intelex",
            "",
            estimators("sklearnex.svm", "SVC", "SVR", tight={"tol": 1e-6}),
        ),
        "LIBSVM": ("C++", "apt libsvm-tools", "", program(libsvm, "c-svc", "nu-svr", **RBF)),
        "LIBLINEAR": (
            "C++",
            "apt liblinear-tools",
            "",
            [adapter("liblinear_svm.py", "c-svc", {"solver": 2, "tol": 1e-8}, **penalised)],
        ),
        "OpenCV": (
            "C++",
            "pip opencv-python-headless",
            "",
            [adapter("opencv_svm.py", "c-svc", {"max_iter": 10**7})],
        ),
        "mlpack": (
            "C++",
            "pip mlpack",
            "",
            [adapter("mlpack_svm.py", "`linear_svm`", bias="penalised", accuracy="approximate")],
        ),
        "dlib": (
            "C++",
            "apt libdlib-dev",
            f"g++ -O1 {ADAPTERS}/dlib_svm.cpp -ldlib -lblas -o {folder}/dlib_svm",
            program(f"{folder}/dlib_svm", "c-svc", "svr", tight="1e-6"),
        ),
        "e1071": (
            "R, C++",
            "apt r-cran-e1071",
            "",
            program(f"Rscript {ADAPTERS}/e1071.R", "c-svc", "svr", "one-class", **RBF),
        ),
        "kernlab": (
            "R, C++",
            "apt r-cran-kernlab",
            "",
            program(f"Rscript {ADAPTERS}/kernlab.R", "c-svc", "nu-svc", "svr", **RBF),
        ),
        "Weka": (
            "Java",
            "apt weka",
            f"javac -cp {JARS} -d {folder} {ADAPTERS}/WekaSmo.java",
            program(weka, "c-svc", tight="1e-6"),
        ),
        "ml-svm": (
            "JavaScript",
            "npm ml-svm",
            "",
            program(f"node {ADAPTERS}/ml_svm.js", "c-svc", tight="500", accuracy="approximate"),
        ),
    }


def installed(where):
    registry, package = where.split()
    if registry == "pip":
        return version(package)
    command = {
        "apt": ["dpkg-query", "-Wf", "${source:Upstream-Version}", package],
        "npm": ["node", "-p", f"require('{package}/package.json').version"],
    }[registry]
    return subprocess.check_output(command, text=True).strip().partition("+")[0]


def gated(solver, folder):
    """At its defaults and then, if those block the other claims, with more patience."""
    target, options, found = solver.target, solver.options | {"library": True}, []
    stem = re.sub(r"\W+", "", solver.name)
    report = hingecheck.check(target, upstream=folder / f"{stem}.md", **options)
    if solver.tight and report["optimal"].failure:
        found = [confirmed(report["optimal"]) | {"loose": True}]
        if isinstance(target, Command):
            target = Command(f"{target.line} {solver.tight}")
        else:
            options["params"] = solver.tight
        report = hingecheck.check(target, upstream=folder / f"{stem}-patient.md", **options)
    if report["optimal"].failure:
        found = []  # so the defaults were not the cause
    found += [confirmed(claim) for claim in report.claims if claim.failure]
    held = sum(claim.outcome == "passed" for claim in report.claims)
    patience = solver.tight if target is not solver.target or "params" in options else ""
    return {"solver": solver.name, "held": held, "with": patience, "failures": found}


def confirmed(claim):
    failure = claim.failure
    seen = failure.message.splitlines()[0].split(". ")[0].rstrip(".:!") + "."
    if failure.better:
        own, least = (textbook_minimum(failure.problem, a) for a in (failure.answer, None))
        assert least + 1e-4 * abs(least) < own < math.inf, f"cvxpy does not confirm {claim.id}"
        seen = f"Objective {own:.4g}, minimum {round(least, 9) + 0.0:.4g}"
    return {"claim": claim.id, "input": written(failure.problem), "seen": seen}


def written(problem):
    record = to_record(problem)
    if kernel := record.pop("kernel", None):
        record["gamma"] = kernel["gamma"]
    params = record.pop("params", {})
    hidden = {"model", "scores", "question", *(() if problem.form.takes_c else ["C"])}
    if problem.n > 6:
        record = {"rows": problem.n} | {k: v for k, v in record.items() if k not in ("X", "y")}
    shown = {key: value for key, value in (record | params).items() if key not in hidden}
    return ", ".join(f"{key}={value}" for key, value in shown.items())


def tables(results, notes):
    solvers = ["| Library | Version | Language | Solver | Claims that hold | Failures |"]
    failures = ["| | Claim | Smallest input | What comes back | Verdict |"]
    solvers.append("|---" * 6 + "|")
    failures.append("|---" * 5 + "|")
    numbers = {}
    for library, result in results.items():
        for row in result["solvers"]:
            own = set()
            for failure in row["failures"]:
                note = verdict(notes.get(library, {}), row, failure)
                if (library, note) not in numbers:
                    numbers[library, note] = number = len(numbers) + 1
                    cells = f"`{failure['claim']}`", f"`{failure['input']}`", failure["seen"], note
                    failures.append(f"| {number} | {' | '.join(cells)} |")
                own.add(numbers[library, note])
            cells = library, result["version"], result["language"], row["solver"], str(row["held"])
            listed = ", ".join(map(str, sorted(own))) or "None"
            solvers.append(f"| {' | '.join(cells)} | {listed} |")
    return {"solvers": solvers, "failures": failures}


def verdict(notes, row, failure):
    if failure.get("loose"):
        told = row["with"]
        told = ", ".join(f"{k}={v}" for k, v in told.items()) if isinstance(told, dict) else told
        return f"Loose default: {row['solver']} is optimal with `{told}`."
    claim, solver = failure["claim"], row["solver"].strip("`")
    return notes.get(f"{solver} {claim}") or notes.get(claim) or f"Not yet examined ({claim})."


def main(folder, *names):
    folder, results = Path(folder).absolute(), {}
    for library, (language, where, build, solvers) in libraries(folder).items():
        (own := folder / library).mkdir(parents=True, exist_ok=True)
        stored = own / "result.json"
        rows = json.loads(stored.read_text())["solvers"] if stored.exists() else []
        rows = {row["solver"]: row for row in rows}
        due = [s for s in solvers if {library, f"{library}/{s.name.strip('`')}"} & {*names}]
        if due := due if names else solvers:
            subprocess.run(build or "true", shell=True, check=True)
            rows |= {solver.name: gated(solver, own) for solver in due}
            rows = [rows[solver.name] for solver in solvers if solver.name in rows]
            result = {"version": installed(where), "language": language, "solvers": rows}
            stored.write_text(json.dumps(result))
            print(library, [row["held"] for row in rows], flush=True)
        if stored.exists():
            results[library] = json.loads(stored.read_text())
    notes = tomllib.loads(Path(__file__).with_suffix(".toml").read_text())
    page = PAGE.read_text()
    for name, lines in tables(results, notes).items():
        start, end = page.index(f"<!-- {name} -->"), page.index(f"<!-- end of {name} -->")
        page = f"{page[:start]}<!-- {name} -->\n" + "\n".join(lines) + f"\n{page[end:]}"
    PAGE.write_text(page)


if __name__ == "__main__":
    main(*sys.argv[1:])
