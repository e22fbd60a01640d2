"""Write a working assignment for a course on quadratic programs, SMO or subgradients."""

import secrets
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import jinja2

from hingecheck.checking.approximate import MEDIAN, NINETIETH
from hingecheck.errors import HingecheckError
from hingecheck.files import write
from hingecheck.grading import assignment
from hingecheck.grading.assignment import PRIVATE_FILE, PUBLIC_FILE, Assignment
from hingecheck.solvers.worker.exercises import EXERCISES
from hingecheck.verdict.formulation import STANDARD, Formulation

_SVM_LIBRARIES = [
    "sklearn.svm",
    "sklearn.linear_model",
    "libsvm",
    "liblinear",
    "hingecheck.reference",
]
_OPTIMISERS = ["cvxpy", "cvxopt", "qpsolvers", "quadprog", "scipy.optimize"]
PRESETS: dict[str, dict[str, Any]] = {
    "qp": {
        "title": "A soft-margin SVM as a quadratic program",
        "accuracy": "standard",
        "forbidden": _SVM_LIBRARIES,
        "exercises": {},
        "call_seconds": 10,
    },
    "smo": {
        "title": "A soft-margin SVM by sequential minimal optimisation",
        "accuracy": "standard",
        "forbidden": _SVM_LIBRARIES + _OPTIMISERS,
        "exercises": {},
        "call_seconds": 60,  # on one seed in a hundred, some problem takes over 600,000 steps
    },
    "subgradient": {
        "title": "A soft-margin SVM by subgradient descent",
        "accuracy": "approximate",
        "forbidden": _SVM_LIBRARIES + _OPTIMISERS,
        "exercises": {"hinge": 10, "objective": 10, "subgradient": 20},
        "call_seconds": 10,
    },
}

# For each exercise: the name that the starter gives its function, and what it returns.
_TASKS = {
    "hinge": ("hinge", "max(0, 1 − t), for each entry of t"),
    "zero-one": ("zero_one", "1 for each entry of t that is negative, and 0 for a positive one"),
    "objective": ("objective", "½‖w‖² + C·Σ max(0, 1 − y(w·x + b))"),
    "subgradient": ("subgradient", "(g_w, g_b), any subgradient of the objective at (w, b)"),
    "loo-bound": ("loo_bound", "the bound that the support vectors put on the leave-one-out error"),
    "zero-one-minimum": ("best_zero_one", "a (w, b) in the plane that misclassifies fewest rows"),
    "squared-fit": ("squared_fit", "a (w, b) that minimises Σ (1 − y(w·x + b))²"),
}


def write_assignment(folder: Path, preset: str | None) -> Iterator[tuple[Path, str]]:
    """Write the files that are missing, to match the assignment file, and say what each is."""
    name = (preset or "qp").lower()
    if name not in PRESETS:
        raise HingecheckError(f"--preset is one of {', '.join(PRESETS)}, not {preset!r}.")
    if preset and (folder / PUBLIC_FILE).exists() and assignment.read(folder).preset != name:
        raise HingecheckError(f"{folder} already holds an assignment with another preset.")

    def written(file: str, template: str, remark: str, **context: Any) -> tuple[Path, str]:
        if (folder / file).exists():
            return folder / file, "was there already, and is unchanged"
        write(folder / file, render_text(template, **context))
        return folder / file, remark

    yield written(PUBLIC_FILE, "assignment.toml.j2", "hand it out", preset=name, **PRESETS[name])
    terms = assignment.read(folder)
    context = _context(terms)
    starter = Path(terms.solver.file).with_suffix(".py").name
    yield written(starter, "starter.py.j2", "hand it out", **context)
    yield written("handout.md", "handout.md.j2", "hand it out", **context)
    remark = "the grading seed; keep it to yourself"
    yield written(PRIVATE_FILE, "private.toml.j2", remark, seed=secrets.randbits(52))


def render_text(template: str, **context: Any) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    return environment.get_template(template).render(context)


def _call(function: str, *arguments: str) -> str:
    return f"{function}({', '.join(arguments)})"


def _context(terms: Assignment) -> dict[str, Any]:
    solver = terms.solver
    form = Formulation(solver.loss, solver.bias)
    tasks = [
        {
            "call": _call(exercise.function or _TASKS[name][0], *EXERCISES[name].arguments),
            "returns": _TASKS[name][1],
            "points": exercise.points,
        }
        for name, exercise in terms.exercises.items()
    ]
    cost = solver.cost_name or ("lam" if solver.objective.takes_lambda else "C")
    answer = {"b-first": "(b, w)", "b-last": "w, with b as its last entry"}
    returns = next((answer[word] for word in solver.conventions if word in answer), "(w, b)")
    return {
        "terms": terms,
        "solver": solver,
        "form": form,
        "call": _call(solver.name or "fit", "X", "y", cost, *solver.params),
        "cost": cost,
        "returns": returns,
        "tasks": tasks,
        "limits": (f"{MEDIAN:.0%}", f"{NINETIETH:.0%}"),
        # The settings that the handout recommends are known to pass only on the preset's terms.
        "advise": form == STANDARD and solver.accuracy == PRESETS[terms.preset]["accuracy"],
    }
