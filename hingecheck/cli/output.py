"""The terminal: results on standard output, progress and errors on standard error."""

import io
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console

for _stream in (sys.stdout, sys.stderr):
    if isinstance(_stream, io.TextIOWrapper):
        _stream.reconfigure(errors="backslashreplace")  # α and ‖ are not in every code page

results = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
errors = Console(markup=False, highlight=False, emoji=False, soft_wrap=True, stderr=True)


def say(text: str) -> None:
    from hingecheck.reports.wording import harmless

    results.print(harmless(text))


@contextmanager
def progress() -> Iterator[Callable[[str, int], None]]:
    """A status line that goes away when the check ends."""
    from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

    columns = SpinnerColumn(), TextColumn("{task.description}", markup=False), TimeElapsedColumn()
    with Progress(*columns, console=errors, transient=True, disable=not errors.is_terminal) as bar:
        task = bar.add_task("loading the solver", total=None)
        yield lambda stage, calls: bar.update(task, description=f"{stage}: {calls} solver calls")
