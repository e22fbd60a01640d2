"""Write a working assignment: one that sets a solver, or one that follows a public course."""

import secrets
from collections.abc import Iterator
from pathlib import Path

import jinja2

from hingecheck.checking.approximate import MEDIAN, NINETIETH
from hingecheck.claims import catalogue
from hingecheck.course import assignment, model_answer
from hingecheck.course.assignment import Assignment
from hingecheck.course.materials import RECORDING_FILE, claim_of
from hingecheck.course.sections import PRIVATE_FILE, PUBLIC_FILE, Rubric, SolverTable
from hingecheck.errors import HingecheckError
from hingecheck.files import write
from hingecheck.kinds import KernelName
from hingecheck.verdict.formulation import STANDARD
from hingecheck.worker.setup import Convention

HANDOUT_FILE = "handout.md"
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
COURSES = ("multiclass-loss", "pegasos", "gradient-descent", "kernel-dual")
_TASK = "task.md.j2"  # the start of a course's handout
_PUBLIC, _PRIVATE = "hand it out", "keep it to yourself"


def write_assignment(folder: Path, preset: str | None) -> Iterator[tuple[Path, str]]:
    """Write the files that are missing, to match the assignment file, and say what each is."""
    name = (preset or "qp").lower()
    if name not in (names := [*PRESETS, *COURSES]):
        raise HingecheckError(f"--preset is one of {', '.join(names)}, not {preset!r}.")
    if preset and (folder / PUBLIC_FILE).exists() and assignment.read(folder).preset != name:
        raise HingecheckError(f"{folder} already holds an assignment with another preset.")

    def written(file: str, template: str, remark: str, **context: object) -> tuple[Path, str]:
        if (folder / file).exists():
            return folder / file, "was there already, and is unchanged"
        write(folder / file, render_text(template, **context))
        return folder / file, remark

    usual = {"preset": name, "rubric": Rubric(), "ours": catalogue.claims().exercises}
    for file, template in _templates(name).items():
        remark = f"the model answer; {_PRIVATE}" if file.startswith("private") else _PUBLIC
        yield written(file, template, remark, **usual, **PRESETS.get(name, {}))
    terms = assignment.read(folder)
    context = _context(terms)
    if not terms.course:
        yield written(
            Path(terms.solver.file).with_suffix(".py").name, "starter.py.j2", _PUBLIC, **context
        )
    yield written(HANDOUT_FILE, "handout.md.j2", _PUBLIC, **context)
    if recording := refresh_recording(folder):
        yield recording, f"what the model answer gives on the public seed; {_PUBLIC}"
    remark = f"the grading seed; {_PRIVATE}"
    yield written(PRIVATE_FILE, "private.toml.j2", remark, seed=secrets.randbits(52))


def _templates(preset: str) -> dict[str, str]:
    """By the file that each becomes. A course has a folder of them."""
    root = Path(__file__).with_name("templates") / preset
    found = sorted(file.relative_to(root).as_posix() for file in root.rglob("*.j2"))
    own = {name.removesuffix(".j2"): f"{preset}/{name}" for name in found if name != _TASK}
    return own or {PUBLIC_FILE: "assignment.toml.j2"}


def refresh_recording(file: Path) -> Path | None:
    """Write what students' checks need of the model answer, if what is there is out of date."""
    terms, recording = (
        assignment.read(file),
        assignment.private_file(file).with_name(RECORDING_FILE),
    )
    if not terms.course or model_answer.kept(terms, terms.seed):
        return None
    write(recording, model_answer.record(terms, terms.seed).model_dump_json() + "\n")
    return recording


def render_text(template: str, **context: object) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    return environment.get_template(template).render(context)


def _context(terms: Assignment) -> dict[str, object]:
    solver, usual = terms.solver, PRESETS.get(terms.preset, {})
    plain = solver.form == STANDARD and solver.kernel is KernelName.LINEAR
    return _of_the_solver(solver) | {
        "terms": terms,
        "tasks": list(_tasks(terms)),
        "own": [(n, claim_of(task), terms.points[n]) for n, task in terms.materials.tasks.items()],
        "introduction": f"{terms.preset}/{_TASK}" if terms.preset in COURSES else "",
        "limits": (f"{MEDIAN:.0%}", f"{NINETIETH:.0%}"),
        # The settings that the handout recommends are known to pass only on the preset's terms.
        "advise": plain and solver.accuracy == usual.get("accuracy"),
    }


def _of_the_solver(solver: SolverTable) -> dict[str, object]:
    cost = solver.cost_name or ("lam" if solver.objective.takes_lambda else "C")
    gamma = ["gamma"] * (solver.kernel in (KernelName.RBF, KernelName.POLY) and not solver.gamma)
    answer = {Convention.B_FIRST: "(b, w)", Convention.B_LAST: "w, with b as its last entry"}
    returns = next((answer[word] for word in solver.conventions if word in answer), "(w, b)")
    return {
        "solver": solver,
        "form": solver.form,
        "call": f"{solver.name or 'fit'}({', '.join(['X', 'y', cost, *gamma, *solver.params])})",
        "cost": cost,
        "returns": returns if solver.kernel is KernelName.LINEAR else "(α, b)",
    }


def _tasks(terms: Assignment) -> Iterator[dict[str, object]]:
    """Those of our own exercises that it sets."""
    known = terms.catalogue()
    for name, function in terms.functions.items():
        if signature := known.exercises[name].signature:
            returns = known.named(f"exercise-{name}").statement.partition(" is ")[2].rstrip(".")
            yield {
                "call": signature.call(function),
                "returns": returns,
                "points": terms.points[name],
            }
