"""Remarks that cannot be checked.

These are often said and may be good advice. None is a statement that a test could refute.
"""

import numpy as np

from hingecheck.claims.claim import Cells, Claim, Status
from hingecheck.properties._exact import count
from hingecheck.reference import interior_point

CHAPTER = 11

few_support_vectors = Claim(
    "few-support-vectors",
    Status.REMARK,
    "There are typically few support vectors.",
    "Their number depends on the data, on C and on which optimal α is returned. An interior-point "
    "solver may return no exact zeros at all.",
)

overlap_raises_bound_count = Claim(
    "overlap-raises-bound-count",
    Status.REMARK,
    "The more the classes overlap, the more α are at C.",
    "It is a trend in the average over random samples. Any one sample may go against it.",
)


@overlap_raises_bound_count.table
def the_trend() -> Cells:
    """Two unit Gaussians in the plane, n = 60 and C = 1. The mean of 40 seeded samples."""
    rng, y, distances = np.random.default_rng(0), np.repeat([-1.0, 1.0], 30), (4, 3, 2, 1, 0)

    def at_the_bound(apart: int) -> int:
        X = rng.standard_normal((60, 2)) + np.outer(y, [apart / 2, 0])
        return count(interior_point.fit(X, y, 1)[2] > 1 - 1e-6)

    means = [round(np.mean([at_the_bound(apart) for _ in range(40)])) for apart in distances]
    return [["means apart", *distances], ["α at C", *means]]


no_holdout_needed = Claim(
    "no-holdout-needed",
    Status.REMARK,
    "The support vectors estimate the error, so no data need be held out.",
    "They bound the forced leave-one-out errors, often loosely. That promises nothing about the "
    "test error of the one model that was fitted.",
)

surrogate_usually_free = Claim(
    "surrogate-usually-free",
    Status.REMARK,
    "With a large C the hinge fit usually makes the fewest errors possible.",
    "No distribution of problems is named, so “usually” has no value to check.",
)

modelling_opinions = Claim(
    "modelling-opinions",
    Status.REMARK,
    "Some sayings about the SVM are opinions. Examples are that the hinge is the least change to "
    "the perceptron, that the effective parameters are not the weights, that a squared fit spends "
    "its effort on an outlier, and that steeper tails suit catastrophic errors.",
    "These are ways of seeing the model, and not mathematical statements.",
)
