"""The search: Hypothesis drives the solver toward its largest gap, and shrinks what it finds."""

import math
import time
from contextlib import suppress
from itertools import count

import hypothesis
from hypothesis import strategies as st

from hingecheck.problems import strategies
from hingecheck.problems.clouds import Cloud
from hingecheck.problems.exploring import Attempt, Scope
from hingecheck.problems.families import MOST_ROWS as FEW_ROWS
from hingecheck.verdict.problem import Problem

MOST_ROWS, MOST_COLUMNS = 1200, 100
SECONDS = 10.0  # if the claim is named and no time is given
_SHRINKING_CALLS, _SHRINKING_SECONDS = 150, 20.0

# Hypothesis draws at random for half of a round, and then climbs. So a search is many rounds.
_SETTINGS = hypothesis.settings(
    hypothesis.settings.get_profile("default"),  # not the user's profile, nor the one for CI
    max_examples=300,
    phases=(hypothesis.Phase.generate, hypothesis.Phase.target, hypothesis.Phase.shrink),
    database=None,
    deadline=None,
    report_multiple_bugs=False,
    suppress_health_check=list(hypothesis.HealthCheck),
    verbosity=hypothesis.Verbosity.quiet,
)


class _Failed(Exception):
    """The attempt has logged the failure. This tells Hypothesis to shrink it."""


class _Spent(BaseException):
    """Hypothesis has no limit on time, and takes any ordinary exception for a failure."""


def sources(rows: int, columns: int, stress: bool) -> st.SearchStrategy[Cloud | Problem]:
    """Clouds of at most this size and, one time in four, a problem of the pool's families."""
    clouds = strategies.clouds(rows, columns, stress)
    small = strategies.problems().filter(lambda problem: problem.n <= rows and problem.d <= columns)
    return st.integers(0, 3).flatmap(lambda kind: small if kind == 3 else clouds)


def search(scope: Scope, attempt: Attempt) -> bool:
    hunt = _Hunt(scope, attempt)
    # A flaky failure is in the log too, and a fresh process will say what it is.
    with suppress(_Spent, _Failed, hypothesis.errors.Flaky):
        for turn in count():
            hunt.round(f"{scope.seed} {turn}")
    return False


class _Hunt:
    def __init__(self, scope: Scope, attempt: Attempt) -> None:
        seconds = scope.search_seconds or SECONDS
        self._scope, self._attempt = scope, attempt
        self._end, self._calls_left = time.monotonic() + seconds, math.inf
        self._call_seconds = min(scope.call_seconds, max(seconds / 10, 1))
        self._rows = scope.most_rows or MOST_ROWS  # the most that the solver seems to have time for

    def round(self, seed: str) -> None:
        self._rows = min(2 * self._rows, self._scope.most_rows or MOST_ROWS)

        @hypothesis.seed(seed)
        @_SETTINGS
        @hypothesis.given(sources(self._rows, MOST_COLUMNS, self._scope.stress))
        def is_accepted(source: Cloud | Problem) -> None:
            self._judge(source)

        with suppress(hypothesis.errors.Unsatisfiable):
            is_accepted()

    def _judge(self, source: Cloud | Problem) -> None:
        if time.monotonic() > self._end or self._calls_left <= 0:
            raise _Spent
        rows = source.rows if isinstance(source, Cloud) else source.n
        hypothesis.assume(rows <= self._rows)
        result = self._attempt(source, self._call_seconds)
        self._calls_left -= 1
        if result.failed:
            if self._calls_left == math.inf:  # shrinking has a budget of its own
                self._end = time.monotonic() + _SHRINKING_SECONDS
                self._calls_left = _SHRINKING_CALLS
            raise _Failed
        if result.over_a_limit:
            self._rows = min(self._rows, max(rows // 2, FEW_ROWS))
        hypothesis.target(math.log10(min(max(result.gap, 1e-12), 1e12)))
