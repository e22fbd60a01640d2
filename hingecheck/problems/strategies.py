"""Problems as Hypothesis strategies. They shrink to few rows of small numbers."""

from dataclasses import replace

import numpy as np
from hypothesis import strategies as st

from hingecheck.problems.clouds import Cloud, rounded
from hingecheck.problems.families import COSTS, DEFAULT, MOST_ROWS, REACH, Family
from hingecheck.verdict.problem import Problem
from hingecheck.verdict.rule import LEVELS, MOST_FORGIVEN, Accuracy

_ROW_BANDS = (8, 30, 100, 300, 1000)  # a size is as likely to lie in one of them as in another
_COLUMN_BANDS = (2, 6, 30)
_MOST_ENTRIES = 40_000
_SCALES = (1, 2, 0.5, 4, 0.25, 0.125, 0.0625)
_MOST_C = max(COSTS)


def problems(*families: Family) -> st.SearchStrategy[Problem]:
    """Problems of the given families, or of all the default ones."""
    draws = st.randoms(use_true_random=False)
    return st.one_of([draws.map(family) for family in families or DEFAULT])


@st.composite
def clouds(draw: st.DrawFn, most_rows: int, most_columns: int, stress: bool = False) -> Cloud:
    """Every draw is a small integer. Larger ones would vary with the modules that are loaded."""

    def one_of(*values: float) -> float:
        return draw(st.sampled_from(values))

    rows = draw(_sizes(2, _ROW_BANDS, most_rows))
    columns = draw(_sizes(1, _COLUMN_BANDS, min(most_columns, max(_MOST_ENTRIES // rows, 1))))
    decades = draw(st.integers(-60, 60) if stress else st.integers(-20, 20)) / 10
    cloud = Cloud(
        rows,
        columns,
        C=rounded(10**decades),
        seed=100 * draw(st.integers(0, 99)) + draw(st.integers(0, 99)),
        apart=one_of(1, 0, 0.5, 2, 4),
        positives=one_of(0.5, 0.3, 0.7, 0.1, 0.9, 0),
        offset=one_of(0, 1, 2, *(30, 1000) * stress),
        scale=one_of(*_SCALES, *(100, 0.001, 10_000) * stress),
        grain=one_of(0, 0, 1, 0.125),
        zeros=one_of(0, 0, 0, 0.6),
        repeats=one_of(0, 0, 0, 0.5),
        collinear=bool(one_of(0, 0, 0, 1)),
        by_class=bool(one_of(0, 0, 1)),
    )
    return cloud if stress else _fair(cloud)


@st.composite
def _sizes(draw: st.DrawFn, least: int, bands: tuple[int, ...], most: int) -> int:
    ends = [least, *(end for end in bands if end < most), most]
    position = draw(st.integers(0, 99)) + draw(st.integers(0, 99)) / 100
    return round(float(np.interp(position, np.linspace(0, 99, len(ends)), ends)))


def _fair(cloud: Cloud) -> Cloud:
    """Within the pool's range, and with a C at which single precision is still good enough.

    The rule forgives ε·R²·P* for rounding, up to a cap, and P* is at most C·n. Past the cap a
    search would find libsvm's float32 kernel. On a grid that is exact, as it is for the pool.
    """
    while abs((problem := cloud.problem()).X).max() > REACH:
        cloud = replace(cloud, scale=cloud.scale / 2)
    epsilon = LEVELS[Accuracy.STANDARD][1]
    total = MOST_FORGIVEN / (epsilon * max(problem.radius_squared, 1))
    total = max(total, MOST_ROWS * _MOST_C) if cloud.grain else total
    return replace(cloud, C=min(cloud.C, rounded(0.95 * total / cloud.rows)))
