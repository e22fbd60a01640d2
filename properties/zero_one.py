"""Counting mistakes.

What a classifier should minimise is its number of mistakes. That is a search, and the hinge is the
convex stand-in that avoids it.
"""

import math
from collections.abc import Iterable
from fractions import Fraction
from itertools import combinations, product

import numpy as np

from hingecheck.claims.claim import Cells, Claim, Status
from hingecheck.problems.worked import examples
from hingecheck.properties._exact import Optimum, count, example, fractions, signed_errors, solve
from hingecheck.properties._plots import Figure, lines
from hingecheck.properties._sampling import (
    for_all,
    optima,
    planar_sets,
    positives,
    shown,
    small_optima,
)
from hingecheck.reference import Array, zero_one
from hingecheck.reference.primal import margins
from hingecheck.reference.zero_one import Vector

CHAPTER = 2

zero_one_combinatorial = Claim(
    "zero-one-combinatorial",
    Status.HOLDS,
    "The zero-one loss is piecewise constant and not convex, so an exact search is over O(nᵈ) "
    "hyperplanes.",
    "Its slope is 0 wherever it has one, so no gradient points anywhere. What is left is to try "
    "the labellings that a hyperplane can make. The formula counts them, in general position.",
    formula=r"2 \sum_{j = 0}^{d} \binom{n - 1}{j}",
    where="This is the number of ways in which a boundary can split the points, and j runs from 0"
    " to d.",
)


@zero_one_combinatorial.proof
def flat_and_not_convex() -> None:
    from hingecheck.properties._algebra import p, positive, zero_one

    assert zero_one(-p) == 1 and zero_one(p) == 0
    assert positive(zero_one(-p) - (zero_one(-3 * p) + zero_one(p)) / 2)


@zero_one_combinatorial.property
@for_all(planar_sets)
def the_separable_labellings_can_be_counted(points: Array) -> None:
    along = np.unique(points[:, 0])[:4]
    X, n = np.column_stack([along, along**2]), len(along)  # no three on a line
    labellings = map(np.array, product((-1, 1), repeat=n))
    separable = sum(zero_one.minimise(X, y)[0] == 0 for y in labellings)
    assert separable == 2 * sum(math.comb(n - 1, j) for j in range(3))


zero_one_pair_normals = Claim(
    "zero-one-pair-normals",
    Status.HOLDS_IF,
    "Unless the points are all on one line, some best line in the plane is parallel to a pair.",
    "The points that a best line gets right form two disjoint polygons, and some edge's normal "
    "separates those. The line need not pass through the pair. If all the points are collinear the "
    "one normal sees them as one point, and the pair's own direction has to be tried too.",
    usually="In the plane, some optimal w is normal to a pair of points.",
    formula=r"w \cdot (x_i - x_j) = 0",
    where="Rows i and j are the pair.",
)


def _fewest_errors(X: Array, y: Array, directions: Iterable[Array | Vector]) -> int:
    """Over these directions, both signs and every threshold."""
    fewest = min(count(y > 0), count(y < 0))
    for scores in (X @ direction for direction in directions):
        for threshold in scores:
            errors = count((scores >= threshold) != (y > 0))
            fewest = min(fewest, errors, len(y) - errors)
    return fewest


def _pair_directions(X: Array) -> tuple[list[Array], list[Array]]:
    """Along each pair, and normal to it."""
    along = [a - b for a, b in combinations(X, 2)]
    return along, [np.array([-v, u]) for u, v in along]


@zero_one_pair_normals.property
@for_all(planar_sets)
def the_normals_find_the_minimum(points: Array) -> None:
    X, y = points[:, :2], points[:, 2]
    along, normals = _pair_directions(X)
    collinear = all(normal @ pair == 0 for normal, pair in product(normals, along))
    errors, w, b = zero_one.minimise(X, y)
    assert errors == _fewest_errors(X, y, normals + along if collinear else normals)
    assert errors == count(margins(X, y, w, b) <= 0)


@zero_one_pair_normals.counterexample
@shown("pair-on-a-line")
def two_points_are_not_told_apart_by_their_normal(pair: Optimum) -> None:
    """With a negative at (0, 0) and a positive at (1, 0), a w normal to the pair makes 1 error, and
    a w along it makes none.
    """
    along, normals = _pair_directions(pair.X)
    fewest, _, _ = zero_one.minimise(pair.X, pair.y)
    assert _fewest_errors(pair.X, pair.y, normals) > fewest == _fewest_errors(pair.X, pair.y, along)


nine_zero_one_minimum = Claim(
    "nine-zero-one-minimum",
    Status.FIGURE,
    "On the worked example NINE, the best line makes one error.",
    "The usual witness, w = (1, 0) and b = −3, runs through two positives. It makes one error if "
    "they count as right and three if not. With b = −2 it makes one either way.",
    formula=r"\min_{w, b}\, \#\{m \leq 0\} = 1",
)


@nine_zero_one_minimum.table
def two_witnesses() -> Cells:
    """Errors on NINE with w = (1, 0)."""
    nine, w = example("nine-c-1"), fractions([1, 0])
    X, y = nine.X, nine.y
    rows = [[b, signed_errors(X, y, w, b), count(margins(X, y, w, b) <= 0)] for b in (-3, -2)]
    return [["b", "f = 0 is positive", "f = 0 is wrong"], *rows]


@nine_zero_one_minimum.figure
@shown("nine-c-2")
def the_minimum_is_one(nine: Optimum) -> None:
    """At C = 2 the hinge fit to NINE is such a line, with 1 training error."""
    recorded = examples()["nine-c-1"]["zero_one"]
    assert zero_one.minimise(nine.X, nine.y)[0] == nine.errors() == recorded["minimum"] == 1
    assert two_witnesses()[1:] == [
        [line["b"], line["errors_sign_rule"], line["errors_ties_wrong"]]
        for line in recorded["witnesses"]
    ]


search_size = Claim(
    "search-size",
    Status.FALSE,
    "To find the line with the fewest errors on n points in the plane, n(n − 1) directions are "
    "enough.",
    "Such a search tries directions for w, and for each tries a threshold between every two "
    "neighbouring scores. Only the order of the scores matters, and as w turns full circle each "
    "pair of points changes places twice. So nine points have at most 72 orders, and one "
    "direction for each order is enough. A finer fan of angles only meets the same orders again.",
    usually="Finding the line with the fewest errors on NINE needs about 3,000 directions for w, "
    "with 80 thresholds each.",
    formula=r"\#\{\mathrm{orders\ of\ the\ scores}\} \leq n (n - 1)",
)


def _orders(X: Array, directions: Iterable[Vector]) -> dict[tuple[int, ...], Vector]:
    """Each order in which these directions rank the distinct points without a tie, and one w."""
    distinct = np.unique(X, axis=0)
    ranked = ((distinct @ w, w) for w in directions)
    return {tuple(np.argsort(scores)): w for scores, w in ranked if len(set(scores)) == len(scores)}


def _searched(X: Array) -> list[Vector]:
    return list(zero_one.directions([(u, v) for u, v in X.tolist()]))


@search_size.counterexample
@shown("nine-c-10")
def the_search_is_smaller_than_quoted(nine: Optimum) -> None:
    """The exact search on NINE tries only 36 directions, because many of its pairs are parallel,
    and it finds a line with 1 error.
    """
    X = (2 * nine.X).astype(int)
    assert len(_searched(X)) == len(_orders(X, _searched(X))) == 36
    assert _fewest_errors(X, nine.y, _searched(X)) == zero_one.minimise(X, nine.y)[0] == 1


@search_size.figure
def points_with_no_parallel_pairs_have_every_one_of_the_orders() -> None:
    X = np.array([(u, u * u) for u in 2 ** np.arange(9)])
    assert len(_orders(X, _searched(X))) == 72


@search_size.property
@for_all(planar_sets)
def more_directions_find_nothing_new(points: Array) -> None:
    """On this grid, the fan has a direction between any two normals of pairs."""
    X, y, n = points[:, :2], points[:, 2], len(points)
    fan = [w for k in range(-71, 72, 2) for w in ((72, k), (-72, k), (k, 72), (k, -72))]
    enough = list(_orders(X, _searched(X)).values())[: n * (n - 1)]
    assert _orders(X, enough).keys() == _orders(X, fan).keys()
    assert _fewest_errors(X, y, enough) == zero_one.minimise(X, y)[0]


lower_hinge_fewer_errors = Claim(
    "lower-hinge-fewer-errors",
    Status.FALSE,
    "The total slack is an upper bound on the training errors, and no more than that.",
    "A bound can fall while what it bounds rises. The hinge gains from making a bad mistake less "
    "bad, even if that pushes another point across the boundary.",
    usually="Lowering the hinge loss, or raising C, lowers the number of errors.",
    formula=r"\#\{m \leq 0\} \leq \sum_i \xi_i",
)


@lower_hinge_fewer_errors.counterexample
@shown("more-errors-c-1-over-10", "more-errors-c-10")
def less_slack_and_more_errors(cheap: Optimum, dear: Optimum) -> None:
    """On x = 0, 2, 4, 5, 5 with y = −, +, −, +, +, going from C = 1/10 to C = 10 lowers Σξ from
    31/10 to 14/5, and raises the training errors from 1 to 2.
    """
    assert (cheap.slack().sum(), cheap.errors()) == (Fraction(31, 10), 1)
    assert (dear.slack().sum(), dear.errors()) == (Fraction(14, 5), 2)


@lower_hinge_fewer_errors.property
@for_all(optima)
def errors_are_at_most_the_slack(fit: Optimum) -> None:
    assert all(fit.errors(b) <= fit.slack(b).sum() for b in fit.B)


surrogate_can_disagree = Claim(
    "surrogate-can-disagree",
    Status.HOLDS,
    "The hinge fit need not make the fewest training errors, however large C is.",
    "The hinge asks how wrong a point is, so it may prefer two small mistakes to one large one.",
    formula=r"\#\{m \leq 0\}\ \mathrm{at\ the\ optimum} \quad \geq \min_{w, b}\, \#\{m \leq 0\}",
    where="The two sides need not be equal.",
)


@surrogate_can_disagree.counterexample
@shown("surrogate-gap")
def two_errors_where_one_would_do(fit: Optimum) -> None:
    """On x = 0, 0, 2, 3 with y = −, +, −, + and C = 100, the hinge fit makes 2 training errors and
    the best line 1.
    """
    assert (fit.errors(), zero_one.minimise(fit.X, fit.y)[0]) == (2, 1)


@surrogate_can_disagree.property
@for_all(positives)
def no_larger_c_mends_it(more: Fraction) -> None:
    fit = example("surrogate-gap")
    assert fit.at(fit.C * (1 + more) ** 4).errors() == 2


@surrogate_can_disagree.property
@for_all(small_optima)
def it_never_beats_the_exact_search(fit: Optimum) -> None:
    flat = solve(fit.X[:, :2], fit.y, fit.C)
    assert all(flat.errors(b) >= zero_one.minimise(flat.X, flat.y)[0] for b in flat.B)


@surrogate_can_disagree.plot
def the_two_lines() -> Figure:
    """At C = 100 the hinge fit makes two errors. The best line makes one."""
    fit = example("surrogate-gap")
    _, w, b = zero_one.minimise(fit.X, fit.y)
    return lines(fit, {"hinge": (fit.w, fit.b), "fewest errors": (w, b)})
