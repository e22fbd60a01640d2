"""Larger problems.

The other claims pose problems of at most 30 rows, in which every coordinate is a multiple of 1/8.
These two look for a fault that needs more rows, more columns or more digits. They just ask for an
optimal answer, and a call that runs out of time or memory is no failure.
"""

from hingecheck.claims.claim import Claim, Status
from hingecheck.claims.law import HISTORY_FREE
from hingecheck.claims.suite import SEARCH, WIDER
from hingecheck.properties._accepted import ON_PLAIN_PROBLEMS, is_accepted

CHAPTER = 29

wider_problems = Claim(
    "wider-problems",
    Status.HOLDS,
    "The answer is optimal with real coordinates, hundreds of rows and tens of columns.",
    "Small, round problems hide a last batch that is dropped, a cap on the steps or the columns, a "
    "cache that is too small, and data that is rounded or thresholded.",
)
_NEEDS = (*ON_PLAIN_PROBLEMS, HISTORY_FREE)
wider_problems.on_solver(suite=WIDER, needs=_NEEDS, any_model=True)(is_accepted)

search = Claim(
    "search",
    Status.HOLDS,
    "The answer is optimal on every problem that a search for the largest gap can find.",
    "A fixed set of problems misses a fault that is rare. Under --search, Hypothesis draws "
    "problems of up to 1,200 rows, and varies those on which the answer is worst.",
)
search.on_solver(suite=SEARCH, needs=(*_NEEDS, wider_problems.id), any_model=True)(is_accepted)
