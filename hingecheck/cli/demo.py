"""hingecheck demo"""

from typing import TYPE_CHECKING

import typer

from hingecheck.cli.output import progress, results

if TYPE_CHECKING:
    from hingecheck.reference import Array

SOLVERS = {
    "hingecheck.reference.smo:fit": "A right solver: sequential minimal optimisation.",
    f"{__name__}:averaged_bias": "A wrong one: the same, with a popular recipe for b.",
}


def averaged_bias(X: "Array", y: "Array", C: float) -> tuple["Array", float]:
    """Right about w. It then averages b over all the support vectors, as many tutorials do."""
    from hingecheck.reference import smo

    w, _, alpha = smo.fit(X, y, C)
    return w, (y - X @ w)[alpha > 0].mean()


def demo() -> None:
    """Check one right and one wrong solver."""
    from hingecheck.checking import pipeline
    from hingecheck.checking.options import Options
    from hingecheck.reports import terminal

    exit_codes = []
    for solver, introduction in SOLVERS.items():
        results.print(f"{introduction}\n$ hingecheck check {solver}\n", style="bold")
        with progress() as show:
            report = pipeline.check(solver, Options(), progress=show)
        results.print(terminal.whole(report), end="\n\n")
        exit_codes.append(report.exit_code)
    results.print(
        "Now yours. Write fit(X, y, C), return (w, b), and run: hingecheck check my_svm.py"
    )
    raise typer.Exit(0 if exit_codes == [0, 1] else 2)
