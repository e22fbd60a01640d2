"""Write a working assignment for a course on quadratic programs, SMO or subgradients."""

import secrets
from collections.abc import Iterator
from pathlib import Path

import jinja2

from hingecheck.checking.approximate import MEDIAN, NINETIETH
from hingecheck.claims import catalogue
from hingecheck.errors import HingecheckError
from hingecheck.files import write
from hingecheck.grading import assignment
from hingecheck.grading.assignment import PRIVATE_FILE, PUBLIC_FILE, Assignment, Rubric
from hingecheck.solvers.setup import Convention
from hingecheck.verdict.formulation import STANDARD

_SVM_LIBRARIES = [
    "sklearn.svm",
    "sklearn.linear_model",
    "libsvm",
    "liblinear",
    "hingecheck.reference",
]
_OPTIMISERS = ["cvxpy", "cvxopt", "qpsolvers", "quadprog", "scipy.optimize"]
PRESETS: dict[str, dict[str, object]] = {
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


def write_assignment(folder: Path, preset: str | None) -> Iterator[tuple[Path, str]]:
    """Write the files that are missing, to match the assignment file, and say what each is."""
    name = (preset or "qp").lower()
    if name not in PRESETS:
        raise HingecheckError(f"--preset is one of {', '.join(PRESETS)}, not {preset!r}.")
    if preset and (folder / PUBLIC_FILE).exists() and assignment.read(folder).preset != name:
        raise HingecheckError(f"{folder} already holds an assignment with another preset.")

    def written(file: str, template: str, remark: str, **context: object) -> tuple[Path, str]:
        if (folder / file).exists():
            return folder / file, "was there already, and is unchanged"
        write(folder / file, render_text(template, **context))
        return folder / file, remark

    usual = {"preset": name, "rubric": Rubric(), **PRESETS[name]}
    yield written(PUBLIC_FILE, "assignment.toml.j2", "hand it out", **usual)
    terms = assignment.read(folder)
    context = _context(terms)
    starter = Path(terms.solver.file).with_suffix(".py").name
    yield written(starter, "starter.py.j2", "hand it out", **context)
    yield written("handout.md", "handout.md.j2", "hand it out", **context)
    remark = "the grading seed; keep it to yourself"
    yield written(PRIVATE_FILE, "private.toml.j2", remark, seed=secrets.randbits(52))


def render_text(template: str, **context: object) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    return environment.get_template(template).render(context)


def _context(terms: Assignment) -> dict[str, object]:
    solver, form, exercises = terms.solver, terms.solver.form, catalogue.claims().exercises
    tasks = [
        {
            "call": signature.call(exercise.function),
            "returns": catalogue.named(f"exercise-{name}").statement.partition(" is ")[2][:-1],
            "points": exercise.points,
        }
        for name, exercise in terms.exercises.items()
        if (signature := exercises[name].signature)
    ]
    cost = solver.cost_name or ("lam" if solver.objective.takes_lambda else "C")
    answer = {Convention.B_FIRST: "(b, w)", Convention.B_LAST: "w, with b as its last entry"}
    returns = next((answer[word] for word in solver.conventions if word in answer), "(w, b)")
    return {
        "terms": terms,
        "solver": solver,
        "form": form,
        "call": f"{solver.name or 'fit'}({', '.join(['X', 'y', cost, *solver.params])})",
        "cost": cost,
        "returns": returns,
        "tasks": tasks,
        "limits": (f"{MEDIAN:.0%}", f"{NINETIETH:.0%}"),
        # The settings that the handout recommends are known to pass only on the preset's terms.
        "advise": form == STANDARD and solver.accuracy == PRESETS[terms.preset]["accuracy"],
    }
