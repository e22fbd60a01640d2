"""The families as Hypothesis strategies. They shrink to few rows of small numbers."""

from hypothesis import strategies as st

from hingecheck.problems.families import DEFAULT, Family
from hingecheck.verdict.problem import Problem


def problems(*families: Family) -> st.SearchStrategy[Problem]:
    """Problems of the given families, or of all the default ones."""
    draws = st.randoms(use_true_random=False)
    return st.one_of([draws.map(family) for family in families or DEFAULT])
