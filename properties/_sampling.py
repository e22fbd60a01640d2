"""What the checks run on: drawn values, or shown examples. Hypothesis loads only for a draw."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import wraps
from itertools import product
from operator import call
from random import Random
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

_FLAT_ONE_IN = 6  # of the problems with w* = 0, the share that is kept
_MOST_COLUMNS = 3
_HARD = 10**4  # above ½‖w‖² for every problem of the separable family


@dataclass(frozen=True)
class Domain:
    strategy: Callable[[ModuleType], "SearchStrategy[object]"]  # given hypothesis.strategies
    always: Callable[[], Sequence[object]]  # the edge cases, which are not left to chance


def for_all(*domains: Domain) -> Callable[[Callable[..., None]], Check]:
    """Run a check on the edge cases, and then on draws, under the profile loaded at that time."""

    def quantify(holds: Callable[..., None]) -> Check:
        @wraps(holds)
        def check() -> None:
            import hypothesis as hyp
            from hypothesis import strategies

            for values in product(*(domain.always() for domain in domains)):
                holds(*values)
            given = hyp.given(*(domain.strategy(strategies) for domain in domains))
            # A draw is solved exactly, and most of those with w* = 0 are then put back.
            slow = [hyp.HealthCheck.too_slow, hyp.HealthCheck.filter_too_much]
            test = hyp.settings(deadline=None, suppress_health_check=slow)(given(holds))
            # Properties that draw the same problems share the cost of solving them.
            (hyp.seed(0)(test) if hyp.settings().derandomize else test)()

        # pytest is to pass it no arguments, and to collect its statistics.
        vars(check).update(__signature__=inspect.Signature(), is_hypothesis_test=True)
        return check

    return quantify


def shown(
    *sources: str | Callable[[], Optimum], squared: bool = False
) -> Callable[[Callable[..., None]], Check]:
    """Run a check on these examples, and show the reader the same ones under its docstring.

    Each is a worked example's name, or a function that builds one. With `squared`, the playground
    opens with the boundary of the squared loss switched on.
    """

    def fits() -> list[Optimum]:
        return [example(source) if isinstance(source, str) else source() for source in sources]

    def supply(holds: Callable[..., None]) -> Check:
        @wraps(holds)
        def check() -> None:
            holds(*fits())

        vars(check).update(__signature__=inspect.Signature(), fits=fits, squared=squared)
        return check

    return supply


def _mixed(fit: Optimum) -> Optimum:
    """Discard most draws with w* = 0, where the claims say least, and record the mix."""
    from hypothesis import assume, event, note

    assume(fit.w.any() or fit.rounded.seed % _FLAT_ONE_IN == 0)
    event("w* ≠ 0" if fit.w.any() else "w* = 0")
    event("b is a point" if fit.B[0] == fit.B[1] else "b is an interval")
    event("some slack" if fit.slack().any() else "no slack")
    event("rows", fit.n)
    note(f"The problem: {fit!r}")
    return fit


def _optima(*kinds: Family, rows: int, hard: bool = False) -> Domain:
    """Problems of these families, cut down to where exact arithmetic is quick, and solved."""

    def solved(problem: Problem) -> Optimum:
        one_of_each = [int(problem.y.argmin()), int(problem.y.argmax())]
        kept = sorted(list(dict.fromkeys([*one_of_each, *range(problem.n)]))[:rows])
        X = problem.X[kept] if hard else problem.X[kept, :_MOST_COLUMNS]
        return solve(X, problem.y[kept], _HARD if hard else str(problem.C))

    def strategy(st: ModuleType) -> "SearchStrategy[Optimum]":
        from hingecheck.problems.strategies import problems

        # Hypothesis's own draws shrink well, but are mostly of two or three rows and many zeros.
        seeds = st.integers(0, 2**32).map(Random)
        typical: SearchStrategy[Problem] = st.builds(
            call, st.sampled_from(kinds or families.DEFAULT), seeds
        )
        return (problems(*kinds) | typical).map(solved).map(_mixed)

    def suits(name: str) -> bool:
        facts = examples()[name]
        has_slack = 2 * facts["objective"] > sum(weight**2 for weight in facts["w"])
        return len(facts["y"]) <= rows and not (hard and has_slack)

    def worked() -> list[Optimum]:
        return [example(name) for name in examples() if name not in STRESSFUL and suits(name)]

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
