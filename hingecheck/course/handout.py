"""The handout and the starter, which are drafted from the assignment so that they agree with it."""

import hashlib
import re
from collections.abc import Iterator
from pathlib import Path

from hingecheck.checking.approximate import MEDIAN, NINETIETH
from hingecheck.claims import catalogue
from hingecheck.course.assignment import Assignment
from hingecheck.course.part import parts_of
from hingecheck.course.sections import SolverTable
from hingecheck.course.texts import COURSES, PRESETS, TASK, render_text
from hingecheck.kinds import KernelName
from hingecheck.verdict.formulation import STANDARD
from hingecheck.worker.conventions import Convention

FILE = "handout.md"
_STAMP = re.compile(r"<!-- hingecheck: written for the terms (\w+) -->")


def drafted(terms: Assignment) -> str:
    """It ends with a stamp, which lets the instructor reword it and `verify` notice a change."""
    text = render_text("handout.md.j2", **_context(terms))
    digest = hashlib.sha256(text.encode()).hexdigest()[:8]
    return f"{text}\n<!-- hingecheck: written for the terms {digest} -->\n"


def starter(terms: Assignment) -> str:
    return render_text("starter.py.j2", **_context(terms))


def faults(terms: Assignment, file: Path) -> Iterator[str]:
    """Of a handout without a stamp, only the names of the parts can be checked."""
    if not file.is_file():
        return
    text, fresh = file.read_text("utf-8-sig", errors="replace"), drafted(terms)
    advice = "Delete it and run hingecheck init again, or"
    named = [name for name in (*terms.points, *terms.written) if _plain(name) in _plain(fresh)]
    if absent := [name for name in named if _plain(name) not in _plain(text)]:
        yield f"{file.name} does not mention {', '.join(absent)}. {advice} add that."
    elif _STAMP.findall(text) not in ([], _STAMP.findall(fresh)):
        yield (
            f"{file.name} was written before the assignment changed, and no longer matches it. "
            f"{advice} bring it up to date and make this its last line:\n{fresh.splitlines()[-1]}"
        )


def _plain(text: str) -> str:
    return re.sub(r"[-_\\]", "", text.lower())


def _context(terms: Assignment) -> dict[str, object]:
    solver, usual = terms.solver, PRESETS.get(terms.preset, {})
    plain = solver.form == STANDARD and solver.kernel is KernelName.LINEAR
    own = [part for part in parts_of(terms, 0) if part.name in terms.materials.tasks]
    return _of_the_solver(solver) | {
        "terms": terms,
        "tasks": list(_tasks(terms)),
        "own": own,
        "introduction": f"{terms.preset}/{TASK}" if terms.preset in COURSES else "",
        "limits": (f"{MEDIAN:.0%}", f"{NINETIETH:.0%}"),
        # The settings that the handout recommends are known to pass only on the preset's terms.
        "advise": plain and solver.accuracy == usual.get("accuracy"),
    }


def _of_the_solver(solver: SolverTable) -> dict[str, object]:
    cost = solver.cost_name or ("lam" if solver.objective.takes_lambda else "C")
    varies = solver.kernel in (KernelName.RBF, KernelName.POLY) and not solver.gamma
    gamma = ["gamma"] if varies else []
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
    known = catalogue.claims()
    for name, function in terms.functions.items():
        if name not in terms.materials.tasks and (signature := known.exercises[name].signature):
            returns = known.named(f"exercise-{name}").statement.partition(" is ")[2].rstrip(".")
            yield {
                "call": signature.call(function),
                "returns": returns,
                "points": terms.points[name],
            }
