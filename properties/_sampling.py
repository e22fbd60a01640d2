"""What the properties range over. Hypothesis loads only when one of them runs."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import wraps
from itertools import product
from types import ModuleType
from typing import TYPE_CHECKING

import numpy as np

from hingecheck.claims.claim import Check
from hingecheck.problems import families
from hingecheck.problems.families import Family
from hingecheck.problems.worked import STRESSFUL, examples
from hingecheck.properties._exact import Optimum, example, fractions, solve
from hingecheck.verdict.problem import Problem

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

_DRAWS = 30
_MOST_COLUMNS = 3
_HARD = 10**4  # above ½‖w‖² for every problem of the separable family


@dataclass(frozen=True)
class Domain:
    strategy: Callable[[ModuleType], "SearchStrategy[object]"]  # given hypothesis.strategies
    always: Callable[[], Sequence[object]]  # the edge cases, which are not left to chance


def for_all(*domains: Domain) -> Callable[[Callable[..., None]], Check]:
    """A seeded Hypothesis test with no deadline, whatever profile its user has loaded."""

    def quantify(holds: Callable[..., None]) -> Check:
        @wraps(holds)
        def check() -> None:
            import hypothesis as hyp
            from hypothesis import strategies

            for values in product(*(domain.always() for domain in domains)):
                holds(*values)
            given = hyp.given(*(domain.strategy(strategies) for domain in domains))
            settings = hyp.settings(
                hyp.settings.get_profile("default"),
                max_examples=_DRAWS,
                deadline=None,
                database=None,
                suppress_health_check=list(hyp.HealthCheck),
            )
            hyp.seed(0)(settings(given(holds)))()

        check.__signature__ = inspect.Signature()  # type: ignore[attr-defined]
        return check

    return quantify


def _optima(*kinds: Family, rows: int, hard: bool = False) -> Domain:
    """Problems of these families, cut down to where exact arithmetic is quick, and solved."""

    def solved(problem: Problem) -> Optimum:
        one_of_each = [int(problem.y.argmin()), int(problem.y.argmax())]
        kept = sorted(list(dict.fromkeys([*one_of_each, *range(problem.n)]))[:rows])
        X = problem.X[kept] if hard else problem.X[kept, :_MOST_COLUMNS]
        return solve(X, problem.y[kept], _HARD if hard else str(problem.C))

    def strategy(_: ModuleType) -> "SearchStrategy[Optimum]":
        from hingecheck.problems.strategies import problems

        return problems(*kinds).map(solved)

    def worked() -> list[Optimum]:
        ordinary = [example(name) for name in examples() if name not in STRESSFUL]
        return [fit for fit in ordinary if fit.n <= rows and not (hard and fit.slack().any())]

    return Domain(strategy, worked)


optima = _optima(rows=10)
small_optima = _optima(rows=5)
hard_margins = _optima(families.separable, rows=6, hard=True)

rationals = Domain(
    lambda st: st.builds(Fraction, st.integers(-99, 99), st.integers(1, 24)),
    lambda: [Fraction(t) for t in (-2, -1, 0, "1/2", 1, 3)],
)
positives = Domain(
    lambda st: st.builds(Fraction, st.integers(1, 99), st.integers(1, 24)),
    lambda: [Fraction(3, 2)],
)
# A move in (w, b), or a point. Each use takes as many entries as it needs.
steps = Domain(
    lambda st: st.lists(st.integers(-24, 24), min_size=6, max_size=6).map(
        lambda eighths: fractions(eighths) / 8
    ),
    lambda: [fractions([1, -2, 0, 0, 0, -3]) / 4],
)
# Labelled points (u, v, y) on a grid so small that ties and collinear triples are common.
planar_sets = Domain(
    lambda st: st.lists(
        st.tuples(st.integers(-3, 3), st.integers(-3, 3), st.sampled_from((-1, 1))),
        min_size=2,
        max_size=8,
    ).map(np.array),
    lambda: [np.array([[0, 0, 1], [1, 1, 1], [0, 1, -1], [1, 0, -1]])],
)
