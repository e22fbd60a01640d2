"""Run the solution in a child process, and bring back its calls of the students' functions."""

from hingecheck.course.materials import laid_out
from hingecheck.drafting.markers import indent_of
from hingecheck.drafting.solution import Solution
from hingecheck.solvers.process import Limits, SolverProcess
from hingecheck.solvers.target import Place
from hingecheck.worker import wire
from hingecheck.worker.setup import Setup, Surroundings
from hingecheck.worker.values import Message

_LIMITS = Limits(seconds=60, megabytes=4096, total_seconds=600)
_DEMO_STEPS = 500_000  # enough to load some data and to train on it for a while
_PRELUDE = "from hingecheck.drafting.watching import watched as __watched__"
_EPILOGUE = "from hingecheck.drafting.watching import CALLS as __calls__"


def calls_in(solution: Solution) -> tuple[dict[str, list[Message]], str]:
    """By function, and with the first thing that went wrong.

    A script runs as a notebook of one cell does, so that its `__main__` block runs too.
    """
    import nbformat

    file, cells = solution.file.absolute(), []
    for cuts in (cuts for cuts in solution.cuts if cuts.cell.kind == "code"):
        lines = cuts.cell.lines
        for task in solution.tasks.values():
            if task.cuts is cuts and task.name.isidentifier():
                at = task.lines.start
                lines[at] = f"{indent_of(lines[at])}@__watched__\n{lines[at]}"
        cells.append(nbformat.v4.new_code_cell("\n".join(lines)))
    cells.insert(0, nbformat.v4.new_code_cell(f"__file__ = {str(file)!r}"))
    notebook = nbformat.writes(nbformat.v4.new_notebook(cells=cells)).encode()
    around = Surroundings(str(file.parent), _PRELUDE, epilogue=_EPILOGUE, demo_steps=_DEMO_STEPS)
    place = Place(surroundings=around)
    with laid_out([("solution.ipynb", notebook)]) as folder:
        setup = Setup(exercises_only=True)
        with SolverProcess(folder / "solution.ipynb", setup, _LIMITS, place) as process:
            reply = process.call({"name": "__calls__"}, lambda _: {}, _LIMITS.seconds)
    calls = dict(wire.decode(reply.extras.get("value", {"dict": []}), lambda *_: None))
    return calls, next((note.partition(": ")[2] for note in process.profile.notes), "")
