"""A student's own check of an assignment, from Python or from a cell of their notebook."""

import ast
import sys
from collections.abc import Container, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from markupsafe import Markup

from hingecheck.course.assignment import read
from hingecheck.course.materials import laid_out
from hingecheck.errors import HingecheckError
from hingecheck.marking.marker import Marker
from hingecheck.marking.score import Score
from hingecheck.reports import page
from hingecheck.reports.report import Report
from hingecheck.reports.wording import harmless
from hingecheck.solvers.target import Place
from hingecheck.worker.demos import Demos
from hingecheck.worker.script import Scripts
from hingecheck.worker.setup import Surroundings

_NOTEBOOK = "notebook.ipynb"
_CELL_MAGIC, _RUN = "get_ipython().run_cell_magic(", "get_ipython().run_line_magic('run'"
_SCORE = Markup(
    '<div class="hingecheck tex2jax_ignore mathjax_ignore">'
    '<pre style="white-space: pre-wrap">{}</pre></div>'
)
_DEFINITIONS = (ast.FunctionDef, ast.ClassDef)


@dataclass(frozen=True)
class Feedback:
    """What grading would say on the public problems. A notebook shows it as a page."""

    report: Report
    _score: Score

    @property
    def score(self) -> float | None:
        return self._score.so_far

    @property
    def max_score(self) -> float:
        """Of the parts that no person marks."""
        return self._score.out_of

    @property
    def passed(self) -> bool:
        return self.report.passed and self.score == self.max_score

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return f"{self.report!r}\n\n{harmless(self._score)}"

    def _repr_html_(self) -> str:
        return str(_SCORE.format(harmless(self._score))) + page.fragment(self.report)


def check(work: object, assignment: Path, seed: int | None) -> Feedback:
    """Of a file or, with None, of what the running notebook has defined so far."""
    if any(isinstance(finder, Scripts) for finder in sys.meta_path):
        raise HingecheckError("It starts a check, and this file is being checked already.")
    if not isinstance(work, str | Path | None):
        raise HingecheckError(
            "An assignment takes a whole file. Name one or, in a notebook, give it alone."
        )
    terms = read(assignment)
    with _file_of(work) as (file, place):
        graded = Marker(terms, terms.seed if seed is None else seed, place).mark([file])
    if graded.report is None:
        raise HingecheckError("\n".join(graded.flags.values()))
    return Feedback(graded.report, graded.score)


@contextmanager
def _file_of(work: str | Path | None) -> Iterator[tuple[str, Place]]:
    """The kernel's history serves as the notebook, whose file may be stale or, in Colab, absent."""
    import nbformat
    from IPython.core.getipython import get_ipython

    if work is not None:
        yield str(work), Place()
        return
    if not (shell := get_ipython()):
        raise HingecheckError('Outside a notebook, name the file: check("hw.py", assignment=...).')
    cells = _definitions(shell.user_ns_hidden["_ih"][1:], shell.user_ns)
    cells = [
        cell.replace(_RUN, f"__import__('os').chdir({str(Path.cwd())!r}); {_RUN}") for cell in cells
    ]
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell) for cell in cells])
    path = [str(Path(folder).absolute()) for folder in sys.path]
    prelude = f"__import__('sys').path += {path!r}"  # to import from where the kernel does
    with laid_out([(_NOTEBOOK, nbformat.writes(notebook).encode())]) as folder:
        yield _NOTEBOOK, Place(folder, surroundings=Surroundings(prelude=prelude))


def _definitions(history: Sequence[str], defined: Container[str]) -> list[str]:
    """Each cell that was run, without its demonstrations. Cells and lines keep their numbers."""
    cells = [_statements(cell) for cell in history]
    demos = Demos([statement for cell in cells for statement in cell], ())

    def is_needed(statement: ast.stmt) -> bool:
        if isinstance(statement, _DEFINITIONS):
            return statement.name in defined
        imports = any(isinstance(node, ast.alias) for node in ast.walk(statement))
        return (
            imports
            or ast.unparse(statement).startswith((_CELL_MAGIC, _RUN))
            or statement not in demos
        )

    return [
        _only(text, [*filter(is_needed, cell)]) for text, cell in zip(history, cells, strict=True)
    ]


def _statements(cell: str) -> list[ast.stmt]:
    try:
        return ast.parse(cell).body
    except (SyntaxError, ValueError):  # so the kernel did not run it either
        return []


def _only(cell: str, statements: Sequence[ast.stmt]) -> str:
    kept: set[int] = set()
    for each in statements:
        first = min(node.lineno for node in [each, *getattr(each, "decorator_list", ())])
        kept.update(range(first, (each.end_lineno or first) + 1))
    return "\n".join(line if at in kept else "" for at, line in enumerate(cell.split("\n"), 1))
