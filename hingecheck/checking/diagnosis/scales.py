"""Columns of very different scales. The evidence is the same rows with their columns evened out."""

import numpy as np

from hingecheck.checking.diagnosis import causes
from hingecheck.checking.diagnosis.probes import Probes
from hingecheck.reference import Array
from hingecheck.reports.report import Diagnosis
from hingecheck.verdict.problem import Problem

_VERY_DIFFERENT, _TRIALS = 100, 3


def uneven_columns(probes: Probes) -> list[Diagnosis]:
    failed = probes.failed
    if not failed or not all(_ratio(problem) >= _VERY_DIFFERENT for problem in failed):
        return []
    if not all(_mended_by_scaling(probes, problem) for problem in failed[:_TRIALS]):
        return []
    spreads = _spreads(failed[0])
    widest, narrowest = np.nanargmax(spreads), np.nanargmin(spreads)
    text = (
        f"The columns have very different scales: counting from 0, column {widest} is spread "
        f"{_ratio(failed[0]):,.0f} times as widely as column {narrowest}. With the columns "
        "standardised, the solver does far better."
    )
    return [causes.named("uneven-columns", text)]


def _spreads(problem: Problem) -> Array:
    """NaN for a constant column."""
    return np.where(np.ptp(problem.X, axis=0) > 0, problem.X.std(axis=0), np.nan)


def _ratio(problem: Problem) -> float:
    if problem.is_sparse or not np.ptp(problem.X, axis=0).any():
        return 1
    return float(np.nanmax(_spreads(problem)) / np.nanmin(_spreads(problem)))


def _mended_by_scaling(probes: Probes, problem: Problem) -> bool:
    X = (problem.X - problem.X.mean(axis=0)) / np.nan_to_num(_spreads(problem), nan=1)
    even = problem.but(X=X)
    if not (answer := probes.harness.reply(even).usable):
        return False
    before = probes.excess(problem, probes.replies[problem].answer)
    return probes.accepts(even, answer) or probes.excess(even, answer) < min(before / 10, 0.5)
