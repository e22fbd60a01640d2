"""The terminal: results on standard output, progress and errors on standard error."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from rich.console import Console

if TYPE_CHECKING:
    from hingecheck.checking import harness

# Windows would write to a pipe or a file in a code page that has no α or ‖.
_ENCODING = None if os.environ.get("PYTHONIOENCODING") else "utf-8"
for _stream in (sys.stdout, sys.stderr):
    if isinstance(_stream, io.TextIOWrapper):
        _stream.reconfigure(encoding=_ENCODING, errors="backslashreplace")

results = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
errors = Console(markup=False, highlight=False, emoji=False, soft_wrap=True, stderr=True)


def say(text: str) -> None:
    from hingecheck.reports.wording import harmless

    results.print(harmless(text))


@contextmanager
def progress() -> Iterator["harness.Progress"]:
    """A status line that goes away when the check ends."""
    if not errors.is_terminal:
        yield _tell_the_news
        return
    from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

    columns = SpinnerColumn(), TextColumn("{task.description}", markup=False), TimeElapsedColumn()
    with Progress(*columns, console=errors, transient=True) as bar:
        task = bar.add_task("loading the solver", total=None)

        def show(stage: str, calls: int, news: str = "") -> None:
            bar.update(task, description=f"{stage}: {calls} solver calls")
            _tell_the_news(stage, calls, news)

        yield show


def _tell_the_news(stage: str, calls: int, news: str = "") -> None:
    if news:
        errors.print(news, style="yellow")
