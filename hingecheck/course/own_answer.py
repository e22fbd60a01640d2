"""Our own answer to an assignment that sets only a solver and our exercises."""

from collections.abc import Collection

from hingecheck.claims import catalogue
from hingecheck.course.assignment import Assignment
from hingecheck.course.texts import render_text

# The exercises that other code calls. Each is a formula of the handout, in a line or two.
HELPERS = frozenset({"hinge", "zero-one", "objective", "subgradient"})


def source(assignment: Assignment) -> str:
    """The whole answer, for `verify`. It needs all of hingecheck, which a submission never has."""
    return _rendered("own_answer.py.j2", assignment, assignment.functions)


def stand_ins(assignment: Assignment, helpers: Collection[str]) -> str:
    """Code that puts right helpers in place of a file's own, whatever their names and order.

    A solver calls its helpers millions of times, so these cannot be asked of another process.
    """
    return _rendered("stand_ins.py.j2", assignment, helpers) if helpers else ""


def _rendered(template: str, assignment: Assignment, names: Collection[str]) -> str:
    ours, textbook = catalogue.claims().exercises, Assignment()
    exercises = [
        {
            "name": name,
            "signature": ours[name].signature,
            "function": assignment.functions[name],
            "terms": textbook if assignment.exercises[name].textbook else assignment,
        }
        for name in names
    ]
    return render_text(template, exercises=exercises, terms=assignment)
